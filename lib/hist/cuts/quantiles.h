/* Exact weighted quantiles of values that are spread over ranks, by integer all-reduce alone. */
#ifndef RT_HIST_CUTS_QUANTILES_H
#define RT_HIST_CUTS_QUANTILES_H

#include "hist/cuts/place_rule.h"
#include "runtime/context.h"

/* ceil(j * weight / bins), without overflow. */
static inline int64_t rt_even_share(int64_t j, int64_t weight, int64_t bins)
{
    return j * (weight / bins) + (j * (weight % bins) + bins - 1) / bins;
}

typedef struct rt_quantile {
    /* Asked: the least key at which the list's cumulative weight reaches 1 <= target <= total. */
    const rt_sorted *list;
    int64_t target;
    /* Answered: that key, the next larger one or INT64_MAX, and the weight below and at it. */
    int64_t key, next_key, below, weight;
} rt_quantile;

/* Every rank asks the same. The number of collective calls does not grow with `count`. */
RT_CHECKED rt_status rt_find_quantiles(rt_quantile *quantiles, size_t count,
                                       const rt_context *context);

#endif
