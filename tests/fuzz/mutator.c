/* Mutations of JSON that leave it JSON, which few changes of bytes do. */
#include "harness.h"

#include "runtime/loops.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A value, by its container and its key or index. */
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} place;

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

static size_t children_of(const json_t *json)
{
    return json_array_size(json) + json_object_size(json);
}

/* Makes each value below `parent` as likely to be chosen as each of the `*seen` before it. */
static void consider(place *chosen, size_t *seen, unsigned *seed, json_t *parent)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; i < children_of(parent); i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, i);
        if (below(seed, ++*seen) == 0)
            *chosen = (place){parent, value, json_object_iter_key(member), i};
        consider(chosen, seen, seed, value);
        member = json_object_iter_next(parent, member);
    }
}

static place choose(unsigned *seed, json_t *parent)
{
    place chosen = {0};
    size_t seen = 0;
    consider(&chosen, &seen, seed, parent);
    return chosen;
}

static json_t *notable_value(unsigned *seed)
{
    static const char *const texts[] = {
        "-1",    "0",        "1",      "2",    "64",   "65535", "4294967296", "9223372036854775807",
        "1e308", "-1e308",   "5e-324", "-0.0", "1e39", "null",  "true",       "\"inf\"",
        "\"\"",  "\"-inf\"", "[]",     "[0]",  "{}",   "\"0\""};
    return json_loads(texts[below(seed, RT_COUNT_OF(texts))], JSON_DECODE_ANY, NULL);
}

static json_t *nearby_value(unsigned *seed, const json_t *json)
{
    if (json_is_integer(json))
        return json_integer(json_integer_value(json) ^ (json_int_t)(1 + below(seed, 7)));
    if (!json_is_string(json))
        return json_real(json_number_value(json) / -3);
    char text[256];
    const size_t length = rt_min(json_string_length(json), sizeof text);
    memcpy(text, json_string_value(json), length);
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, length, sizeof text));
}

static void mutate(unsigned *seed, json_t *root)
{
    const place p = choose(seed, root);
    const size_t kind = below(seed, 8);
    if (kind == 0) {
        (void)(p.key ? json_object_del(p.parent, p.key) : json_array_remove(p.parent, p.index));
        return;
    }
    if (kind == 1 && !p.key) {
        json_array_insert_new(p.parent, p.index, json_deep_copy(p.value));
        return;
    }
    json_t *value = kind <= 2   ? json_deep_copy(choose(seed, p.parent).value)
                    : kind <= 4 ? notable_value(seed)
                                : nearby_value(seed, p.value);
    (void)(p.key ? json_object_set_new(p.parent, p.key, value)
                 : json_array_set_new(p.parent, p.index, value));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    json_auto_t *root = json_loadb((const char *)data, size, 0, NULL);
    if (!children_of(root) || !below(&seed, 16))
        return LLVMFuzzerMutate(data, size, room);
    mutate(&seed, root);
    return rt_min(json_dumpb(root, (char *)data, room, JSON_COMPACT), room);
}
