/* Counting the thresholds below many values. A bucket map and a table lead to a window of
 * thresholds, as a rule of just one, and a binary search without branches does the rest. A few
 * thresholds are all compared. */
#ifndef RT_HIST_SORTING_SEARCH_H
#define RT_HIST_SORTING_SEARCH_H

#include "hist/sorting/bucket_map.h"
#include "runtime/arena.h"
#include "runtime/device/isa.h"

enum { RT_SEARCH_VALUES = 512 }; /* at most, in one call */

typedef struct rt_search {
    const double *thresholds;
    size_t first_step; /* a window has twice as many thresholds, less one */
    rt_bucket_map map;
    const uint16_t *windows; /* where that of each bucket starts; NULL if all start at 0 */
    size_t few; /* the number of thresholds, if a value is compared with all; or else 0 */
} rt_search;

/* How many thresholds there are once they are padded with infinities. */
static inline size_t rt_padded_thresholds(size_t count)
{
    size_t padded = 1;
    while (padded <= count)
        padded *= 2;
    return padded;
}

/* Room for so many thresholds, full of padding. A failure is left in the arena. */
double *rt_new_thresholds(rt_arena *arena, size_t count);

/* The size of the table that so many values repay; maybe 0. */
size_t rt_search_buckets(size_t thresholds, size_t values);

/* The thresholds ascend, and are padded. The search borrows them and `table`, which it fills. */
rt_search rt_search_of(const double *thresholds, size_t count, uint16_t *table, size_t buckets);

/* This needs no lookup, so it is all in vectors. */
RT_INLINE void rt_compare_with_all(uint32_t *restrict below, const rt_search *search,
                                   const double *values, size_t count)
{
    memset(below, 0, count * sizeof *below);
    for (const double *t = search->thresholds; t < search->thresholds + search->few; t += 4)
        for (size_t i = 0; i < count; i++)
            below[i] += (uint32_t)((int64_t)(values[i] > t[0]) + (int64_t)(values[i] > t[1]) +
                                   (int64_t)(values[i] > t[2]) + (int64_t)(values[i] > t[3]));
}

/* A missing value gets `if_missing`. */
RT_INLINE void rt_count_below(uint32_t *restrict below, const rt_search *search,
                              const double *values, size_t count, uint32_t if_missing)
{
    const rt_search s = *search;
    if (s.few) {
        rt_compare_with_all(below, &s, values, count);
    } else if (s.windows) {
        for (size_t i = 0; i < count; i++)
            below[i] = rt_bucket_of(s.map, values[i]);
        for (size_t i = 0; i < count; i++)
            below[i] = s.windows[below[i]];
    } else {
        memset(below, 0, count * sizeof *below);
    }
    for (size_t step = s.first_step; step > 0; step /= 2) {
        double pivots[RT_SEARCH_VALUES];
        for (size_t i = 0; i < count; i++)
            pivots[i] = s.thresholds[step - 1 + below[i]];
        for (size_t i = 0; i < count; i++)
            below[i] += values[i] > pivots[i] ? (uint32_t)step : 0;
    }
    for (size_t i = 0; i < count; i++)
        below[i] = values[i] == values[i] ? below[i] : if_missing;
}

#endif
