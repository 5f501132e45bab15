#include "hist/sorting/bucket_map.h"

#include "runtime/loops.h"

#include <math.h>

enum { OUTLIERS_ONE_IN = 64 };

static double short_of_overflow(double x)
{
    return fmin(fmax(x, -0x1p1020), 0x1p1020);
}

static rt_bucket_map map_between(double low, double high, double straightness, size_t buckets)
{
    rt_bucket_map map = {.low = short_of_overflow(low), .high = short_of_overflow(high)};
    const double range = map.high - map.low + 0.0;
    map.lift = range * straightness;
    const uint64_t span = rs_bits_of(range + map.lift) - rs_bits_of(map.lift);
    while (span >> map.shift >= buckets)
        map.shift++;
    return map;
}

static size_t pairs_sharing_a_bucket(rt_bucket_map map, const double *values, size_t count)
{
    size_t pairs = 0, run = 0;
    uint32_t previous = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bucket = rt_bucket_of(map, values[i]);
        run = (run + 1) * (bucket == previous);
        pairs += run;
        previous = bucket;
    }
    return pairs;
}

rt_bucket_map rt_bucket_map_over(const double *values, size_t count, size_t buckets)
{
    static const double straightness[] = {1, 0x1p-6, 0x1p-20};
    rt_bucket_map best = {0};
    size_t fewest = SIZE_MAX;
    for (size_t trial = 0; fewest && trial < 2 * RT_COUNT_OF(straightness); trial++) {
        const size_t outliers = trial % 2 * (count / OUTLIERS_ONE_IN);
        const rt_bucket_map map = map_between(values[outliers], values[count - 1 - outliers],
                                              straightness[trial / 2], buckets);
        const size_t pairs = pairs_sharing_a_bucket(map, values, count);
        if (pairs < fewest) {
            best = map;
            fewest = pairs;
        }
    }
    return best;
}
