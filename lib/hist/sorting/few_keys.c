#include "hist/sorting/few_keys.h"

size_t rt_count_few_keys(rt_keys list, size_t count, bool weighted)
{
    /* An open hash table, in which a weight of 0 marks a free bucket. */
    enum { BUCKET_BITS = 11, BUCKETS = 1 << BUCKET_BITS };
    _Static_assert(BUCKETS >= 4 * RT_FEW_KEYS, "searches must be short");
    if (count < BUCKETS)
        return 0;
    int64_t keys[BUCKETS], weights[BUCKETS] = {0};
    for (size_t i = 0, distinct = 0; i < count; i++) {
        const uint64_t bits = (uint64_t)list.keys[i];
        size_t bucket = (bits ^ bits >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS);
        while (weights[bucket] && keys[bucket] != list.keys[i])
            bucket = (bucket + 1) % BUCKETS;
        if (!weights[bucket]) {
            if (++distinct > RT_FEW_KEYS)
                return 0;
            keys[bucket] = list.keys[i];
        }
        weights[bucket] += weighted ? list.weights[i] : 1;
    }
    size_t distinct = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        if (weights[bucket]) {
            list.keys[distinct] = keys[bucket];
            list.weights[distinct++] = weights[bucket];
        }
    }
    return distinct;
}
