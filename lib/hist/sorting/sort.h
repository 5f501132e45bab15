/* Doubles as integer keys, and sorting them. */
#ifndef RT_HIST_SORTING_SORT_H
#define RT_HIST_SORTING_SORT_H

#include "reprosum/math/ieee.h"

#include <stdbool.h>
#include <stddef.h>

/* Keys order as their values do, and both zeros have the key 0. Negating, unlike the usual
 * complement, keeps the trailing zero bits of a widened float32, which the sort then skips. */
RS_INLINE int64_t rt_key_of(double value)
{
    const int64_t magnitude = (int64_t)(rs_bits_of(value) & ~RS_SIGN_BIT);
    return rs_bits_of(value) >> 63 ? -magnitude : magnitude;
}

/* Above all others, and with as many trailing zero bits as that of a widened float32. */
#define RT_MISSING_KEY ((int64_t)RS_NAN_BITS)

RS_INLINE int64_t rt_key_of_cell(double value)
{
    return value == value ? rt_key_of(value) : RT_MISSING_KEY;
}

static inline double rt_value_of(int64_t key)
{
    return rs_from_bits(key < 0 ? (uint64_t)-key | RS_SIGN_BIT : (uint64_t)key);
}

typedef struct rt_keys {
    int64_t *keys;
    int64_t *weights; /* one for each key, where they are needed */
} rt_keys;

/* Sorts fewer than 2^32 keys, with their weights if `weighted`. `spare` is as large; the two may
 * trade places. */
void rt_sort_keys(rt_keys *list, rt_keys *spare, size_t count, bool weighted);

#endif
