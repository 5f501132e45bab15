/* Finding a column's even quantiles without sorting it.
 *
 * One pass weighs the buckets of a bucket map, which shows the bucket that holds each quantile. A
 * second keeps only the keys of those buckets and of their neighbours, a few in a hundred, and
 * these are sorted. The weight of every other key is moved to a kept one that is no quantile. */
#ifndef RT_HIST_CUTS_SELECT_H
#define RT_HIST_CUTS_SELECT_H

#include "hist/sorting/sort.h"
#include "runtime/arena.h"

/* One thread's scratch. */
typedef struct rt_selector {
    size_t buckets; /* at most; 0 if the lists are too short to gain */
    int64_t *weights;
    bool *kept;
} rt_selector;

/* For lists of up to `longest` keys. A failure is left in the arena. */
rt_selector rt_selector_for(rt_arena *arena, size_t longest, size_t bins);

/* Replaces the keys, and returns their new count. The new list is sorted and has weights, and gives
 * the same key and next key at each of `bins` even quantiles.
 *
 * Returns 0 and leaves the list alone if it has a value as heavy as a bin, whose cuts need other
 * quantiles, or if too many keys would stay. `spare` is as long as the list, and both have room for
 * weights. */
size_t rt_select_quantiles(rt_keys list, rt_keys spare, size_t count, bool weighted, int64_t bins,
                           const rt_selector *selector, rt_isa isa);

#endif
