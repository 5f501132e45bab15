/* Leaves that are quantiles of their rows' residuals, for losses that have no curvature. */
#ifndef RT_TREE_REFIT_H
#define RT_TREE_REFIT_H

#include "tree/growth.h"
#include "tree/order.h"

typedef struct rt_refit {
    double alpha;
    const int8_t *directions; /* for each segment, or NULL */
    rt_row_sets rows;         /* without stretches */
} rt_refit;

/* Replaces the steps of a grown tree. Monotone bounds are drawn again, between the new steps. */
RT_CHECKED rt_status rt_refit_steps(rt_growing_node *nodes, size_t count, const rt_context *context,
                                    const rt_refit *refit);

#endif
