/* Looking into one rank's share of a sorted list. */
#ifndef RT_HIST_CUTS_PLACE_RULE_H
#define RT_HIST_CUTS_PLACE_RULE_H

#include "reprosum/math/ieee.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct rt_sorted {
    const int64_t *keys;    /* ascending, and strictly between -INT64_MAX and INT64_MAX */
    const int64_t *through; /* the weight of keys[0..i], or NULL if each weighs 1 */
    size_t count;
    int64_t total; /* the weight on all ranks */

    bool on_gpu;        /* both arrays */
    int64_t gpu_weight; /* of such a share, for the host */
} rt_sorted;

RS_INLINE int64_t rt_weight_before(const rt_sorted *list, size_t index)
{
    return !list->through ? (int64_t)index : index ? list->through[index - 1] : 0;
}

/* How many of some ascending items are at most `limit`. */
RS_INLINE size_t rt_count_at_most(const int64_t *items, size_t count, int64_t limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (items[middle] <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* What a share has round some key, which it need not hold. */
typedef struct rt_place {
    int64_t key;      /* the greatest that is no larger, or -INT64_MAX */
    int64_t next_key; /* the least that is larger, or INT64_MAX */
    int64_t below, weight;
} rt_place;

/* Asks for a key's place. Under `by_weight`, that is the key at which the share's cumulative weight
 * reaches the value, if it has any. */
typedef struct rt_probe {
    rt_sorted list;
    int64_t value;
    bool by_weight;
} rt_probe;

RS_INLINE rt_place rt_answer_probe(rt_probe probe)
{
    const rt_sorted *list = &probe.list;
    int64_t key = probe.value;
    if (probe.by_weight && list->count)
        key = list->keys[list->through ? rt_count_at_most(list->through, list->count, key - 1)
                                       : (size_t)key - 1];
    const size_t end = rt_count_at_most(list->keys, list->count, key);
    const int64_t below = rt_weight_before(list, rt_count_at_most(list->keys, end, key - 1));
    const rt_place place = {end ? list->keys[end - 1] : -INT64_MAX,
                            end < list->count ? list->keys[end] : INT64_MAX, below,
                            rt_weight_before(list, end) - below};
    return place;
}

#endif
