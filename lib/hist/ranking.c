#include "hist/ranking.h"

#include "reprosum/grid_rule.h"
#include "runtime/collective.h"
#include "runtime/parallel.h"
#include "runtime/sums.h"

enum {
    BLOCK_ROWS = 512,
    COLUMNS_PER_THREAD = 16,        /* enough to use whole cache lines of a row-major table */
    POSITIONAL_SAMPLE_ROWS = 200000 /* as in LightGBM */
};

static const int64_t missing_key = INT64_MAX;

static rt_status round_weights(rt_ranking *r, rt_arena *arena)
{
    const size_t rows = r->table->rows;
    RT_SCOPED rt_arena scratch = {0};
    double *weights = RT_NEW(&scratch, double, rows);
    RT_TRY(rt_arena_status(&scratch));
    int64_t *steps = RT_NEW(arena, int64_t, rows);
    RT_TRY(rt_arena_status(arena));

    rt_column_read(weights, &r->table->weight, 0, rows);
    for (size_t row = 0; row < rows; row++)
        if (!(weights[row] > 0))
            return RT_FAIL(RT_ERROR_DATA, "%s: cuts need positive weights",
                           rt_name_cell(r->table, &r->table->weight, row).text);
    rs_bound bound = {0};
    rs_grid grid;
    rt_bound_add(&bound, r->context, weights, rows);
    RT_TRY(rt_all_add(r->context, &bound, sizeof bound));
    if (rs_grid_choose(&grid, &bound, RS_MAX_GRID_BITS) != RS_OK)
        return RT_FAIL(RT_ERROR_DATA, "cuts need finite weights");

    const rs_scale scale = rs_scale_of(grid);
    for (size_t row = 0; row < rows; row++)
        steps[row] = rs_nearest_positive_step(weights[row], scale);
    r->row_weights = steps;
    return RT_OK;
}

static rt_keys new_keys(rt_arena *arena, const rt_ranking *r)
{
    const size_t rows = r->table->rows;
    return (rt_keys){RT_NEW(arena, int64_t, rows),
                     r->row_weights ? RT_NEW(arena, int64_t, rows) : NULL};
}

rt_status rt_ranking_init(rt_ranking *r, rt_arena *arena, const rt_context *context,
                          const rt_table *table, bool positional)
{
    *r = (rt_ranking){.context = context, .table = table, .positional = positional};
    if (rt_table_weight(table))
        RT_TRY(round_weights(r, arena));

    /* A column of keys takes as much memory as four will in the binned matrix. Stay within that
     * matrix's size, but give every thread a column. */
    const size_t threads = rt_threads(context), affordable = table->feature_count / 4 / threads;
    r->capacity = threads * rt_max(1, rt_min(affordable, COLUMNS_PER_THREAD));
    RT_TRY(rt_all_reduce_size(context, &r->capacity, RT_MIN_INT64));
    r->capacity = rt_min(r->capacity, rt_max(table->feature_count, 1));

    r->columns = RT_NEW(arena, rt_ranked_column, r->capacity);
    r->spares = RT_NEW(arena, rt_keys, threads);
    r->totals = RT_NEW(arena, int64_t, 2 * r->capacity);
    RT_TRY(rt_arena_status(arena));
    for (size_t c = 0; c < r->capacity; c++)
        r->columns[c].buffers = new_keys(arena, r);
    for (size_t t = 0; t < threads; t++)
        r->spares[t] = new_keys(arena, r);
    return rt_arena_status(arena);
}

static void read_keys(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_ranking *r = job;
    const rt_range block = rt_block_of(r->table->rows, BLOCK_ROWS, item);
    for (size_t c = 0; c < r->count; c++) {
        double values[BLOCK_ROWS];
        int64_t *keys = r->columns[c].buffers.keys + block.first;
        rt_column_read(values, &r->table->features[r->columns[c].feature], block.first,
                       block.count);
        for (size_t i = 0; i < block.count; i++)
            keys[i] = isnan(values[i]) ? missing_key : rt_key_of(values[i]);
    }
}

/* How many evenly spaced rows of this rank are counted. */
static size_t rows_counted(const rt_ranking *r, size_t feature)
{
    if (r->table->features[feature].categorical)
        return 0;
    if (!r->positional)
        return r->table->rows;
    const bool mine = feature % rt_ranks(r->context) == rt_rank(r->context);
    return mine ? rt_min(r->table->rows, POSITIONAL_SAMPLE_ROWS) : 0;
}

static void sort_column(void *job, size_t c, size_t thread)
{
    const rt_ranking *r = job;
    rt_ranked_column *column = &r->columns[c];
    rt_keys *list = &column->buffers;
    const size_t rows = r->table->rows, counted = rows_counted(r, column->feature);

    int64_t missing = 0;
    for (size_t row = 0; row < rows; row++)
        missing += list->keys[row] == missing_key;
    size_t kept = rows;
    if (missing || counted < rows || list->weights) {
        kept = 0;
        for (size_t i = 0; i < counted; i++) {
            const size_t row = counted == rows ? i : i * rows / counted;
            list->keys[kept] = list->keys[row];
            if (list->weights)
                list->weights[kept] = r->row_weights[row];
            kept += list->keys[kept] != missing_key;
        }
    }

    rt_sort_keys(list, &r->spares[thread], kept);
    for (size_t i = 1; list->weights && i < kept; i++)
        list->weights[i] += list->weights[i - 1];
    column->values = (rt_sorted){.keys = list->keys, .through = list->weights, .count = kept};
    r->totals[2 * c] = rt_weight_before(&column->values, kept);
    r->totals[2 * c + 1] = missing;
}

rt_status rt_ranking_load(rt_ranking *r, const size_t *features, size_t count)
{
    r->count = count;
    for (size_t c = 0; c < count; c++)
        r->columns[c].feature = features[c];
    rt_parallel_for(r->context, rt_ceil_div(r->table->rows, BLOCK_ROWS), read_keys, r);
    rt_parallel_for(r->context, count, sort_column, r);

    RT_TRY(rt_all_reduce(r->context, r->totals, 2 * count, RT_SUM_INT64));
    for (size_t c = 0; c < count; c++) {
        r->columns[c].values.total = r->totals[2 * c];
        r->columns[c].has_missing = r->totals[2 * c + 1] != 0;
    }
    return RT_OK;
}
