#include "tree/inputs/counted.h"

#include "runtime/collective/collective.h"
#include "table/columns/tally.h"
#include "tree/data/dataset.h"
#include "tree/data/mean.h"
#include "tree/inputs/table_hash.h"
#include "tree/objectives/objective_rule.h"

/* Without classes, equal features would often have equal labels only if those take few values. */
enum { TWINS_PER_LABEL = 16 };

/* Whole numbers, and far from all alike. */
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
    *may = uneven && !fractional;
    return RT_OK;
}

/* Rare levels have become missing cells, which would make twins of rows that were none. */
static void blank_rare_rows(double *keys, const rt_schema *schema, const rt_table *table)
{
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_levels *levels = schema->features[f].levels;
        const float *codes = table->features[f].cells;
        for (size_t row = 0; levels && levels->unnamed && row < table->rows; row++)
            keys[row] = isnan(codes[row]) ? NAN : keys[row];
    }
}

/* Of the rows with no rare level: those that equal another in every column of `table`, and all. */
static rt_status count_twins(int64_t *twins, int64_t *rows, const rt_context *context,
                             const rt_schema *schema, const rt_table *table)
{
    RT_SCOPED_TALLY tally = {0};
    uint64_t *hashes = RT_NEW(&tally.arena, uint64_t, table->rows);
    double *keys = RT_NEW(&tally.arena, double, table->rows);
    RT_TRY(rt_arena_status(&tally.arena));
    RT_TRY(rt_hash_each_row(hashes, context, table));
    for (size_t row = 0; row < table->rows; row++)
        keys[row] = (double)(hashes[row] >> (64 - DBL_MANT_DIG));
    blank_rare_rows(keys, schema, table);

    const rt_column column = {.size = sizeof column, .cells = keys, .stride = sizeof *keys};
    rt_tally_total all, repeated;
    RT_TRY(rt_tally_column(&tally, context, &column, table->rows, SIZE_MAX, NULL));
    RT_TRY(rt_tally_total_from(&all, &tally, context, 1));
    RT_TRY(rt_tally_total_from(&repeated, &tally, context, 2));
    *twins = repeated.rows;
    *rows = all.rows;
    return RT_OK;
}

static rt_status has_few_labels(bool *has, const rt_context *context, const rt_table *table,
                                int64_t most)
{
    RT_SCOPED_TALLY tally = {0};
    rt_tally_total all;
    RT_TRY(rt_tally_column(&tally, context, &table->label, table->rows, (size_t)most, NULL));
    RT_TRY(rt_tally_total_from(&all, &tally, context, 1));
    *has = all.levels <= most;
    return RT_OK;
}

/* A count is given for each label, so many rows have the features of another, but none has its
 * label too. Rows that were sampled and then weighted would. */
rt_status rt_is_counted(bool *counted, const rt_context *context, const rt_model *model,
                        const rt_table *table)
{
    *counted = rt_table_weight(table) && !rt_objective_of(model)->ranks;
    if (*counted)
        RT_TRY(may_be_counts(counted, context, table));
    if (!*counted)
        return RT_OK;
    rt_table compared = {
        .rows = table->rows, .features = table->features, .feature_count = table->feature_count};
    int64_t twins = 0, copies = 0, rows = 0;
    RT_TRY(count_twins(&twins, &rows, context, &model->schema, &compared));
    *counted = twins > 0 && 4 * twins >= rows;
    if (!*counted)
        return RT_OK;
    compared.label = table->label;
    compared.later_labels = table->later_labels;
    compared.later_label_count = table->later_label_count;
    RT_TRY(count_twins(&copies, &rows, context, &model->schema, &compared));
    *counted = copies == 0;
    if (*counted && !rt_has_classes(rt_objective_of(model)))
        RT_TRY(has_few_labels(counted, context, table, twins / TWINS_PER_LABEL));
    return RT_OK;
}
