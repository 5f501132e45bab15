#include "tree/io/tree_columns.h"

#include "runtime/loops.h"
#include "table/text/number.h"
#include "tree/io/json_text.h"

const char *const rt_node_field_names[] = {"left",         "feature", "value",
                                           "missing_left", "gain",    "cover"};

static const char *const infinities[] = {"inf", "-inf"};

/* ---- Writing ---- */

typedef struct item {
    enum { INTEGER, REAL, LEVELS } kind;
    double value;
} item;

static inline item item_of(const rt_tree *tree, size_t n, rt_node_field field)
{
    const rt_node *node = &tree->nodes[n];
    const bool leaf = rt_is_leaf(tree->nodes, n);
    switch (field) {
    case RT_LEFT_FIELD:
        return (item){INTEGER, leaf ? -1.0 : node->left};
    case RT_FEATURE_FIELD:
        return (item){INTEGER, leaf ? -1.0 : node->feature};
    case RT_MISSING_LEFT_FIELD:
        return (item){INTEGER, !leaf && node->missing_left};
    case RT_VALUE_FIELD:
        if (node->apart)
            return (item){node->score_split ? INTEGER : LEVELS, node->score_split - 1.0};
        return (item){REAL, leaf ? node->leaf : node->threshold};
    default:
        return (item){REAL, field == RT_GAIN_FIELD ? node->gain : node->cover};
    }
}

static void write_item(FILE *stream, item one)
{
    if (one.kind == LEVELS)
        fputc('\0', stream);
    else if (one.kind == INTEGER)
        fprintf(stream, "%lld", (long long)one.value);
    else if (isinf(one.value))
        fprintf(stream, "\"%s\"", infinities[one.value < 0]);
    else
        rt_json_write_real(stream, one.value, DBL_DECIMAL_DIG);
}

void rt_write_tree_line(FILE *stream, const rt_tree *tree)
{
    for (rt_node_field field = 0; field < RT_NODE_FIELDS; field++) {
        fprintf(stream, "%s\"%s\":", field ? "]," : "{", rt_node_field_names[field]);
        for (size_t n = 0; n < tree->count; n++) {
            fputc(n ? ',' : '[', stream);
            write_item(stream, item_of(tree, n, field));
        }
    }
    fputs("]}", stream);
}

static size_t levels_of(const rt_model *model, const rt_node *node)
{
    return model->schema.features[node->feature].levels->count;
}

void rt_write_tree_lines(FILE *stream, const char *lines, size_t bytes, const rt_model *model)
{
    const char *end = lines + bytes, *gap = memchr(lines, '\0', bytes);
    for (const rt_tree *tree = model->trees; gap; tree++) {
        for (size_t n = 0; n < tree->count; n++) {
            if (item_of(tree, n, RT_VALUE_FIELD).kind != LEVELS)
                continue;
            fwrite(lines, 1, (size_t)(gap - lines), stream);
            fputc('[', stream);
            size_t written = 0;
            RT_FOR_EACH_LEVEL(level, tree->nodes[n].apart, levels_of(model, &tree->nodes[n]))
                fprintf(stream, written++ ? ",%zu" : "%zu", level);
            fputc(']', stream);
            lines = gap + 1;
            gap = memchr(lines, '\0', (size_t)(end - lines));
        }
    }
    fwrite(lines, 1, (size_t)(end - lines), stream);
}

static inline void digest_number(rt_digest *digest, double value)
{
    rt_digest_integer(digest, isinf(value) ? 's' : 'd');
    if (isinf(value))
        rt_digest_text(digest, infinities[value < 0]);
    else
        rt_digest_real(digest, value);
}

static void digest_column(rt_digest *digest, const rt_model *model, const rt_tree *tree,
                          rt_node_field field)
{
    rt_digest_text(digest, rt_node_field_names[field]);
    rt_digest_integer(digest, '[');
    for (size_t n = 0; n < tree->count; n++) {
        const item one = item_of(tree, n, field);
        if (one.kind != LEVELS) {
            digest_number(digest, one.value);
            continue;
        }
        rt_digest_integer(digest, '[');
        RT_FOR_EACH_LEVEL(level, tree->nodes[n].apart, levels_of(model, &tree->nodes[n]))
            digest_number(digest, (double)level);
        rt_digest_integer(digest, ']');
    }
    rt_digest_integer(digest, ']');
}

