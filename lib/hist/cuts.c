/* Choosing the value that ends each bin ("Cuts" in docs/numerics.md).
 *
 * A value that weighs as much as a whole bin is heavy, and ends a bin of its own. The other bins
 * end at even quantiles of the other values. A heavy value always covers one of those quantiles,
 * so asking for them finds it; the search repeats until it finds no more. */
#include "hist/objects.h"
#include "hist/ranking.h"
#include "runtime/collective.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"

#include <math.h>
#include <stdlib.h>

typedef struct bin_ends {
    rt_quantile *ends; /* ascending; only the heavy values until `done` */
    size_t count;
    int64_t free_bins, light_weight;
    size_t asked;
    bool done;
} bin_ends;

static int by_key(const void *a, const void *b)
{
    const int64_t x = ((const rt_quantile *)a)->key, y = ((const rt_quantile *)b)->key;
    return (x > y) - (x < y);
}

/* ceil(j * weight / bins), without overflow. */
static int64_t share(int64_t j, int64_t weight, int64_t bins)
{
    return j * (weight / bins) + (j * (weight % bins) + bins - 1) / bins;
}

static void ask_for_light_quantiles(rt_quantile *questions, bin_ends *b, const rt_sorted *values)
{
    size_t heavy = 0;
    int64_t heavy_weight = 0; /* of the heavy values below the quantile */
    b->asked = 0;
    for (int64_t j = 1; !b->done && j <= b->free_bins; j++) {
        const int64_t light = share(j, b->light_weight, b->free_bins);
        while (heavy < b->count && b->ends[heavy].below < light + heavy_weight)
            heavy_weight += b->ends[heavy++].weight;
        if (!b->asked || questions[b->asked - 1].target != light + heavy_weight)
            questions[b->asked++] = (rt_quantile){.list = values, .target = light + heavy_weight};
    }
}

static void take_answers(bin_ends *b, const rt_quantile *answers)
{
    if (b->done)
        return;
    const int64_t heavy_from = share(1, b->light_weight, b->free_bins);
    const size_t known = b->count;
    for (size_t i = 0; i < b->asked; i++) {
        if (answers[i].weight >= heavy_from && (i == 0 || answers[i].key != answers[i - 1].key)) {
            b->ends[b->count++] = answers[i];
            b->light_weight -= answers[i].weight;
            b->free_bins--;
        }
    }
    b->done = b->count == known || b->light_weight == 0;
    if (b->count == known) {
        memcpy(b->ends + known, answers, b->asked * sizeof *answers);
        b->count += b->asked;
    }
    qsort(b->ends, b->count, sizeof *b->ends, by_key);
}

static rt_status find_bin_ends(bin_ends *bins, rt_quantile *quantiles, const rt_ranking *batch,
                               int max_bin)
{
    for (size_t c = 0; c < batch->count; c++) {
        const rt_ranked_column *column = &batch->columns[c];
        bins[c] = (bin_ends){.ends = bins[c].ends,
                             .free_bins = max_bin - (column->has_missing && max_bin > 2),
                             .light_weight = column->values.total,
                             .done = column->values.total == 0};
    }
    for (;;) {
        size_t asked = 0;
        for (size_t c = 0; c < batch->count; asked += bins[c++].asked)
            ask_for_light_quantiles(quantiles + asked, &bins[c], &batch->columns[c].values);
        if (!asked)
            return RT_OK;
        RT_TRY(rt_find_quantiles(quantiles, asked, batch->context));
        for (size_t c = 0, first = 0; c < batch->count; first += bins[c++].asked)
            take_answers(&bins[c], quantiles + first);
    }
}

static double threshold_between(double a, double b)
{
    const double middle = a / 2 + b / 2;
    return middle >= a && middle < b ? middle : a;
}

static rt_status add_segment(rt_cuts *cuts, rt_arena *arena, const rt_column *source,
                             const rt_ranked_column *column, const bin_ends *b)
{
    rt_segment segment = {.feature = column->feature,
                          .first_cell = cuts->cells,
                          .bins = source->categorical ? source->level_count : b->count,
                          .categorical = source->categorical,
                          .has_missing = column->has_missing};
    if (segment.bins + segment.has_missing < 2)
        return RT_OK;
    if (!segment.categorical) {
        size_t padded = 1;
        while (padded < b->count)
            padded *= 2;
        double *thresholds = RT_NEW(arena, double, padded);
        RT_TRY(rt_arena_status(arena));
        for (size_t i = 0; i < padded; i++)
            thresholds[i] = i + 1 < b->count ? threshold_between(rt_value_of(b->ends[i].key),
                                                                 rt_value_of(b->ends[i].next_key))
                                             : INFINITY;
        segment.thresholds = thresholds;
    }
    RT_TRY(RT_RESERVE(arena, cuts->segments, cuts->segment_count + 1));
    cuts->segments[cuts->segment_count++] = segment;
    cuts->cells += segment.bins + 1;
    return RT_OK;
}

