#include "table/columns/levels.h"

#include "runtime/collective/packet.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "runtime/sorting.h"
#include "runtime/threads/parallel.h"
#include "table/columns/tally.h"
#include "table/text/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 1024 };

/* In a column of identifiers, a few repeat by accident or by family, and need that many times the
 * rows to be named. */
enum { IDENTIFIER_FACTOR = 5 };

bool rt_level_value(double *value, const char *name)
{
    if (!rt_parse_number(value, name, strlen(name), '.') || isnan(*value) ||
        rt_is_rounded_integer(name, *value))
        return false;
    *value += 0.0; /* -0 is 0 */
    return true;
}

void rt_count_kind(rt_kind_census *census, const char *name)
{
    double value;
    census->has_number = census->has_number || rt_parse_number(&value, name, strlen(name), '.');
    census->has_text = census->has_text || !rt_level_value(&value, name);
}

/* Lays copies of the names end to end. */
static rt_status own_names(rt_levels *levels, rt_arena *arena)
{
    RT_SCOPED_PACKET texts = {0};
    for (size_t i = 0; i < levels->count; i++)
        rt_packet_put_text(&texts, levels->values ? rt_spell_number(levels->values[i]).text
                                                  : levels->names[i]);
    RT_TRY(rt_arena_status(&texts.arena));
    char *kept = RT_NEW(arena, char, texts.length);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < levels->count; i++) {
        levels->names[i] = kept;
        kept = stpcpy(kept, rt_packet_take_text(&texts)) + 1;
    }
    return RT_OK;
}

rt_status rt_levels_of_kind(rt_levels **levels, rt_arena *arena, rt_level_kind kind,
                            const char *const *names, size_t count)
{
    rt_levels *made = *levels = RT_NEW(arena, rt_levels, 1);
    const char **sorted = RT_NEW(arena, const char *, count);
    double *values = kind == RT_NUMBERS ? RT_NEW(arena, double, count) : NULL;
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = names[i];
        if (values && !rt_level_value(&values[i], names[i]))
            return RT_FAIL(RT_ERROR_DATA, "the level %s is no number", rt_quote(names[i]).text);
    }
    *made =
        (rt_levels){.count = values ? rt_sort_distinct(values, count, sizeof *values, rt_by_value)
                                    : rt_sort_distinct(sorted, count, sizeof *sorted, rt_by_text),
                    .names = sorted,
                    .values = values,
                    .kind = kind};
    return own_names(made, arena);
}

rt_status rt_levels_create(rt_levels **levels, rt_arena *arena, const char *const *names,
                           size_t count)
{
    rt_kind_census census = {0};
    for (size_t i = 0; i < count; i++)
        rt_count_kind(&census, names[i]);
    return rt_levels_of_kind(levels, arena, rt_kind_of_levels(census), names, count);
}

rt_status rt_levels_collect(rt_levels **levels, rt_arena *arena, const rt_context *context,
                            const rt_table *table, const rt_column *column, size_t limit)
{
    RT_SCOPED_TALLY tally = {0};
    rt_tally_total all;
    RT_TRY(rt_tally_column(&tally, context, column, table->rows, limit, NULL));
    RT_TRY(rt_tally_total_from(&all, &tally, context, 1));
    *levels = NULL;
    return (size_t)all.levels > limit ? RT_OK : rt_tally_levels(levels, arena, &tally, context, 1);
}

/* The fewest rows of a named level, in a column that has many. */
static rt_status find_least_rows(int64_t *least, const rt_tally *tally, const rt_context *context,
                                 rt_tally_total all, rt_rarity rarity)
{
    rt_tally_total kept;
    RT_TRY(rt_tally_total_from(&kept, tally, context, 2));
    const bool identifiers = rarity.least_rows > 1 && 2 * kept.rows < all.rows;
    for (*least = (int64_t)rarity.least_rows * (identifiers ? IDENTIFIER_FACTOR : 1);;
         *least *= 2) {
        RT_TRY(rt_tally_total_from(&kept, tally, context, *least));
        if (kept.levels <= RT_MAX_NAMED_LEVELS)
            return RT_OK;
    }
}

