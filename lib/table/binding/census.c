#include "table/binding/census.h"

#include "runtime/threads/parallel.h"

#include <math.h>

enum { BLOCK = 1024 };

static void count_rows(int64_t *rows_of_level, const rt_census *c)
{
    const rt_table *table = c->binding->table;
    const bool is_weighed =
        table->weight.size && c->column != &table->weight && !c->binding->options.terms;
    for (size_t first = 0; first < table->rows; first += BLOCK) {
        double cells[BLOCK], weights[BLOCK];
        const size_t count = rt_min(BLOCK, table->rows - first);
        rt_column_read(cells, c->column, first, count);
        if (is_weighed)
            rt_column_read(weights, &table->weight, first, count);
        for (size_t i = 0; i < count; i++)
            if (!isnan(cells[i]) && !(is_weighed && weights[i] == 0))
                rows_of_level[(size_t)cells[i]]++;
    }
}

typedef struct survey {
    const rt_census *census;
    const int64_t *rows_of_level;
} survey;

static void read_levels(void *survey_, size_t item, size_t thread)
{
    (void)thread;
    const survey *s = survey_;
    const rt_range block = rt_block_of(s->census->column->level_count, BLOCK, item);
    for (size_t level = block.first; level < block.first + block.count; level++) {
        if (!s->rows_of_level[level])
            continue;
        const bool is_utf8 = rt_is_utf8(rt_text_of(s->census->column->levels[level]));
        s->census->of_level[level] = rt_cell_of_level(s->census, level, RT_AS_WRITTEN).traits |
                                     (is_utf8 ? 0 : RT_IS_SUSPECT);
    }
}

static rt_status find_booleans(rt_census *c)
{
    if (!(c->traits & RT_IS_BOOLEAN) || !rt_are_all(c, RT_IS_BOOLEAN | RT_NUMERALS))
        return RT_OK;
    bool has_others = false;
    for (size_t level = 0; level < c->column->level_count; level++) {
        const double value = rt_cell_of_level(c, level, RT_AS_WRITTEN).value;
        has_others |= c->of_level[level] & RT_NUMERALS && value != 0 && value != 1;
    }
    RT_TRY(rt_any(c->binding->context, &has_others));
    c->are_booleans = !has_others;
    return RT_OK;
}

rt_status rt_take_census(rt_census *c)
{
    const size_t levels = c->column->level_count;
    int64_t *rows_of_level = RT_NEW(c->arena, int64_t, levels);
    c->of_level = RT_NEW(c->arena, rt_traits, levels);
    RT_TRY(rt_arena_status(c->arena));
    count_rows(rows_of_level, c);
    rt_parallel_for(c->binding->context, rt_ceil_div(levels, BLOCK), read_levels,
                    &(survey){c, rows_of_level});
    for (size_t level = 0; level < levels; level++)
        for (rt_traits left = c->of_level[level]; left; left &= left - 1)
            c->rows[__builtin_ctz(left)] += rows_of_level[level];
    RT_TRY(rt_all_add(c->binding->context, c->rows, sizeof c->rows));
    for (size_t bit = 0; bit < RT_TRAIT_COUNT; bit++)
        c->traits |= (rt_traits)(c->rows[bit] > 0) << bit;
    RT_TRY(find_booleans(c));
    if (!(c->traits & RT_IS_SUSPECT))
        return RT_OK;
    return rt_object(c, RT_REFUSE, RT_IS_SUSPECT,
                     c->binding->format == RT_MEMORY ? "is not UTF-8" : RT_NOT_UTF8);
}

rt_status rt_levels_with(rt_texts *levels, const rt_census *c, rt_traits traits, size_t limit)
{
    *levels = (rt_texts){0};
    for (size_t level = 0; level < c->column->level_count; level++)
        if (c->of_level[level] & traits)
            RT_TRY(rt_texts_add(levels, c->arena, c->column->levels[level]));
    bool are_many = levels->count / 2 > limit; /* few levels repeat, and none often */
    RT_TRY(rt_any(c->binding->context, &are_many));
    if (are_many)
        return *levels = (rt_texts){NULL, limit + 1}, RT_OK;
    return rt_texts_unite(levels, c->arena, c->binding->context, limit);
}

rt_status rt_object(const rt_census *c, rt_objection objection, rt_traits traits,
                    const char *format, ...)
{
    const rt_table *table = c->binding->table;
    size_t row = 0;
    for (double code; row < table->rows; row++)
        if (!isnan(code = rt_cell_at(c->column, row)) && c->of_level[(size_t)code] & traits)
            break;
    rt_phrase cell;
    RT_TRY(rt_cite(&cell, c->binding, c->column, row < table->rows ? row : SIZE_MAX));
    if (!*cell.text)
        return RT_OK;

    char text[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    if (objection == RT_WARN)
        return rt_remark(c->binding, RT_WARNING, "%s %s", cell.text, text), RT_OK;
    return objection == RT_REFUSE_OR_WARN ? rt_refuse_or_warn(c->binding, "%s %s", cell.text, text)
                                          : RT_FAIL(RT_ERROR_DATA, "%s %s", cell.text, text);
}

typedef struct recoding {
    double *cells;
    const rt_column *column;
    const double *values;
} recoding;

static void recode_block(void *recoding_, rt_range block, size_t thread)
{
    (void)thread;
    const recoding *r = recoding_;
    double *cells = r->cells + block.first;
    rt_column_read(cells, r->column, block.first, block.count);
    for (size_t i = 0; i < block.count; i++)
        cells[i] = isnan(cells[i]) ? RT_MISSING : r->values[(size_t)cells[i]];
}

rt_status rt_recode(const rt_census *c, const double *values)
{
    rt_binding *binding = c->binding;
    const size_t rows = binding->table->rows;
    double *cells = binding->owns_cells && c->column->type == RT_FLOAT64
                        ? (double *)c->column->cells
                        : RT_NEW(&binding->cells, double, rows);
    RT_TRY(rt_arena_status(&binding->cells));
    rt_parallel_for_blocks(binding->context, rows, BLOCK, recode_block,
                           &(recoding){cells, c->column, values});
    rt_set_cells(c->column, cells);
    return RT_OK;
}
