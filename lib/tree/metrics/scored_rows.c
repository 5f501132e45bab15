#include "tree/metrics/scored_rows.h"

#include "hist/cuts/quantiles.h"
#include "tree/data/row_exchange.h"
#include "tree/objectives/objective_rule.h"

static rt_status sort_rows(rt_scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    const rt_keys spare = {RT_NEW(&scratch, int64_t, rows.count),
                           RT_NEW(&scratch, int64_t, rows.count)};
    RT_TRY(rt_arena_status(&scratch));
    rt_sort_in_place(rows.list, spare, rows.count);
    return RT_OK;
}

/* Trades sorted rows for those of this rank's range. Equal scores end on one rank. */
static rt_status deal_by_score(rt_scored_rows *rows, rt_arena *arena, const rt_context *context)
{
    const size_t ranks = rt_ranks(context);
    size_t total = rows->count;
    RT_TRY(rt_all_reduce_size(context, &total, RT_SUM_INT64));
    const rt_sorted sorted = {rows->list.keys, NULL, rows->count, .total = (int64_t)total};
    rt_quantile *ends = RT_NEW(arena, rt_quantile, ranks);
    uint32_t *owners = RT_NEW(arena, uint32_t, rows->count);
    RT_TRY(rt_arena_status(arena));
    for (size_t r = 0; r < ranks; r++)
        ends[r] =
            (rt_quantile){.list = &sorted, .target = (int64_t)rt_ceil_div(total * (r + 1), ranks)};
    RT_TRY(rt_find_quantiles(ends, ranks, context));
    for (size_t i = 0, owner = 0; i < rows->count; i++) {
        while (rows->list.keys[i] > ends[owner].key)
            owner++;
        owners[i] = (uint32_t)owner;
    }

    rt_row_exchange plan;
    void *keys = NULL, *weights = NULL;
    RT_TRY(rt_row_exchange_plan(&plan, arena, context, owners, rows->count));
    RT_TRY(rt_send_rows(&keys, arena, &plan, rows->list.keys, sizeof(int64_t)));
    RT_TRY(rt_send_rows(&weights, arena, &plan, rows->list.weights, sizeof(int64_t)));
    *rows = (rt_scored_rows){{keys, weights}, plan.arrivals};
    return sort_rows(*rows);
}

/* Each class's probability for every row, class after class. */
static rt_status find_probabilities(const double **result, rt_arena *arena, const rt_dataset *data,
                                    size_t classes)
{
    const size_t rows = data->table.rows;
    double *all = rt_arena_array(arena, rows, classes * sizeof *all);
    double *block = RT_NEW(arena, double, classes *RT_BLOCK_ROWS);
    RT_TRY(rt_arena_status(arena));
    for (size_t first = 0; first < rows; first += RT_BLOCK_ROWS) {
        const size_t count = rt_min(RT_BLOCK_ROWS, rows - first);
        rt_softmax(block, data->margins.host + first, rows, classes, count, false);
        for (size_t k = 0; k < classes; k++)
            memcpy(all + k * rows + first, block + k * RT_BLOCK_ROWS, count * sizeof *all);
    }
    *result = all;
    return RT_OK;
}

static rt_status find_area(rt_class_area *area, const rt_context *context, rt_scored_rows rows,
                           rt_area_of *area_of)
{
    RT_SCOPED rt_arena scratch = {0};
    RT_TRY(sort_rows(rows));
    if (rt_ranks(context) > 1)
        RT_TRY(deal_by_score(&rows, &scratch, context));
    return area_of(area, context, rows);
}

rt_status rt_find_areas(rt_class_area *areas, const rt_context *context, const rt_dataset *data,
                        size_t outputs, rt_area_of *area_of)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t count = data->table.rows;
    const double *scores = data->margins.host;
    const int64_t *steps = NULL;
    double *labels = RT_NEW(&scratch, double, count);
    const rt_scored_rows rows = {
        {RT_NEW(&scratch, int64_t, count), RT_NEW(&scratch, int64_t, count)}, count};
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(RT_FETCH(context, data->margins));
    RT_TRY(rt_weights_in_steps(&steps, &scratch, context, &data->table));
    if (outputs > 1)
        RT_TRY(find_probabilities(&scores, &scratch, data, outputs));
    rt_column_read(labels, &data->table.label, 0, count);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t row = 0; row < count; row++) {
            rows.list.keys[row] = rt_key_of(scores[k * count + row]);
            rows.list.weights[row] =
                (labels[row] == rt_scored_class(k, outputs) ? 1 : -1) * (steps ? steps[row] : 1);
        }
        RT_TRY(find_area(&areas[k], context, rows, area_of));
    }
    return RT_OK;
}

double rt_mean_area(const rt_class_area *areas, size_t outputs)
{
    double mean = outputs == 1 ? areas->area : 0;
    for (const rt_class_area *a = areas; outputs > 1 && a < areas + outputs; a++)
        if (a->all.positive)
            mean +=
                a->area * ((double)a->all.positive / (double)(a->all.positive + a->all.negative));
    return isnan(mean) ? NAN : mean; /* processors differ in the sign of 0 / 0 */
}
