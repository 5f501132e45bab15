/* Splits of a categorical feature ("Splits" in docs/numerics.md). */
#ifndef RT_SPLIT_LEVEL_RULE_H
#define RT_SPLIT_LEVEL_RULE_H

#include "split/gain_rule.h"

typedef struct rt_ranked_level {
    double key;
    uint32_t level;
    uint32_t seen; /* by the node; as a bool it would leave unset padding */
} rt_ranked_level;

RS_INLINE rt_ranked_level rt_rank_level(rt_sum_type type, rt_penalties p, rt_pair cell,
                                        uint32_t level)
{
    const bool seen = !rt_pair_is_empty(cell);
    const double gradient = rt_sum_value(type, cell.gradient);
    const double hessian = rt_sum_value(type, cell.hessian);
    const rt_ranked_level ranked = {seen ? gradient / (hessian + p.lambda) : 0, level, seen};
    return ranked;
}

/* The order in which a node's levels are split. */
RS_INLINE bool rt_level_precedes(rt_ranked_level a, rt_ranked_level b)
{
    if (a.seen != b.seen)
        return a.seen;
    return a.key != b.key ? a.key < b.key : a.level < b.level;
}

/* Whether the level at a place in the scan goes the other way from missing values. */
RS_INLINE bool rt_level_is_apart(const rt_split *split, bool one_hot, size_t place, rt_pair cell)
{
    const bool left = one_hot ? place == split->bin : place <= split->bin;
    return !rt_pair_is_empty(cell) && left != split->missing_left;
}

#endif
