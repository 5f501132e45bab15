/* The search for a split, word for word from docs/numerics.md. */
#ifndef TEST_BRUTE_FORCE_H
#define TEST_BRUTE_FORCE_H

#include "support/pipeline.h"

#include <reprotree/split.h>

typedef struct search {
    const rt_cuts *cuts;
    rt_split_options options;
    int gradient_exponent, hessian_exponent;
    double noise;
} search;

typedef struct verdict {
    rt_split split;
    const bool *apart; /* for a categorical split, as rt_split_levels gives it */
} verdict;

verdict try_every_split(const search *s, const rt_pair *cells, const rt_split_node *node);
double specified_step(const search *s, rt_pair total);

void assert_same_split(const rt_split *got, const rt_split *expected);

#endif
