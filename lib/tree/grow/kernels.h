/* What a backend provides for boosting. Kernels see one rank's rows. */
#ifndef RT_TREE_GROW_KERNELS_H
#define RT_TREE_GROW_KERNELS_H

#include "hist/histograms/histograms.h"
#include "runtime/loops.h"
#include "tree/data/dataset.h"
#include "tree/data/random_rule.h"

/* The rows, grouped by node, and ascending within each stretch. */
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

/* Moves the rows that go right to the front of `rows`, copies the others to `left`, both in
 * order, and counts the latter. */
typedef size_t rt_route_rows(uint32_t *left, uint32_t *rows, size_t count, const rt_route *route);

/* Finds where each of a tile's rows leaves a tree top, given their ranks (cpu/tree_tops.h). It
 * fills a whole tile's places, however few the rows. Both arrays start on a cache line. */
struct rt_tree_top;
typedef void rt_descend_top(uint8_t *places, const struct rt_tree_top *top, const int8_t *lines);

/* Margins, flags and identities are on the device. Tables are encoded. */
typedef struct rt_tree_kernels {
    /* Each makes a dataset ready for use in every round: by `differentiate`, or by `add_rounds`. */
    rt_status (*keep_labels)(rt_dataset *data, const rt_context *context, const rt_model *model,
                             rt_gradients *const *gradients);
    rt_status (*keep_features)(rt_dataset *data, const rt_context *context, const rt_model *model);

    /* Fills each output's gradients with unrounded pairs. */
    rt_status (*differentiate)(rt_gradients *const *gradients, const rt_context *context,
                               const rt_model *model, const rt_dataset *data);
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
    /* Adds each leaf's value to its rows' margins. */
    rt_status (*add_leaves)(double *margins, const rt_context *context, const rt_row_list *list,
                            const rt_leaf_rows *leaves, size_t count);

    /* Adds some rounds' trees, in order, to the margins. */
    rt_status (*add_rounds)(rt_dataset *data, const rt_context *context, const rt_model *model,
                            rt_range rounds);
    /* These write to the host, with the layouts of rt_predict_leaves and rt_predict_contributions.
     * The latter leaves the biases alone. */
    rt_status (*find_leaves)(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table);
    rt_status (*add_contributions)(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table);

    /* The inner loops of the CPU's partition and prediction. */
    rt_route_rows *route_rows;
    rt_descend_top *descend_top;
} rt_tree_kernels;

rt_tree_kernels rt_tree_kernels_for(const rt_context *context);
rt_tree_kernels rt_host_tree_kernels(const rt_context *context); /* whatever its device */
RT_CUDA_SYMBOL void rt_tree_use_cuda(rt_tree_kernels *kernels);

#endif
