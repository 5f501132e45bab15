#include "tree/io/model_json.h"

#include "runtime/sorting.h"
#include "tree/model/digest.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_KEYS = 128 };

const char *const rt_level_kind_names[] = {
    [RT_NUMBERS] = "numbers", [RT_WORDS] = "words", [RT_MIXED] = "mixed", NULL};

static rt_status malformed(const char *path, const json_error_t *error)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %d, column %d: %s; the file is cut short, damaged or not a model; "
                   "restore it, or train it again",
                   path, error->line, error->column, error->text);
}

rt_status rt_json_read_file(json_t **document, const char *path)
{
    FILE *stream = fopen(path, "rb");
    json_error_t error;
    *document = stream ? json_loadf(stream, JSON_REJECT_DUPLICATES, &error) : NULL;
    const int cause = !stream || ferror(stream) ? errno : 0;
    if (stream)
        fclose(stream);
    if (*document)
        return RT_OK;
    if (!stream || cause)
        return RT_FAIL(RT_ERROR_FILE, "%s: cannot read: %s; check the path", path, strerror(cause));
    return malformed(path, &error);
}

rt_status rt_json_parse(json_t **document, const char *text, size_t bytes, const char *name)
{
    json_error_t error;
    *document = json_loadb(text, bytes, JSON_REJECT_DUPLICATES, &error);
    return *document ? RT_OK : malformed(name, &error);
}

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
static void digest_members(rt_digest *digest, json_t *object)
{
    const char *keys[MAX_KEYS];
    size_t count = 0;
    for (void *at = json_object_iter(object); at && count < MAX_KEYS;
         at = json_object_iter_next(object, at))
        if (strcmp(json_object_iter_key(at), "checksum") != 0)
            keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, rt_by_text);
    for (size_t i = 0; i < count; i++) {
        rt_digest_text(digest, keys[i]);
        digest_value(digest, json_object_get(object, keys[i]));
    }
}

static void digest_value(rt_digest *digest, json_t *json)
{
    if (json_is_object(json)) {
        rt_digest_integer(digest, '{');
        digest_members(digest, json);
        rt_digest_integer(digest, '}');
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

void rt_json_checksum(char hex[RT_FINGERPRINT_BYTES], json_t *document)
{
    rt_digest digest = rt_digest_begin();
    digest_value(&digest, document);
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
