/* Choosing the value that ends each bin ("Cuts" in docs/numerics.md).
 *
 * A value that weighs as much as a whole bin is heavy, and ends a bin of its own. The other bins
 * end at even quantiles of the other values. A heavy value always covers one of those quantiles,
 * so asking for them finds it; the search repeats until it finds no more.
 *
 * With no more values than bins, all turn out heavy. Such a column, as most sparse ones are, skips
 * the search and has its values listed. */
#include "hist/cuts/cuts.h"
#include "hist/cuts/distinct.h"
#include "hist/cuts/sorted_columns.h"
#include "hist/sorting/entries.h"
#include "hist/sorting/search.h"
#include "runtime/collective/agree.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"

#include <assert.h>
#include <stdlib.h>

typedef struct bin_ends {
    bool listed;       /* each distinct value ends a bin, and the rest is unused */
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

static void ask_for_light_quantiles(rt_quantile *questions, bin_ends *b, const rt_sorted *values)
{
    size_t heavy = 0;
    int64_t heavy_weight = 0; /* of the heavy values below the quantile */
    b->asked = 0;
    for (int64_t j = 1; !b->done && j <= b->free_bins; j++) {
        const int64_t light = rt_even_share(j, b->light_weight, b->free_bins);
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
    const int64_t heavy_from = rt_even_share(1, b->light_weight, b->free_bins);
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

static void begin_bin_ends(bin_ends *b, const rt_sorted_column *column,
                           const rt_cut_options *options)
{
    const int64_t bins = rt_bins_for_values(options, column->has_missing);
    const bool listed = options->every_value || column->key_count <= bins;
    *b = (bin_ends){.listed = listed,
                    .ends = b->ends,
                    .free_bins = bins,
                    .light_weight = column->values.total,
                    .done = listed};
}

static rt_status find_bin_ends(bin_ends *bins, rt_quantile *quantiles,
                               const rt_sorted_columns *batch)
{
    for (;;) {
        size_t asked = 0;
        for (size_t c = 0; c < batch->count; asked += bins[c++].asked)
            ask_for_light_quantiles(quantiles + asked, &bins[c], &batch->columns[c].values);
        if (!asked)
            return RT_OK;
        RT_TRY(rt_find_quantiles(quantiles, asked, batch->context));
        for (size_t c = 0, first = 0; c < batch->count; first += bins[c++].asked) {
            take_answers(&bins[c], quantiles + first);
            assert(bins[c].done || !batch->columns[c].selected);
        }
    }
}

static double threshold_of(const bin_ends *b, const rt_sorted *distinct, size_t bin)
{
    const int64_t last = b->listed ? distinct->keys[bin] : b->ends[bin].key;
    const int64_t next = b->listed ? distinct->keys[bin + 1] : b->ends[bin].next_key;
    return rt_threshold_between(rt_value_of(last), rt_value_of(next));
}

static rt_status describe_bins(rt_segment *segment, rt_arena *arena, const bin_ends *b,
                               const rt_sorted *distinct, bool every_value)
{
    if (segment->bins > INT32_MAX)
        return RT_FAIL(RT_ERROR_DATA, "feature %zu has %zu distinct values, past the limit of %d",
                       segment->feature, segment->bins, INT32_MAX);
    double *thresholds = rt_new_thresholds(arena, segment->bins - 1);
    double *values = every_value ? RT_NEW(arena, double, segment->bins) : NULL;
    RT_TRY(rt_arena_status(arena));
    for (size_t bin = 0; bin + 1 < segment->bins; bin++)
        thresholds[bin] = threshold_of(b, distinct, bin);
    for (size_t bin = 0; values && bin < segment->bins; bin++)
        values[bin] = rt_value_of(distinct->keys[bin]);
    segment->thresholds = thresholds;
    segment->values = values;
    return RT_OK;
}

/* Adds a segment for each of the batch's columns that can be split. */
static rt_status add_segments(rt_cuts *cuts, rt_arena *arena, const rt_sorted_columns *batch,
                              const bin_ends *bins, bool every_value)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_sorted *distinct = RT_NEW(&scratch, rt_sorted, batch->count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t c = 0; c < batch->count; c++)
        if (bins[c].listed)
            distinct[c] = batch->columns[c].values;
    RT_TRY(rt_list_distinct(distinct, batch->count, &scratch, batch->context));

    for (size_t c = 0; c < batch->count; c++) {
        const rt_sorted_column *column = &batch->columns[c];
        const rt_column *source = &batch->table->features[column->feature];
        const size_t numeric_bins = bins[c].listed ? distinct[c].count : bins[c].count;
        rt_segment segment = {.size = sizeof segment,
                              .feature = column->feature,
                              .first_cell = cuts->cells,
                              .bins = source->categorical ? source->level_count : numeric_bins,
                              .categorical = source->categorical,
                              .has_missing = column->has_missing};
        if (segment.bins + segment.has_missing < 2)
            continue;
        if (!segment.categorical)
            RT_TRY(describe_bins(&segment, arena, &bins[c], &distinct[c], every_value));
        RT_TRY(RT_RESERVE(arena, cuts->segments, cuts->segment_count + 1));
        cuts->segments[cuts->segment_count++] = segment;
        cuts->cells += segment.bins + 1;
    }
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
    return RT_OK;
}

static rt_status check_memory(const rt_table *table)
{
    size_t cells = 0;
    for (size_t f = 0; f < table->feature_count; f++)
        cells += rt_stored_cells(&table->features[f], table->rows);
    if (2 * cells > rt_machine()->memory_bytes)
        return RT_FAIL(RT_ERROR_MEMORY,
                       "%s: binning %zu stored cells takes at least 2 bytes each, which is more "
                       "than this machine has; use fewer rows or features",
                       rt_name_table(table).text, cells);
    return RT_OK;
}

static rt_status settle_options(rt_cut_options *options, const rt_cut_options *given)
{
    RT_TRY(rt_copy_sized(options, sizeof *options, given, "rt_cut_options"));
    if (options->every_value)
        *options = (rt_cut_options){.every_value = true};
    if (!options->max_bin)
        options->max_bin = 256;
    if (options->max_bin < 2 || options->max_bin > RT_MAX_BINS)
        return RT_FAIL(RT_ERROR_ARGUMENT, "max_bin must be from 2 to %d", RT_MAX_BINS);
    return RT_OK;
}

static rt_status compute(rt_cuts **result, const rt_context *context, const rt_table *table,
                         const rt_cut_options *given)
{
    rt_cut_options options;
    RT_TRY(settle_options(&options, given));
    const size_t max_bin = (size_t)options.max_bin;

    RT_SCOPED rt_arena scratch = {0};
    size_t *features = NULL, feature_count = 0;
    rt_sorted_columns batch;
    const size_t shape[] = {table->feature_count, rt_table_weight(table) != NULL, max_bin,
                            options.every_value};
    RT_TRY(rt_agree_on_bytes(context, shape, sizeof shape,
                             "their features, weights or bins; give all the same"));
    RT_TRY(check_memory(table));
    RT_TRY(list_stored_features(&features, &feature_count, &scratch, context, table));
    RT_TRY(rt_sorted_columns_init(&batch, &scratch, context, table, &options));
    bin_ends *bins = RT_NEW(&scratch, bin_ends, batch.capacity);
    rt_quantile *ends = RT_NEW(&scratch, rt_quantile, batch.capacity * max_bin);
    rt_quantile *quantiles = RT_NEW(&scratch, rt_quantile, batch.capacity * max_bin);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t c = 0; c < batch.capacity; c++)
        bins[c].ends = ends + c * max_bin;

    RT_SCOPED rt_arena arena = {0};
    rt_cuts *cuts = RT_NEW(&arena, rt_cuts, 1);
    RT_TRY(rt_arena_status(&arena));
    for (size_t first = 0; first < feature_count; first += batch.count) {
        RT_TRY(rt_sorted_columns_load(&batch, features + first,
                                      rt_min(batch.capacity, feature_count - first)));
        for (size_t c = 0; c < batch.count; c++)
            begin_bin_ends(&bins[c], &batch.columns[c], &options);
        RT_TRY(find_bin_ends(bins, quantiles, &batch));
        RT_TRY(add_segments(cuts, &arena, &batch, bins, options.every_value));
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
