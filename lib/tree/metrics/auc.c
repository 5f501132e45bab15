/* Each rank takes one range of scores, and counts the pairs whose positive row lies in it. */
#include "tree/metrics/auc.h"

#include "hist/cuts/quantiles.h"
#include "tree/data/row_exchange.h"
#include "tree/data/row_quantiles.h"
#include "tree/objectives/objective_rule.h"

__extension__ typedef unsigned __int128 wide;

/* Weights are in steps, and negated for the rows that are not of the class. */
typedef struct scored_rows {
    rt_keys list;
    size_t count;
} scored_rows;

/* Twice the pairs in the right order, plus the tied ones: at most 2^123, as all weights together
 * are at most 2^62. */
typedef struct tally {
    wide pairs;
    uint64_t positives, negatives;
} tally;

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
    const rt_sorted sorted = {rows->list.keys, NULL, rows->count, (int64_t)total};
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

/* Appends rows that all score higher. */
static void extend(tally *lower, tally higher)
{
    lower->pairs += higher.pairs + 2 * (wide)higher.positives * lower->negatives;
    lower->positives += higher.positives;
    lower->negatives += higher.negatives;
}

static rt_status count_pairs(tally *all, const rt_context *context, scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    RT_TRY(sort_rows(rows));
    if (rt_ranks(context) > 1)
        RT_TRY(deal_by_score(&rows, &scratch, context));
    tally mine = {0}, tied = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const int64_t weight = rows.list.weights[i];
        *(weight > 0 ? &tied.positives : &tied.negatives) +=
            (uint64_t)(weight > 0 ? weight : -weight);
        if (i + 1 == rows.count || rows.list.keys[i + 1] != rows.list.keys[i]) {
            tied.pairs = (wide)tied.positives * tied.negatives;
            extend(&mine, tied);
            tied = (tally){0};
        }
    }
    void *parts = NULL;
    size_t bytes = 0;
    RT_TRY(rt_all_gather(&parts, &bytes, &scratch, context, &mine, sizeof mine));
    *all = (tally){0};
    for (size_t r = 0; r < rt_ranks(context); r++)
        extend(all, ((const tally *)parts)[r]);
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

rt_status rt_measure_auc(double *value, const rt_context *context, const rt_model *model,
                         const rt_dataset *data)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t count = data->table.rows;
    const bool binary = model->outputs == 1;
    const double *scores = data->margins.host;
    const int64_t *steps = NULL;
    double *labels = RT_NEW(&scratch, double, count);
    const scored_rows rows = {{RT_NEW(&scratch, int64_t, count), RT_NEW(&scratch, int64_t, count)},
                              count};
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_weights_in_steps(&steps, &scratch, context, &data->table));
    if (!binary)
        RT_TRY(find_probabilities(&scores, &scratch, data, model->outputs));
    rt_column_read(labels, &data->table.label, 0, count);

    *value = 0;
    for (size_t k = 0; k < model->outputs; k++) {
        for (size_t row = 0; row < count; row++) {
            rows.list.keys[row] = rt_key_of(scores[k * count + row]);
            rows.list.weights[row] =
                (labels[row] == (double)(k + binary) ? 1 : -1) * (steps ? steps[row] : 1);
        }
        tally t;
        RT_TRY(count_pairs(&t, context, rows));
        const double area = (double)t.pairs / (double)(2 * (wide)t.positives * t.negatives);
        if (binary)
            *value = area;
        else if (t.positives)
            *value += area * ((double)t.positives / (double)(t.positives + t.negatives));
    }
    if (isnan(*value)) /* processors differ in the sign of 0 / 0 */
        *value = NAN;
    return RT_OK;
}
