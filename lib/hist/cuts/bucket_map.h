/* A cheap map from values to slots that never falls as the value rises. It says roughly where a
 * value ranks, which saves most of a search or a sort; no result depends on its shape. */
#ifndef RT_HIST_CUTS_BUCKET_MAP_H
#define RT_HIST_CUTS_BUCKET_MAP_H

#include "reprosum/math/ieee.h"

#include <stddef.h>

/* The slot is the leading bits of x - low + lift, so the ramp is about straight if `lift` is as
 * large as its range, and logarithmic if it is small. */
typedef struct rt_ramp {
    double low, high, lift;
    int shift;
} rt_ramp;

/* NaN is in slot 0. */
RS_INLINE uint32_t rt_slot_of(rt_ramp ramp, double x)
{
    x = x > ramp.low ? x : ramp.low;
    x = x < ramp.high ? x : ramp.high;
    return (uint32_t)((rs_bits_of(x - ramp.low + ramp.lift) - rs_bits_of(ramp.lift)) >> ramp.shift);
}

/* The ramp of at most `slots` that best keeps some ascending values apart. Both counts are above
 * 0. */
rt_ramp rt_ramp_over(const double *values, size_t count, size_t slots);

#endif