rt_status rt_levels_of_feature(rt_levels **levels, rt_arena *arena, const rt_context *context,
                               const rt_table *table, const rt_column *column, rt_rarity rarity,
                               const rt_levels *earlier)
{
    RT_SCOPED_TALLY tally = {0};
    rt_tally_total all;
    RT_TRY(rt_tally_column(&tally, context, column, table->rows,
                           rarity.many_levels ? SIZE_MAX : RT_MAX_LEVELS, earlier));
    RT_TRY(rt_tally_total_from(&all, &tally, context, 1));
    int64_t least_rows = 1;
    if (rt_are_many((size_t)all.levels, rarity))
        RT_TRY(find_least_rows(&least_rows, &tally, context, all, rarity));
    else if (all.levels > RT_MAX_LEVELS)
        return RT_FAIL(
            RT_ERROR_DATA, "%s: %s has more than %d categories; leave it out, or set many-levels",
            rt_name_table(table).text, rt_name_column(table, column).text, RT_MAX_LEVELS);
    RT_TRY(rt_tally_levels(levels, arena, &tally, context, least_rows));
    (*levels)->unnamed = (size_t)all.levels - (*levels)->count;
    return RT_OK;
}

bool rt_level_integer(int64_t *integer, const rt_levels *levels, size_t level)
{
    if (levels->values) {
        const double value = levels->values[level];
        const bool whole = value == floor(value) && fabs(value) < 0x1p63;
        *integer = whole ? (int64_t)value : 0;
        return whole;
    }
    char digits[24];
    *integer = strtoll(levels->names[level], NULL, 10);
    snprintf(digits, sizeof digits, "%" PRId64, *integer);
    return *integer > INT64_MIN && !strcmp(digits, levels->names[level]);
}

bool rt_levels_are_integers(const rt_levels *levels)
{
    bool numbers = false;
    for (size_t level = 0; level < levels->count; level++) {
        int64_t integer = 0;
        if (!rt_level_integer(&integer, levels, level))
            return false;
        numbers |= levels->values || fabs((double)integer) >= RT_EXACT_INTEGERS;
    }
    return numbers;
}

static float code_of_name(const rt_levels *levels, const char *name)
{
    const char **found = bsearch(&name, levels->names, levels->count, sizeof name, rt_by_text);
    return found ? (float)(found - levels->names) : NAN;
}

static float code_of_value(const rt_levels *levels, double value)
{
    if (isnan(value))
        return NAN;
    if (!levels->values)
        return code_of_name(levels, rt_spell_number(value + 0.0).text);
    const double *found = bsearch(&value, levels->values, levels->count, sizeof value, rt_by_value);
    return found ? (float)(found - levels->values) : NAN;
}

float rt_levels_code(const rt_levels *levels, const char *text)
{
    double value;
    if (!levels->values)
        return code_of_name(levels, text);
    return rt_level_value(&value, text) ? code_of_value(levels, value) : NAN;
}

typedef struct encoding {
    float *codes;
    const rt_levels *levels;
    const rt_column *column;
    /* Of each of the column's own levels, or else of the first whole numbers. */
    const float *recode;
    size_t recoded;
} encoding;

static void encode_block(void *encoding_, rt_range block, size_t thread)
{
    (void)thread;
    const encoding *e = encoding_;
    double cells[BLOCK_ROWS];
    rt_column_read(cells, e->column, block.first, block.count);
    for (size_t i = 0; i < block.count; i++) {
        const bool is_listed =
            cells[i] >= 0 && cells[i] < (double)e->recoded && cells[i] == (uint32_t)cells[i];
        e->codes[block.first + i] =
            is_listed ? e->recode[(uint32_t)cells[i]] : code_of_value(e->levels, cells[i]);
    }
}

rt_status rt_levels_encode(rt_column *codes, rt_arena *arena, const rt_context *context,
                           const rt_levels *levels, const rt_column *column, size_t rows)
{
    float *cells = RT_NEW(arena, float, rows);
    enum { ROWS_PER_NUMBER = 8, MOST_NUMBERS = 1 << 16 };
    const size_t numbers = levels->values ? rt_min(rows / ROWS_PER_NUMBER, MOST_NUMBERS) : 0;
    const size_t recoded = column->levels ? column->level_count : numbers;
    float *recode = RT_NEW(arena, float, recoded);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < recoded; i++)
        recode[i] = column->levels ? rt_levels_code(levels, column->levels[i])
                                   : code_of_value(levels, (double)i);
    rt_parallel_for_blocks(context, rows, BLOCK_ROWS, encode_block,
                           &(encoding){cells, levels, column, recode, recoded});
    *codes = (rt_column){.size = sizeof *codes,
                         .name = column->name,
                         .type = RT_FLOAT32,
                         .cells = cells,
                         .stride = sizeof *cells,
                         .categorical = true,
                         .levels = levels->names,
                         .level_count = levels->count};
    return RT_OK;
}
