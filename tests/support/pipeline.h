/* Everything between a table and its histograms. */
#ifndef TEST_PIPELINE_H
#define TEST_PIPELINE_H

#include "support/plain_table.h"

#include <reprotree/hist.h>

/* Rows with their gradients. A setting left at 0 takes the library's default. */
typedef struct problem {
    plain_table table;
    const double *gradient, *hessian;
    int max_bin, grid_bits;
    rt_sum_type sums;
    rt_grid_bound bound;
    bool every_value, prerounded;
} problem;

typedef struct pipeline {
    const problem *problem;
    rt_table *table;
    const double *gradient, *hessian; /* of the table's rows */
    rt_cuts *cuts;
    rt_matrix *matrix;
    rt_gradients *gradients;
    rt_histograms *histograms;
} pipeline;

/* Stores the listed rows of the problem. */
pipeline pipeline_of_rows(const problem *whole, const uint32_t *rows, size_t count);

/* Cuts, bins and rounds, and makes a pool. It asserts nothing, so a shard's thread may call it. */
RT_CHECKED rt_status pipeline_start(pipeline *p, const rt_context *context, size_t slots);

/* Both of the above, on all rows in their order. */
pipeline started_pipeline(const problem *whole, const rt_context *context, size_t slots);

void pipeline_free(pipeline *p);

rt_pair *read_slot(const pipeline *p, size_t slot);

#endif
