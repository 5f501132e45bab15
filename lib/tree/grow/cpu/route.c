/* rt_route_rows in portable C. */
#include "tree/grow/cpu/route.h"

static int8_t flag_of(const rt_route *route, uint32_t bin)
{
    return (int8_t)-rt_bin_goes_left(route, bin);
}

void rt_router_init(rt_router *router, const rt_route *route)
{
    const rt_route r = router->route = *route;
    router->entry = 0;
    if (r.log_width > 0 || r.entry_rows)
        return;
    const size_t codes = r.bin_of_code ? RT_BYTE_CODES : rt_min(r.missing_bin + 1, RT_BYTE_CODES);
    for (uint32_t code = 0; code < codes; code++)
        router->of_codes[code] = flag_of(&r, r.bin_of_code ? r.bin_of_code[code] : code);
}

void rt_flag_strip(int8_t *restrict goes_left, const uint32_t *rows, size_t count,
                   rt_router *router)
{
    const rt_route r = router->route;
    if (r.entry_rows) {
        memset(goes_left, flag_of(&r, r.zero_bin), count);
        size_t e = router->entry;
        for (size_t i = 0; rt_next_common(&i, rows, count, &e, r.entry_rows, r.entries); i++, e++)
            goes_left[i] = flag_of(&r, rt_bin_at(r.bins, r.log_width, e));
        router->entry = e;
    } else if (r.log_width == 0) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            goes_left[i] = router->of_codes[((const uint8_t *)r.bins)[rows[i]]];
    } else {
        for (size_t i = 0; i < count; i++)
            goes_left[i] = flag_of(&r, rt_bin_at(r.bins, r.log_width, rows[i]));
    }
}

size_t rt_route_rows_portable(uint32_t *right, uint32_t *rows, size_t count, const rt_route *route)
{
    return rt_route_in_strips(right, rows, count, route, NULL);
}