/* The features that have a cell on some rank. A sparse table may have millions that do not. */
static rt_status list_stored_features(size_t **features, size_t *count, rt_arena *arena,
                                      const rt_context *context, const rt_table *table)
{
    int64_t *stored = RT_NEW(arena, int64_t, table->feature_count);
    *features = RT_NEW(arena, size_t, table->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        if (column->categorical && (!column->levels || column->level_count > RT_MAX_LEVELS))
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s needs levels, at most %d",
                           rt_name_column(table, column).text, RT_MAX_LEVELS);
        stored[f] = !column->sparse || column->entries;
    }
    RT_TRY(rt_all_reduce(context, stored, table->feature_count, RT_MAX_INT64));
    *count = 0;
    for (size_t f = 0; f < table->feature_count; f++)
        if (stored[f])
            (*features)[(*count)++] = f;

    if (2 * *count * table->rows > rt_machine()->memory_bytes)
        return RT_FAIL(RT_ERROR_MEMORY,
                       "%s: binning %zu rows of %zu features takes 2 bytes a cell, zeros included, "
                       "which is more than this machine has; use fewer rows or features",
                       rt_name_table(table).text, table->rows, *count);
    return RT_OK;
}

static rt_status compute(rt_cuts **result, const rt_context *context, const rt_table *table,
                         const rt_cut_options *given)
{
    rt_cut_options options;
    RT_TRY(rt_copy_sized(&options, sizeof options, given, "rt_cut_options"));
    const int max_bin = options.max_bin ? options.max_bin : 256;
    if (max_bin < 2 || max_bin > RT_MAX_BINS)
        return RT_FAIL(RT_ERROR_ARGUMENT, "max_bin must be from 2 to %d", RT_MAX_BINS);

    RT_SCOPED rt_arena scratch = {0};
    size_t *features = NULL, feature_count = 0;
    rt_ranking batch;
    const size_t shape[] = {table->feature_count, rt_table_weight(table) != NULL, (size_t)max_bin};
    RT_TRY(rt_all_agree(context, shape, sizeof shape, "their features, weights or bins"));
    RT_TRY(list_stored_features(&features, &feature_count, &scratch, context, table));
    RT_TRY(rt_ranking_init(&batch, &scratch, context, table, options.positional));
    bin_ends *bins = RT_NEW(&scratch, bin_ends, batch.capacity);
    rt_quantile *ends = RT_NEW(&scratch, rt_quantile, batch.capacity * (size_t)max_bin);
    rt_quantile *quantiles = RT_NEW(&scratch, rt_quantile, batch.capacity * (size_t)max_bin);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t c = 0; c < batch.capacity; c++)
        bins[c].ends = ends + c * (size_t)max_bin;

    RT_SCOPED rt_arena arena = {0};
    rt_cuts *cuts = RT_NEW(&arena, rt_cuts, 1);
    RT_TRY(rt_arena_status(&arena));
    for (size_t first = 0; first < feature_count; first += batch.count) {
        RT_TRY(rt_ranking_load(&batch, features + first,
                               rt_min(batch.capacity, feature_count - first)));
        RT_TRY(find_bin_ends(bins, quantiles, &batch, max_bin));
        for (size_t c = 0; c < batch.count; c++)
            RT_TRY(add_segment(cuts, &arena, &table->features[features[first + c]],
                               &batch.columns[c], &bins[c]));
    }
    cuts->arena = rt_arena_take(&arena);
    *result = cuts;
    return RT_OK;
}

rt_status rt_cuts_compute(rt_cuts **cuts, const rt_context *context, const rt_table *table,
                          const rt_cut_options *options)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, compute(cuts, context, table, options));
}

void rt_cuts_free(rt_cuts *cuts)
{
    if (cuts)
        rt_arena_release(&cuts->arena);
}

size_t rt_cuts_segments(const rt_cuts *cuts)
{
    return cuts->segment_count;
}

const rt_segment *rt_cuts_segment(const rt_cuts *cuts, size_t index)
{
    return index < cuts->segment_count ? &cuts->segments[index] : NULL;
}

size_t rt_cuts_cells(const rt_cuts *cuts)
{
    return cuts->cells;
}
