/* Index arithmetic for loops that are cut into blocks. */
#ifndef RT_RUNTIME_LOOPS_H
#define RT_RUNTIME_LOOPS_H

#include "reprosum/math/ieee.h"

#include <stddef.h>

#define RT_COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct rt_range {
    size_t first, count;
} rt_range;

RS_INLINE size_t rt_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

RS_INLINE size_t rt_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

RS_INLINE size_t rt_ceil_div(size_t a, size_t b)
{
    return a / b + (a % b != 0);
}

RS_INLINE size_t rt_total_of(const size_t *parts, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += parts[i];
    return sum;
}

/* Block `index` when [0, total) is cut into blocks of `length`; the last may be shorter. */
RS_INLINE rt_range rt_block_of(size_t total, size_t length, size_t index)
{
    return (rt_range){index * length, rt_min(length, total - index * length)};
}

/* Part `index` when [0, total) is cut into `parts` whose lengths differ by at most one. */
RS_INLINE rt_range rt_part_of(size_t total, size_t parts, size_t index)
{
    const size_t length = total / parts, longer = total % parts;
    return (rt_range){index * length + rt_min(index, longer), length + (index < longer)};
}

#endif