void rt_digest_tree_columns(rt_digest *digest, const rt_model *model)
{
    static const rt_node_field by_name[] = {RT_COVER_FIELD, RT_FEATURE_FIELD,      RT_GAIN_FIELD,
                                            RT_LEFT_FIELD,  RT_MISSING_LEFT_FIELD, RT_VALUE_FIELD};
    rt_digest_integer(digest, '[');
    for (size_t t = 0; t < model->rounds * model->outputs; t++) {
        rt_digest_integer(digest, '{');
        for (size_t i = 0; i < RT_COUNT_OF(by_name); i++)
            digest_column(digest, model, &model->trees[t], by_name[i]);
        rt_digest_integer(digest, '}');
    }
    rt_digest_integer(digest, ']');
}

/* ---- Reading ---- */

enum { WORD = sizeof(uint64_t), MOST_ITEM_BYTES = 4 * WORD, ROOM_STEP = 1 << 14 };

static char *put(char *to, uint64_t word)
{
    return (char *)memcpy(to, &word, WORD) + WORD;
}

static bool skip(const char **at, const char *end, char one, char other)
{
    const bool found = *at < end && (**at == one || **at == other);
    *at += found;
    return found;
}

static bool skip_digits(const char **at, const char *end)
{
    const char *first = *at;
    while (*at < end && **at >= '0' && **at <= '9')
        ++*at;
    return *at > first;
}

/* By JSON's grammar, which is narrower than rt_parse_number's. */
static bool skip_number(const char **at, const char *end)
{
    skip(at, end, '-', '-');
    if (!skip(at, end, '0', '0') && !skip_digits(at, end))
        return false;
    if (skip(at, end, '.', '.') && !skip_digits(at, end))
        return false;
    if (!skip(at, end, 'e', 'E'))
        return true;
    skip(at, end, '+', '-');
    return skip_digits(at, end);
}

/* Returns where the item ends among the packed bytes, or NULL if the text has none. */
static char *pack_item(char *to, const char **text, const char *end)
{
    const char *at = *text;
    for (size_t i = 0; at < end && *at == '"' && i < RT_COUNT_OF(infinities); i++) {
        const size_t length = strlen(infinities[i]);
        if ((size_t)(end - at) < length + 2 || memcmp(at + 1, infinities[i], length) != 0 ||
            at[length + 1] != '"')
            continue;
        *text += length + 2;
        return (char *)memcpy(put(put(to, 's'), length), infinities[i], length) + length;
    }
    double value = 0;
    if (!skip_number(&at, end) || !rt_parse_number(&value, *text, (size_t)(at - *text), '.') ||
        isinf(value))
        return NULL;
    value += at - *text == 2 ? 0.0 : -0.0; /* as an integer, -0 is 0 */
    *text = at;
    return put(put(to, 'd'), rs_bits_of(value));
}

json_t *rt_pack_array(const char **text, const char *end, rt_arena *scratch, char **room)
{
    const char *at = *text;
    size_t used = 1, reserved = 0, depth = 0;
    for (bool after_item = false, may_close = false; (at = rt_json_skip_space(at, end)) < end;) {
        if (used + MOST_ITEM_BYTES > reserved &&
            RT_RESERVE(scratch, *room, reserved += ROOM_STEP) != RT_OK)
            return NULL;
        char *to = *room + used;
        const char next = *at;
        if (next == ',' && after_item)
            at++;
        else if ((next == '[' && !after_item && depth < 2) || (next == ']' && may_close))
            to = put(to, (uint64_t)*at++);
        else if (after_item || depth == 0 || !(to = pack_item(to, &at, end)))
            return NULL;
        used = (size_t)(to - *room);
        after_item = next != ',' && next != '[';
        may_close = next != ',';
        depth += (size_t)(next == '[') - (next == ']');
        if (depth == 0) {
            *text = at;
            return json_stringn_nocheck(*room, used);
        }
    }
    return NULL;
}

rt_packed_array rt_packed_array_of(const json_t *json)
{
    const char *bytes = json_string_value(json);
    if (json_string_length(json) == 0 || bytes[0])
        return (rt_packed_array){0};
    return (rt_packed_array){bytes + 1, bytes + json_string_length(json)};
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, WORD);
    return word;
}

bool rt_take_bracket(char bracket, rt_packed_array *array)
{
    if (array->at == array->end || array->at[0] != bracket)
        return false;
    array->at += WORD;
    return true;
}

bool rt_take_real(double *value, rt_packed_array *array)
{
    if (array->at == array->end || (array->at[0] != 'd' && array->at[0] != 's'))
        return false;
    const bool is_text = array->at[0] == 's';
    const uint64_t word = word_at(array->at + WORD);
    array->at += 2 * WORD;
    *value = !is_text ? rs_from_bits(word) : array->at[0] == '-' ? -INFINITY : INFINITY;
    array->at += is_text ? word : 0;
    return true;
}
