/* The partition's fast path, against the rule that it restates. */
#include "support/support.h"
#include "tree/grow/cpu/route.h"

enum { BYTE_BINS = UINT8_MAX + 1 };

Test(routes, on_bytes_follow_the_rule_for_every_bin_and_split)
{
    uint8_t bins[BYTE_BINS];
    uint32_t rows[BYTE_BINS];
    for (uint32_t bin = 0; bin < BYTE_BINS; bin++) {
        bins[bin] = (uint8_t)bin;
        rows[bin] = bin;
    }
    size_t wrong = 0;
    rt_route route = {.bins = bins};
    for (route.missing_bin = 1; route.missing_bin <= BYTE_BINS; route.missing_bin++) {
        for (uint32_t choice = 0; choice < 2 * route.missing_bin; choice++) {
            route.last_left = choice / 2;
            route.missing_left = choice % 2;
            int8_t flags[RT_STRIP_ROWS];
            rt_flag_plain_strip(flags, rows, BYTE_BINS, &route);
            for (uint32_t bin = 0; bin < BYTE_BINS; bin++)
                wrong += flags[bin] != -rt_bin_goes_left(&route, bin);
        }
    }
    cr_assert_eq(wrong, 0);
}
