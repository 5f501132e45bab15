/* Counting the pairs of a positive and a negative row, among rows that are sorted by score. */
#ifndef RT_TREE_METRICS_AUC_RULE_H
#define RT_TREE_METRICS_AUC_RULE_H

#include "reprosum/math/ieee.h"

__extension__ typedef unsigned __int128 rt_pair_count;

/* In steps. */
typedef struct rt_class_weights {
    uint64_t positive, negative;
} rt_class_weights;

/* Some successive rows. All zeros stand for none. */
typedef struct rt_scored_run {
    /* Twice the pairs in the right order, plus the tied ones: at most 2^123, as all weights
     * together are at most 2^62. */
    rt_pair_count pairs;
    int64_t first_key, last_key;
    rt_class_weights all, first, last; /* the latter two, of the rows that have those keys */
} rt_scored_run;

/* The weight is negated for a row that is not of the class. */
RS_INLINE rt_scored_run rt_run_of_row(int64_t key, int64_t weight)
{
    const uint64_t sign = 0 - ((uint64_t)weight >> 63); /* as a branch would be unpredictable */
    const rt_class_weights own = {(uint64_t)weight & ~sign, (uint64_t)-weight & sign};
    const rt_scored_run run = {0, key, key, own, own, own};
    return run;
}

RS_INLINE rt_class_weights rt_add_class_weights(rt_class_weights a, rt_class_weights b)
{
    const rt_class_weights sum = {a.positive + b.positive, a.negative + b.negative};
    return sum;
}

/* Joining is associative, and tied rows may come in any order, so no grouping changes the count. */
RS_INLINE rt_scored_run rt_join_runs(rt_scored_run low, rt_scored_run high)
{
    if (high.all.positive + high.all.negative == 0)
        return low;
    if (low.all.positive + low.all.negative == 0)
        return high;
    rt_scored_run both = {low.pairs + high.pairs +
                              (rt_pair_count)(2 * high.all.positive) * low.all.negative,
                          low.first_key,
                          high.last_key,
                          rt_add_class_weights(low.all, high.all),
                          low.first,
                          high.last};
    if (low.last_key != high.first_key)
        return both;
    /* The pairs across the seam count once each, whichever row came first. */
    both.pairs += (rt_pair_count)low.last.positive * high.first.negative;
    both.pairs -= (rt_pair_count)high.first.positive * low.last.negative;
    const rt_class_weights seam = rt_add_class_weights(low.last, high.first);
    both.first = low.first_key == low.last_key ? seam : low.first;
    both.last = high.first_key == high.last_key ? seam : high.last;
    return both;
}

/* The class that an output scores: of two, the later. */
RS_INLINE double rt_scored_class(size_t output, size_t outputs)
{
    return outputs == 1 ? 1 : (double)output;
}

#endif
