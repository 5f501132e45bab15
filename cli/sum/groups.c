/* A result for each group of rows, and for each column. */
#include "sum/sum.h"

/* A stable counting sort, by one column of keys. */
static rt_status sort_by(size_t *order, size_t rows, const rt_groups *keys)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *places = RT_NEW(&scratch, size_t, keys->count + 1);
    size_t *before = RT_NEW(&scratch, size_t, rows);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < rows; i++) {
        before[i] = order[i];
        places[keys->of_row[i] + 1]++;
    }
    for (size_t g = 0; g < keys->count; g++)
        places[g + 1] += places[g];
    for (size_t i = 0; i < rows; i++)
        order[places[keys->of_row[before[i]]]++] = before[i];
    return RT_OK;
}

static bool have_same_keys(const grouping *g, size_t a, size_t b)
{
    for (size_t k = 0; k < g->key_count; k++)
        if (g->keys[k].of_row[a] != g->keys[k].of_row[b])
            return false;
    return true;
}

static rt_status find_groups(grouping *g, const problem *p, const rt_table *table)
{
    rt_arena *arena = &p->request->arena;
    const size_t rows = rt_table_rows(table), key_count = rt_table_features(table);
    *g = (grouping){.keys = RT_NEW(arena, rt_groups, key_count),
                    .key_count = key_count,
                    .order = RT_NEW(arena, size_t, rows),
                    .starts = RT_NEW(arena, size_t, rows + 1)};
    RT_TRY(rt_arena_status(arena));
    for (size_t row = 0; row < rows; row++)
        g->order[row] = row;
    for (size_t k = key_count; rows && k-- > 0;) {
        RT_TRY(rt_groups_find(&g->keys[k], arena, p->context, table, rt_table_feature(table, k)));
        RT_TRY(sort_by(g->order, rows, &g->keys[k]));
    }
    for (size_t i = 0; i < rows; i++)
        if (i + 1 == rows || !have_same_keys(g, g->order[i], g->order[i + 1]))
            g->starts[++g->count] = i + 1;
    return RT_OK;
}

static rs_array slice(rs_array x, size_t first, size_t count)
{
    return x.count ? (rs_array){(const char *)x.data + (ptrdiff_t)first * x.stride, count, x.stride,
                                x.type}
                   : x;
}

/* Each group gets the result that its rows would give alone, in their order. */
static rt_status operate_on_groups(double *results, problem p, const rt_table *table, size_t index,
                                   const grouping *g)
{
    RT_SCOPED rt_arena scratch = {0};
    RT_TRY(take_terms(&p, &scratch, table, index, g->order));
    const rs_options options = options_for(&p, p.request->sum.options.method);
    for (size_t group = 0, first = 0; group < g->count; group++) {
        size_t count = 0;
        for (size_t i = g->starts[group]; i < g->starts[group + 1]; i++)
            count += has_term(rt_table_label_at(table, index), g->order[i]) ? p.parts : 0;
        const rs_array y = slice(p.y, first, count);
        RT_TRY(adopt_status(rs_reduce(&results[group], p.request->sum.operation,
                                      slice(p.x, first, count), &y, &options),
                            &p));
        first += count;
    }
    return RT_OK;
}

rt_status sum_groups(const problem *p, const rt_table *table)
{
    grouping g;
    RT_TRY(find_groups(&g, p, table));
    double *results = RT_NEW(&p->request->arena, double, rt_table_labels(table) * g.count);
    RT_TRY(rt_arena_status(&p->request->arena));
    for (size_t c = 0; c < rt_table_labels(table); c++)
        RT_TRY(operate_on_groups(results + c * g.count, *p, table, c, &g));
    return print_groups(p, table, &g, results);
}
