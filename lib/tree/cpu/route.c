#include "tree/cpu/cpu.h"

/* Writes each row to both sides and advances one, so there is no branch to mispredict. */
RT_INLINE size_t route_all(uint32_t *left, uint32_t *rows, size_t count, rt_route route)
{
    size_t lefts = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i], ahead = rows[rt_min(i + RT_ROUTE_AHEAD, count - 1)];
        __builtin_prefetch((const uint8_t *)route.bins + ((size_t)ahead << route.wide));
        const uint32_t bin =
            route.wide ? ((const uint16_t *)route.bins)[row] : ((const uint8_t *)route.bins)[row];
        left[lefts] = row;
        rows[i - lefts] = row;
        lefts += rt_bin_goes_left(&route, bin);
    }
    return lefts;
}

size_t rt_route_rows_portable(uint32_t *left, uint32_t *rows, size_t count, const rt_route *route)
{
    if (route->wide || route->apart)
        return route_all(left, rows, count, *route);
    /* The common case, with what is known about it made constant. */
    const rt_route narrow = {.bins = route->bins,
                             .last_left = route->last_left,
                             .missing_bin = route->missing_left ? route->missing_bin : UINT32_MAX,
                             .missing_left = true};
    return route_all(left, rows, count, narrow);
}
