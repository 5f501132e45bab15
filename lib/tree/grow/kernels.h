/* What a backend provides for growing a tree. Kernels see one rank's rows. */
#ifndef RT_TREE_GROW_KERNELS_H
#define RT_TREE_GROW_KERNELS_H

#include "hist/histograms/histograms.h"
#include "runtime/loops.h"
#include "split/splitter.h"
#include "tree/data/dataset.h"
#include "tree/data/random_rule.h"

/* The rows, grouped by node, and ascending within each stretch unless that was divided ahead. */
typedef struct rt_row_list {
    rt_arena arena;
    size_t count;
    RT_MIRROR(uint32_t) rows;
    uint32_t *spare; /* on the device */
    void *work;      /* the backend's own */
} rt_row_list;

typedef struct rt_row_split {
    rt_range stretch;
    rt_route route;    /* its bins are on the device, and its set of levels on the host */
    size_t left_count; /* the result: these rows now come first */
} rt_row_split;

typedef struct rt_leaf_rows {
    rt_range stretch;
    double value;
} rt_leaf_rows;

/* Moves the rows that go left to the front of `rows`, and counts them. The others are copied to
 * `right`. Both keep their order. */
typedef size_t rt_route_rows(uint32_t *right, uint32_t *rows, size_t count, const rt_route *route);

/* Margins, flags and identities are on the device. */
typedef struct rt_grow_kernels {
    /* Sets `dropped` to 1 for the rows that a round leaves out, and to 0 for the others. */
    rt_status (*draw_rows)(uint8_t *dropped, const rt_context *context,
                           const rt_identity *identities, size_t rows, rt_row_draw draw);

    /* Sets up `work`, in the list's arena, for batches of up to `most_splits`. */
    rt_status (*prepare_list)(rt_row_list *list, const rt_context *context, size_t most_splits,
                              size_t most_levels);
    /* Lists every row, in order. */
    rt_status (*list_rows)(rt_row_list *list, const rt_context *context);
    /* Divides a batch of disjoint stretches. */
    rt_status (*partition)(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count);
    /* Only a GPU has these two. They divide stretches by the splits that a splitter has started to
     * find, so that the host waits once for both. Each node has as many stretches, in order, and
     * they have no routes. Those of a node without a split stay as they are, and get no count. */
    rt_status (*prepare_routes)(rt_row_list *list, const rt_matrix *matrix,
                                const rt_context *context);
    rt_status (*partition_ahead)(rt_row_list *list, const rt_splitter *splitter,
                                 rt_row_split *splits, size_t count);
    /* Adds each leaf's value to its rows' margins. */
    rt_status (*add_leaves)(double *margins, const rt_context *context, const rt_row_list *list,
                            const rt_leaf_rows *leaves, size_t count);

    /* The inner loop of the CPU's partition. */
    rt_route_rows *route_rows;
} rt_grow_kernels;

rt_grow_kernels rt_grow_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_grow_use_cuda(rt_grow_kernels *kernels);

/* `apart` is NULL for a numeric split. */
static inline rt_route rt_route_of(const rt_matrix *matrix, const rt_split *split,
                                   const uint64_t *apart)
{
    const rt_bin_column *column = &matrix->columns[split->segment];
    return (rt_route){.bins = column->bins,
                      .log_width = column->log_width,
                      .bin_of_code = column->bin_of_code,
                      .entry_rows = column->entry_rows,
                      .entries = column->count,
                      .zero_bin = column->zero_bin,
                      .last_left = split->bin,
                      .missing_bin = (uint32_t)matrix->cuts->segments[split->segment].bins,
                      .missing_left = split->missing_left,
                      .apart = apart};
}

/* Rows whose flag is 0 go left. */
static inline rt_route rt_route_of_flags(const uint8_t *flags)
{
    return (rt_route){.bins = flags};
}

#endif
