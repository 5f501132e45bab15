/* What a backend provides for boosting. Kernels see one rank's rows. */
#ifndef RT_TREE_KERNELS_H
#define RT_TREE_KERNELS_H

#include "hist/objects.h"
#include "runtime/loops.h"
#include "tree/model.h"
#include "tree/random_rule.h"

/* The rows, grouped by node, and ascending within each stretch. */
typedef struct rt_row_list {
    rt_arena arena;
    size_t count;
    uint32_t *rows, *spare;
    struct rt_row_chunk *chunks; /* the backend's own */
} rt_row_list;

typedef struct rt_row_split {
    rt_range stretch;
    rt_route route;
    size_t left_count; /* the result: these rows now come first */
} rt_row_split;

typedef struct rt_leaf_rows {
    rt_range stretch;
    double value;
} rt_leaf_rows;

/* Moves the rows that go right to the front of `rows`, copies the others to `left`, both in
 * order, and counts the latter. */
typedef size_t rt_route_rows(uint32_t *left, uint32_t *rows, size_t count, const rt_route *route);

typedef struct rt_tree_kernels {
    /* Fills each output's gradients with unrounded pairs. */
    rt_status (*differentiate)(rt_gradients *const *gradients, const rt_context *context,
                               const rt_model *model, const rt_table *table, const double *margins);
    /* Sets `dropped` to 1 for the rows that a round leaves out, and to 0 for the others. */
    void (*draw_rows)(uint8_t *dropped, const rt_context *context, const rt_identity *identities,
                      size_t rows, rt_row_draw draw);
    /* Lists every row, in order. */
    void (*list_rows)(rt_row_list *list, const rt_context *context);
    /* Divides a batch of disjoint stretches. */
    rt_status (*partition)(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count);
    /* Adds each leaf's value to its rows' margins. */
    void (*add_leaves)(double *margins, const rt_context *context, const rt_row_list *list,
                       const rt_leaf_rows *leaves, size_t count);
    /* Adds some rounds' trees, in order, to the margins of an encoded table. */
    rt_status (*add_rounds)(double *margins, const rt_context *context, const rt_model *model,
                            const rt_table *table, rt_range rounds);
    /* For an encoded table, with the layouts of rt_predict_leaves and rt_predict_contributions.
     * The latter leaves the biases alone. */
    rt_status (*find_leaves)(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table);
    rt_status (*add_contributions)(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table);

    rt_route_rows *route_rows; /* the CPU partition's inner loop */
} rt_tree_kernels;

rt_tree_kernels rt_tree_kernels_for(const rt_context *context);

#endif
