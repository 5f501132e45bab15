/* Each rank takes one range of scores, and counts the pairs whose positive row lies in it. */
#include "tree/metrics/auc.h"

#include "hist/cuts/quantiles.h"
#include "tree/data/row_exchange.h"
#include "tree/data/row_quantiles.h"
#include "tree/metrics/kernels.h"
#include "tree/objectives/objective_rule.h"

/* Weights are in steps, and negated for the rows that are not of the class. */
typedef struct scored_rows {
    rt_keys list;
    size_t count;
} scored_rows;

static rt_status sort_rows(scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    const rt_keys spare = {RT_NEW(&scratch, int64_t, rows.count),
                           RT_NEW(&scratch, int64_t, rows.count)};
    RT_TRY(rt_arena_status(&scratch));
    rt_sort_in_place(rows.list, spare, rows.count);
    return RT_OK;
}

/* Trades sorted rows for those of this rank's range. Equal scores end on one rank. */
static rt_status deal_by_score(scored_rows *rows, rt_arena *arena, const rt_context *context)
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
    *rows = (scored_rows){{keys, weights}, plan.arrivals};
    return sort_rows(*rows);
}

static rt_status count_pairs(rt_scored_run *all, const rt_context *context, scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    RT_TRY(sort_rows(rows));
    if (rt_ranks(context) > 1)
        RT_TRY(deal_by_score(&rows, &scratch, context));
    rt_scored_run mine = {0};
    for (size_t i = 0; i < rows.count; i++)
        mine = rt_join_runs(mine, rt_run_of_row(rows.list.keys[i], rows.list.weights[i]));
    void *parts = NULL;
    size_t bytes = 0;
    RT_TRY(rt_all_gather(&parts, &bytes, &scratch, context, &mine, sizeof mine));
    *all = (rt_scored_run){0};
    for (size_t r = 0; r < rt_ranks(context); r++)
        *all = rt_join_runs(*all, ((const rt_scored_run *)parts)[r]);
    return RT_OK;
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

static rt_status count_on_host(rt_scored_run *runs, const rt_context *context,
                               const rt_dataset *data, size_t outputs)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t count = data->table.rows;
    const double *scores = data->margins.host;
    const int64_t *steps = NULL;
    double *labels = RT_NEW(&scratch, double, count);
    const scored_rows rows = {{RT_NEW(&scratch, int64_t, count), RT_NEW(&scratch, int64_t, count)},
                              count};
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
        RT_TRY(count_pairs(&runs[k], context, rows));
    }
    return RT_OK;
}

/* Ranks trade their rows through the host. */
static bool counts_on_device(const rt_context *context)
{
    return rt_on_gpu(context) && rt_ranks(context) == 1;
}

rt_status rt_prepare_for_auc(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    return counts_on_device(context) ? rt_cuda_auc_kernels.keep_scores(data, context, model)
                                     : RT_OK;
}

rt_status rt_measure_auc(double *value, const rt_context *context, const rt_model *model,
                         rt_dataset *data)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_scored_run *runs = RT_NEW(&scratch, rt_scored_run, model->outputs);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_prepare_for_auc(data, context, model));
    RT_TRY(counts_on_device(context) ? rt_cuda_auc_kernels.count_pairs(runs, context, data)
                                     : count_on_host(runs, context, data, model->outputs));
    *value = 0;
    for (size_t k = 0; k < model->outputs; k++) {
        const rt_class_weights all = runs[k].all;
        const double area =
            (double)runs[k].pairs / (double)(2 * (rt_pair_count)all.positive * all.negative);
        if (model->outputs == 1)
            *value = area;
        else if (all.positive)
            *value += area * ((double)all.positive / (double)(all.positive + all.negative));
    }
    if (isnan(*value)) /* processors differ in the sign of 0 / 0 */
        *value = NAN;
    return RT_OK;
}
