/* Sorting a table's columns a few at a time, so that memory stays small. */
#ifndef RT_HIST_CUTS_SORTED_COLUMNS_H
#define RT_HIST_CUTS_SORTED_COLUMNS_H

#include "hist/cuts/kernels.h"
#include "hist/cuts/quantiles.h"
#include "hist/cuts/select.h"
#include "hist/sorting/weights.h"
#include "table/columns/storage.h"

#include <reprotree/hist.h>

/* Missing values take one of max_bin, unless that would leave nothing to split. */
static inline int64_t rt_bins_for_values(const rt_cut_options *options, bool has_missing)
{
    return options->max_bin - (has_missing && options->max_bin > 2);
}

typedef struct rt_sorted_column {
    size_t feature;
    /* Empty for a categorical column. One key stands for all the absent cells of a sparse one. */
    rt_sorted values;
    bool selected;     /* then it answers only for the first even quantiles (select.h) */
    int64_t key_count; /* on all ranks, and no fewer than the distinct values */
    bool has_missing;  /* on any rank */
    rt_keys buffers;
} rt_sorted_column;

typedef struct rt_sorted_columns {
    const rt_context *context;
    const rt_table *table;
    rt_cut_options options;
    const int64_t *row_weights; /* in steps of their grid, or NULL */
    size_t sample_rows;         /* how many evenly spaced rows count: all, unless `positional` */
    int64_t sample_weight;
    rt_keys *spares;        /* one for each thread */
    rt_selector *selectors; /* likewise */
    struct rt_column_totals *totals;
    rt_column_sorter *on_gpu; /* if the table is */

    rt_sorted_column *columns; /* the latest batch */
    size_t count, capacity;    /* the same on every rank */
} rt_sorted_columns;

RT_CHECKED rt_status rt_sorted_columns_init(rt_sorted_columns *sorter, rt_arena *arena,
                                            const rt_context *context, const rt_table *table,
                                            const rt_cut_options *options);

/* Sorts up to `capacity` features, in place of the previous batch. */
RT_CHECKED rt_status rt_sorted_columns_load(rt_sorted_columns *sorter, const size_t *features,
                                            size_t count);

#endif
