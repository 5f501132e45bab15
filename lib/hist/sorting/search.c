#include "hist/sorting/search.h"

#include <math.h>

enum {
    FEW_THRESHOLDS = 16,
    BUCKETS_PER_THRESHOLD = 8,
    VALUES_PER_BUCKET = 8,
    MOST_BUCKETS = 1 << 16
};

double *rt_new_thresholds(rt_arena *arena, size_t count)
{
    const size_t padded = rt_padded_thresholds(count);
    double *thresholds = RT_NEW(arena, double, padded);
    for (size_t t = 0; thresholds && t < padded; t++)
        thresholds[t] = INFINITY;
    return thresholds;
}

size_t rt_search_buckets(size_t thresholds, size_t values)
{
    const size_t buckets = rt_min(BUCKETS_PER_THRESHOLD * rt_padded_thresholds(thresholds),
                                  rt_min(values / VALUES_PER_BUCKET, MOST_BUCKETS));
    return thresholds > FEW_THRESHOLDS && thresholds < buckets ? buckets : 0;
}

/* Thresholds in earlier buckets than a value's are below it, and those in later buckets are not. */
rt_search rt_search_of(const double *thresholds, size_t count, uint16_t *table, size_t buckets)
{
    const size_t padded = rt_padded_thresholds(count);
    if (count > 1 && count <= FEW_THRESHOLDS) /* which are padded to a multiple of 4 */
        return (rt_search){.thresholds = thresholds, .few = count};
    if (!buckets)
        return (rt_search){.thresholds = thresholds, .first_step = padded / 2};

    const rt_bucket_map map = rt_bucket_map_over(thresholds, count, buckets);
    memset(table, 0, buckets * sizeof *table);
    size_t most = 0;
    for (size_t t = 0; t < count; t++)
        most = rt_max(most, ++table[rt_bucket_of(map, thresholds[t])]);
    const size_t window = rt_padded_thresholds(most);
    for (size_t bucket = 0, earlier = 0; bucket < buckets; bucket++) {
        const size_t own = table[bucket];
        table[bucket] = (uint16_t)rt_min(earlier, padded - window);
        earlier += own;
    }
    return (rt_search){thresholds, window / 2, map, table, .few = 0};
}
