#include "hist/cuts/search.h"

#include <math.h>

enum { LEAST_THRESHOLDS = 4, SLOTS_PER_THRESHOLD = 8, VALUES_PER_SLOT = 8, MOST_SLOTS = 1 << 16 };

double *rt_new_thresholds(rt_arena *arena, size_t count)
{
    const size_t padded = rt_padded_thresholds(count);
    double *thresholds = RT_NEW(arena, double, padded);
    for (size_t t = 0; thresholds && t < padded; t++)
        thresholds[t] = INFINITY;
    return thresholds;
}

size_t rt_search_slots(size_t thresholds, size_t values)
{
    const size_t slots = rt_min(SLOTS_PER_THRESHOLD * rt_padded_thresholds(thresholds),
                                rt_min(values / VALUES_PER_SLOT, MOST_SLOTS));
    return thresholds >= LEAST_THRESHOLDS && thresholds < slots ? slots : 0;
}

/* Thresholds in earlier slots than a value's are below it, and those in later slots are not. */
rt_search rt_search_of(const double *thresholds, size_t count, uint16_t *table, size_t slots)
{
    const size_t padded = rt_padded_thresholds(count);
    if (!slots)
        return (rt_search){.thresholds = thresholds, .first_step = padded / 2};

    const rt_ramp ramp = rt_ramp_over(thresholds, count, slots);
    memset(table, 0, slots * sizeof *table);
    size_t most = 0;
    for (size_t t = 0; t < count; t++)
        most = rt_max(most, ++table[rt_slot_of(ramp, thresholds[t])]);
    const size_t window = rt_padded_thresholds(most);
    for (size_t slot = 0, earlier = 0; slot < slots; slot++) {
        const size_t own = table[slot];
        table[slot] = (uint16_t)rt_min(earlier, padded - window);
        earlier += own;
    }
    return (rt_search){thresholds, window / 2, ramp, table};
}
