#include "tree/counted.h"

#include "runtime/collective.h"
#include "table/tally.h"
#include "tree/dataset.h"
#include "tree/mean.h"
#include "tree/objective_rule.h"
#include "tree/table_hash.h"

#define LEAST_MEAN_COUNT 8.0

/* Whole numbers, large on average, and not all alike. */
static rt_status may_be_counts(bool *may, const rt_context *context, const rt_table *table)
{
    double mean = 0;
    RT_TRY(rt_mean_weight(&mean, context, table));
    bool fractional = false, uneven = false;
    for (size_t first = 0; first < table->rows; first += RT_BLOCK_ROWS) {
        double weights[RT_BLOCK_ROWS];
        const size_t count = rt_min(RT_BLOCK_ROWS, table->rows - first);
        rt_read_weights(weights, table, first, count);
        for (size_t i = 0; i < count; i++) {
            fractional |= weights[i] != floor(weights[i]);
            uneven |= weights[i] < mean / 2;
        }
    }
    RT_TRY(rt_any(context, &fractional));
    RT_TRY(rt_any(context, &uneven));
    *may = mean >= LEAST_MEAN_COUNT && uneven && !fractional;
    return RT_OK;
}

/* A count is given for each class, so many rows have the features of another. */
static rt_status has_many_twins(bool *has, const rt_context *context, const rt_table *table)
{
    RT_SCOPED_TALLY tally = {0};
    uint64_t *hashes = RT_NEW(&tally.arena, uint64_t, table->rows);
    double *keys = RT_NEW(&tally.arena, double, table->rows);
    RT_TRY(rt_arena_status(&tally.arena));
    const rt_table features = {
        .rows = table->rows, .features = table->features, .feature_count = table->feature_count};
    RT_TRY(rt_hash_each_row(hashes, context, &features));
    for (size_t row = 0; row < table->rows; row++)
        keys[row] = (double)(hashes[row] >> (64 - DBL_MANT_DIG));

    const rt_column column = {.size = sizeof column, .cells = keys, .stride = sizeof *keys};
    rt_tally_total all, twins;
    RT_TRY(rt_tally_column(&tally, context, &column, table->rows, SIZE_MAX, NULL));
    RT_TRY(rt_tally_total_from(&all, &tally, context, 1));
    RT_TRY(rt_tally_total_from(&twins, &tally, context, 2));
    *has = 4 * twins.rows >= all.rows;
    return RT_OK;
}

rt_status rt_is_counted(bool *counted, const rt_context *context, const rt_model *model,
                        const rt_table *table)
{
    *counted = rt_has_classes(rt_objective_of(model)) && rt_table_weight(table);
    if (*counted)
        RT_TRY(may_be_counts(counted, context, table));
    return *counted ? has_many_twins(counted, context, table) : RT_OK;
}
