/* Steps that are taken from their rows' residuals, for losses that have little or no curvature. */
#ifndef RT_TREE_GROW_REFIT_H
#define RT_TREE_GROW_REFIT_H

#include "tree/data/row_quantiles.h"
#include "tree/grow/growth.h"

/* The quantile of its residuals that each step starts from, or 0 if steps are not refitted. */
double rt_refitted_quantile(const rt_settings *settings, size_t output);

typedef struct rt_refit {
    const rt_settings *settings;
    const rt_table *table;    /* for its weights */
    const int8_t *directions; /* for each segment, or NULL */
    rt_row_sets rows;         /* without stretches */
    double quantile;
} rt_refit;

/* Replaces the steps of a grown tree's leaves, and of the nodes that monotone bounds lie between.
 */
RT_CHECKED rt_status rt_refit_steps(rt_growing_node *nodes, size_t count, const rt_context *context,
                                    const rt_refit *refit);

#endif
