/* Small sorts by qsort. */
#ifndef RT_RUNTIME_SORTING_H
#define RT_RUNTIME_SORTING_H

#include <stdlib.h>
#include <string.h>

typedef int rt_comparison(const void *, const void *);

/* Orders pointers to texts by the texts' bytes. */
static inline int rt_by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Orders doubles, of which none is NaN. */
static inline int rt_by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts, moves the distinct items to the front, and returns their number. With none, `items` may
 * be NULL. */
static inline size_t rt_sort_distinct(void *items, size_t count, size_t size,
                                      rt_comparison *compare)
{
    if (count)
        qsort(items, count, size, compare);
    char *base = items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare(base + (kept - 1) * size, base + i * size) != 0)
            memmove(base + kept++ * size, base + i * size, size);
    return kept;
}

#endif
