/* Counting the keys of a column that has few, such as pixels or ages, in one pass. */
#ifndef RT_HIST_SORTING_FEW_KEYS_H
#define RT_HIST_SORTING_FEW_KEYS_H

#include "hist/sorting/sort.h"

/* If a long list has at most RT_FEW_KEYS distinct keys, replaces it with those and their weights,
 * in no order, and counts them. Otherwise returns 0. Weights are positive, and the list has room
 * for them. */
enum { RT_FEW_KEYS = 512 };
size_t rt_count_few_keys(rt_keys list, size_t count, bool weighted);

#endif
