/* rt_route_rows in portable C. */
#include "tree/grow/cpu/route.h"

void rt_flag_strip(int8_t *goes_left, const uint32_t *rows, size_t count, const rt_route *route,
                   size_t *entry)
{
    const rt_route r = *route;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bin = r.entry_rows ? rt_sparse_bin(&r, entry, rows[i])
                                          : rt_bin_at(r.bins, r.log_width, rows[i]);
        goes_left[i] = (int8_t)-rt_bin_goes_left(&r, bin);
    }
}

size_t rt_route_rows_portable(uint32_t *left, uint32_t *rows, size_t count, const rt_route *route)
{
    return rt_route_in_strips(left, rows, count, route, NULL);
}
