/* Weighted means over all ranks' rows, from exact sums. */
#ifndef RT_TREE_DATA_MEAN_H
#define RT_TREE_DATA_MEAN_H

#include "runtime/loops.h"

#include <reprosum.h>
#include <reprotree/table.h>

/* Replaces the labels of a block of at most RT_BLOCK_ROWS rows by the terms to be averaged. */
typedef void rt_terms_of(double *labels, const void *job, rt_range block, size_t thread);

/* Of the terms times their weights, and of the weights. */
typedef struct rt_weighted_sums {
    rs_exact terms, weights;
} rt_weighted_sums;

/* The two halves of rt_weighted_mean: adding this rank's rows, and then dividing all ranks' sums.
 */
RT_CHECKED rt_status rt_add_weighted(rt_weighted_sums *sums, const rt_context *context,
                                     const rt_table *table, rt_terms_of *terms_of, const void *job);
RT_CHECKED rt_status rt_mean_of(double *mean, const rt_context *context, const rt_table *table,
                                rt_weighted_sums *sums);

/* With no `terms_of`, the mean label. */
RT_CHECKED rt_status rt_weighted_mean(double *mean, const rt_context *context,
                                      const rt_table *table, rt_terms_of *terms_of,
                                      const void *job);

/* 1 if the rows have no weights. */
RT_CHECKED rt_status rt_mean_weight(double *mean, const rt_context *context, const rt_table *table);

#endif
