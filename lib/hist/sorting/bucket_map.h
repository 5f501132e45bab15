/* A cheap map from values to buckets that never falls as the value rises. It says roughly where a
 * value ranks, which saves most of a search or a sort; no result depends on its shape. */
#ifndef RT_HIST_SORTING_BUCKET_MAP_H
#define RT_HIST_SORTING_BUCKET_MAP_H

#include "reprosum/math/ieee.h"

#include <stddef.h>

/* The bucket is the leading bits of x - low + lift, so the map is about straight if `lift` is as
 * large as its range, and logarithmic if it is small. */
typedef struct rt_bucket_map {
    double low, high, lift;
    int shift;
} rt_bucket_map;

/* NaN is in bucket 0. */
RS_INLINE uint32_t rt_bucket_of(rt_bucket_map map, double x)
{
    x = x > map.low ? x : map.low;
    x = x < map.high ? x : map.high;
    return (uint32_t)((rs_bits_of(x - map.low + map.lift) - rs_bits_of(map.lift)) >> map.shift);
}

/* The map of at most `buckets` that best keeps some ascending values apart. Both counts are above
 * 0. */
rt_bucket_map rt_bucket_map_over(const double *values, size_t count, size_t buckets);

#endif
