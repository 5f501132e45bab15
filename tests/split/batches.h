/* Random batches of nodes. */
#ifndef TEST_SPLIT_BATCHES_H
#define TEST_SPLIT_BATCHES_H

#include "brute_force.h"

/* Copies and mirror images of a column tie with it. */
plain_table table_with_ties(size_t rows, size_t features, size_t most_bins);

/* Small integers make ties, empty cells and cells with no hessian. */
problem problem_on(plain_table table, bool small_integers);
problem random_problem(size_t most_rows, size_t most_features, size_t most_bins);
rt_split_options random_options(void);

typedef struct batch {
    const problem *problem;
    rt_split_options options;
    size_t count;
    const uint32_t *rows;
    rt_histogram_task *tasks;
    rt_split_node *nodes;
    verdict *verdicts;
    double *steps;
} batch;

/* Nodes may have no rows, and all but the first may have a mask. Splits may be charged. */
batch random_batch(const problem *whole, rt_split_options options, size_t count);

/* The same, with the verdicts and steps of the brute-force search. */
batch solved_batch(const problem *whole, rt_split_options options, size_t count);

pipeline built_pipeline(const batch *b, const rt_context *context);

#endif
