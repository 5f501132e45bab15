/* The categories of an export, by which XGBoost recodes a data frame.
 *
 * XGBoost 3.1 and 3.2 take the first category that is not below the one sought, and never check
 * that it is equal. So just below each level, and above all, stands a guard: a category that
 * catches the unnamed ones there, and goes with missing values. */
#include "runtime/loops.h"
#include "tree/io/xgboost/xgboost.h"

#include <stdlib.h>
#include <strings.h>

#define HIGHEST_TEXT "\x7f\x7f"
#define STAND_IN "-" /* for a feature with no levels, as a frame's column needs some category */

/* ---- One feature ---- */

#define GUARD SIZE_MAX

/* An integer, with no bytes of text; or a text, with the integer 0. */
typedef struct category {
    int64_t integer;
    const char *text;
    size_t bytes;
    size_t code; /* of a level; GUARD until a guard has one */
} category;

/* XGBoost's order, in which bytes are signed. */
static int by_name(const category *a, const category *b)
{
    if (a->integer != b->integer)
        return a->integer < b->integer ? -1 : 1;
    for (size_t i = 0; i < rt_min(a->bytes, b->bytes); i++)
        if (a->text[i] != b->text[i])
            return (signed char)a->text[i] - (signed char)b->text[i];
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static int by_code(const void *a_, const void *b_)
{
    const category *a = a_, *b = b_;
    return (a->code > b->code) - (a->code < b->code);
}

static int by_name_and_code(const void *a, const void *b)
{
    const int order = by_name(a, b);
    return order ? order : by_code(a, b);
}

static category text_category(const char *text, size_t code)
{
    return (category){.text = text, .bytes = strlen(text), .code = code};
}

/* Nothing is below the empty text, which is then its own guard. */
static category guard_below(rt_arena *arena, category level)
{
    if (!level.text)
        return (category){.integer = level.integer - 1, .code = GUARD};
    char *text = level.bytes ? RT_NEW(arena, char, level.bytes + sizeof HIGHEST_TEXT) : NULL;
    if (!text)
        return text_category("", GUARD);
    memcpy(text, level.text, level.bytes);
    text[level.bytes - 1]--;
    memcpy(text + level.bytes, HIGHEST_TEXT, sizeof HIGHEST_TEXT);
    return (category){.text = text, .bytes = level.bytes + strlen(HIGHEST_TEXT), .code = GUARD};
}

/* The distinct levels and guards, in XGBoost's order; or NULL if memory ran out. */
static category *list_categories(rt_xgboost_codes *codes, rt_arena *arena, const rt_levels *levels)
{
    category *all = RT_NEW(arena, category, 2 * levels->count + 2);
    if (!all)
        return NULL;
    /* A boolean column reaches XGBoost as 0 and 1, even where the model does not name False. */
    *codes = (rt_xgboost_codes){levels->count == 1 && !strcasecmp(levels->names[0], "true"), 0};
    const bool integers = rt_levels_are_integers(levels);
    size_t count = 0;
    for (size_t level = 0; level < levels->count; level++) {
        category named = {.code = codes->first + level};
        if (!integers || !rt_level_integer(&named.integer, levels, level))
            named = text_category(levels->names[level], named.code);
        all[count++] = named;
        all[count++] = guard_below(arena, named);
    }
    all[count++] = integers ? (category){.integer = INT64_MAX, .code = GUARD}
                            : text_category(HIGHEST_TEXT, GUARD);
    if (!levels->count)
        all[count++] = text_category(STAND_IN, GUARD);

    qsort(all, count, sizeof *all, by_name_and_code);
    for (size_t i = 0, guards = 0; i < count; i++) {
        if (codes->count && !by_name(&all[codes->count - 1], &all[i]))
            continue;
        if (all[i].code == GUARD) {
            all[i].code = guards < codes->first ? guards : guards + levels->count;
            guards++;
        }
        all[codes->count++] = all[i];
    }
    return rt_arena_status(arena) == RT_OK ? all : NULL;
}

/* Appends the codes to `order`, in XGBoost's order of their categories. */
static json_t *encoding_json(rt_xgboost_codes *codes, json_t **order, const rt_levels *levels)
{
    enum { INT64_TYPE = 15 };
    if (!levels)
        return json_pack("{s[] s[]}", "offsets", "values");
    RT_SCOPED rt_arena scratch = {0};
    category *all = list_categories(codes, &scratch, levels);
    if (!all)
        return NULL;
    for (size_t i = 0; i < codes->count; i++)
        rt_json_append(order, json_integer((json_int_t)all[i].code));
    qsort(all, codes->count, sizeof *all, by_code);

    json_t *values = json_array();
    if (!all->text) {
        for (size_t i = 0; i < codes->count; i++)
            rt_json_append(&values, json_integer(all[i].integer));
        return json_pack("{si so}", "type", INT64_TYPE, "values", values);
    }
    json_t *offsets = json_pack("[i]", 0);
    for (size_t i = 0; i < codes->count; i++) {
        for (size_t b = 0; b < all[i].bytes; b++)
            rt_json_append(&values, json_integer((signed char)all[i].text[b]));
        rt_json_append(&offsets, json_integer((json_int_t)json_array_size(values)));
    }
    return json_pack("{so so}", "offsets", offsets, "values", values);
}

json_t *rt_xgboost_categories(rt_xgboost_codes *codes, const rt_schema *schema)
{
    json_t *encodings = json_array(), *order = json_array(), *segments = json_pack("[i]", 0);
    for (size_t f = 0; f < schema->feature_count; f++) {
        rt_json_append(&encodings, encoding_json(&codes[f], &order, schema->features[f].levels));
        rt_json_append(&segments, json_integer((json_int_t)json_array_size(order)));
    }
    return json_pack("{so so so}", "enc", encodings, "feature_segments", segments, "sorted_idx",
                     order);
}
