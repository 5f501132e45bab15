#include "hist/cuts/bucket_map.h"

#include "runtime/loops.h"

#include <math.h>

enum { OUTLIERS_ONE_IN = 64 };

static double short_of_overflow(double x)
{
    return fmin(fmax(x, -0x1p1020), 0x1p1020);
}

static rt_ramp ramp_between(double low, double high, double straightness, size_t slots)
{
    rt_ramp ramp = {.low = short_of_overflow(low), .high = short_of_overflow(high)};
    const double range = ramp.high - ramp.low + 0.0;
    ramp.lift = range * straightness;
    const uint64_t span = rs_bits_of(range + ramp.lift) - rs_bits_of(ramp.lift);
    while (span >> ramp.shift >= slots)
        ramp.shift++;
    return ramp;
}

static size_t pairs_sharing_a_slot(rt_ramp ramp, const double *values, size_t count)
{
    size_t pairs = 0, run = 0;
    uint32_t previous = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = rt_slot_of(ramp, values[i]);
        run = (run + 1) * (slot == previous);
        pairs += run;
        previous = slot;
    }
    return pairs;
}

rt_ramp rt_ramp_over(const double *values, size_t count, size_t slots)
{
    static const double straightness[] = {1, 0x1p-6, 0x1p-20};
    rt_ramp best = {0};
    size_t fewest = SIZE_MAX;
    for (size_t trial = 0; fewest && trial < 2 * RT_COUNT_OF(straightness); trial++) {
        const size_t outliers = trial % 2 * (count / OUTLIERS_ONE_IN);
        const rt_ramp ramp = ramp_between(values[outliers], values[count - 1 - outliers],
                                          straightness[trial / 2], slots);
        const size_t pairs = pairs_sharing_a_slot(ramp, values, count);
        if (pairs < fewest) {
            best = ramp;
            fewest = pairs;
        }
    }
    return best;
}
