/* A pair as one vector register. */
#ifndef RT_HIST_HISTOGRAMS_CPU_LANES_H
#define RT_HIST_HISTOGRAMS_CPU_LANES_H

#include "hist/gradients/pair_rule.h"

typedef int64_t rt_lanes __attribute__((vector_size(sizeof(rt_pair)), may_alias));

RS_INLINE rt_lanes rt_lanes_of(const rt_pair *pair)
{
    return *(const rt_lanes *)pair;
}

RS_INLINE rt_pair rt_pair_of(rt_lanes lanes)
{
    return (rt_pair){lanes[0], lanes[1]};
}

/* rt_pair_add in one instruction. */
RS_INLINE rt_lanes rt_lanes_add(rt_sum_type type, rt_lanes a, rt_lanes b)
{
    typedef double doubles __attribute__((vector_size(sizeof(rt_pair))));
    typedef float floats __attribute__((vector_size(sizeof(rt_pair))));
    if (type == RT_SUMS_EXACT)
        return a + b;
    if (type == RT_SUMS_FLOAT64)
        return (rt_lanes)((doubles)a + (doubles)b);
    return (rt_lanes)((floats)a + (floats)b);
}

RS_INLINE void rt_add_to_cell(rt_sum_type type, rt_pair *cell, rt_lanes term)
{
    *(rt_lanes *)cell = rt_lanes_add(type, rt_lanes_of(cell), term);
}

#endif
