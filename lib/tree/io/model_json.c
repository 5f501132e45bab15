#include "tree/io/model_json.h"

#include "runtime/sorting.h"
#include "tree/io/tree_columns.h"

#include <stdlib.h>

enum { MAX_KEYS = 128 };

const char *const rt_level_kind_names[] = {
    [RT_NUMBERS] = "numbers", [RT_WORDS] = "words", [RT_MIXED] = "mixed", NULL};

void rt_json_append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

bool rt_json_to_index(size_t *index, const json_t *json, size_t limit)
{
    const json_int_t value = json_integer_value(json);
    *index = (size_t)value;
    return json_is_integer(json) && value >= 0 && *index < limit;
}

json_t *rt_json_from_real(double value)
{
    return isinf(value) ? json_string(value > 0 ? "inf" : "-inf") : json_real(value);
}

bool rt_json_to_real(double *value, const json_t *json)
{
    const char *text = json_string_value(json);
    if (!text) {
        *value = json_number_value(json);
        return json_is_number(json);
    }
    *value = text[0] == '-' ? -INFINITY : INFINITY;
    return strcmp(text + (text[0] == '-'), "inf") == 0;
}

static void digest_value(rt_digest *digest, json_t *json);

/* In ascending order of key. No object of a model has so many that some are left out. */
static void digest_members(rt_digest *digest, json_t *object, const rt_model *trees)
{
    const char *keys[MAX_KEYS];
    size_t count = 0;
    rt_digest_integer(digest, '{');
    for (void *at = json_object_iter(object); at && count < MAX_KEYS;
         at = json_object_iter_next(object, at))
        if (strcmp(json_object_iter_key(at), "checksum") != 0)
            keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, rt_by_text);
    for (size_t i = 0; i < count; i++) {
        rt_digest_text(digest, keys[i]);
        if (trees && !strcmp(keys[i], "trees"))
            rt_digest_tree_columns(digest, trees);
        else
            digest_value(digest, json_object_get(object, keys[i]));
    }
    rt_digest_integer(digest, '}');
}

static void digest_value(rt_digest *digest, json_t *json)
{
    const rt_packed_array packed = rt_packed_array_of(json);
    if (packed.at) {
        rt_digest_bytes(digest, packed.at, (size_t)(packed.end - packed.at));
    } else if (json_is_object(json)) {
        digest_members(digest, json, NULL);
    } else if (json_is_array(json)) {
        rt_digest_integer(digest, '[');
        for (size_t i = 0; i < json_array_size(json); i++)
            digest_value(digest, json_array_get(json, i));
        rt_digest_integer(digest, ']');
    } else if (json_is_string(json)) {
        rt_digest_integer(digest, 's');
        rt_digest_text(digest, json_string_value(json));
    } else if (json_is_number(json)) {
        rt_digest_integer(digest, 'd');
        rt_digest_real(digest, json_number_value(json));
    } else {
        rt_digest_integer(digest, json_is_true(json) ? 't' : json_is_false(json) ? 'f' : 'n');
    }
}

void rt_json_checksum(char hex[RT_FINGERPRINT_BYTES], json_t *document, const rt_model *trees)
{
    rt_digest digest = rt_digest_begin();
    digest_members(&digest, document, trees);
    rt_digest_end(hex, &digest);
}

json_t *rt_settings_json(const rt_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; rt_setting_at(i); i++) {
        const char *name = rt_setting_at(i)->name;
        char buffer[RT_SETTING_TEXT_BYTES];
        if (json_object_set_new(object, name,
                                json_string(rt_settings_get(buffer, settings, name))) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
