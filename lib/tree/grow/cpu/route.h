/* Dividing rows a strip at a time. The strip's bins are fetched first, by scalar
 * loads that wait for nothing, which is faster than a vector gather. */
#ifndef RT_TREE_GROW_CPU_ROUTE_H
#define RT_TREE_GROW_CPU_ROUTE_H

#include "tree/grow/cpu/cpu.h"

enum { RT_STRIP_ROWS = 256, RT_ROUTED_TOGETHER = 16 };

/* Appends RT_ROUTED_TOGETHER rows to `left` where their flag is -1 and to `right` where it is 0,
 * and counts the former. It may write as many to each, but only after it has read them all. */
typedef size_t rt_divide_rows(uint32_t *left, uint32_t *right, const uint32_t *rows,
                              const int8_t *goes_left);

/* Writes each row to both sides and advances one, so there is no branch to mispredict. */
RT_INLINE size_t rt_divide_one_by_one(uint32_t *left, uint32_t *right, const uint32_t *rows,
                                      const int8_t *goes_left, size_t count)
{
    size_t lefts = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        left[lefts] = row;
        right[i - lefts] = row;
        lefts += goes_left[i] & 1;
    }
    return lefts;
}

/* rt_bin_goes_left, restated on bytes: called here, it would make GCC compare 32-bit lanes, a
 * quarter as many at a time. tests/tree/grow/routes.c holds the two together. */
RT_INLINE void rt_flag_plain_strip(int8_t *restrict goes_left, const uint32_t *rows, size_t count,
                                   const rt_route *route)
{
    const uint8_t *column = route->bins, last_left = (uint8_t)route->last_left;
    const bool missing_too = route->missing_left && route->missing_bin <= UINT8_MAX;
    const uint8_t also_left = missing_too ? (uint8_t)route->missing_bin : last_left;
    uint8_t bins[RT_STRIP_ROWS];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        bins[i] = column[rows[i]];
    for (size_t i = 0; i < count; i++)
        goes_left[i] = (int8_t) - ((bins[i] <= last_left) | (bins[i] == also_left));
}

/* What the strips of any other route share. */
typedef struct rt_router {
    rt_route route;
    int8_t of_codes[RT_BYTE_CODES]; /* the flags, if each row has a byte */
    size_t entry;                   /* of a sparse column: none before it is in a later strip */
} rt_router;

void rt_router_init(rt_router *router, const rt_route *route);
void rt_flag_strip(int8_t *goes_left, const uint32_t *rows, size_t count, rt_router *router);

/* An rt_route_rows. `divide` may be NULL. */
RT_INLINE size_t rt_route_in_strips(uint32_t *right, uint32_t *rows, size_t count,
                                    const rt_route *route, rt_divide_rows *divide)
{
    rt_router router;
    if (!rt_route_is_plain(route))
        rt_router_init(&router, route);
    size_t lefts = 0;
    for (size_t first = 0; first < count; first += RT_STRIP_ROWS) {
        const size_t end = rt_min(first + RT_STRIP_ROWS, count);
        int8_t flags[RT_STRIP_ROWS];
        if (rt_route_is_plain(route))
            rt_flag_plain_strip(flags, rows + first, end - first, route);
        else
            rt_flag_strip(flags, rows + first, end - first, &router);
        size_t i = first;
        for (; divide && i + RT_ROUTED_TOGETHER <= end; i += RT_ROUTED_TOGETHER)
            lefts += divide(rows + lefts, right + i - lefts, rows + i, flags + (i - first));
        lefts += rt_divide_one_by_one(rows + lefts, right + i - lefts, rows + i,
                                      flags + (i - first), end - i);
    }
    return lefts;
}

#endif
