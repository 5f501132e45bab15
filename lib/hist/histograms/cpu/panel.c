/* Histograms of a panel that is not packed. */
#include "hist/histograms/cpu/entries.h"

enum { STRIPES = 32 }; /* which as many threads can deliver at once */

RT_INLINE rt_pair sum_cells(rt_sum_type type, const rt_pair *cells, size_t count)
{
    rt_lanes sum = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        sum = rt_lanes_add(type, sum, rt_lanes_of(&cells[i]));
    return rt_pair_of(sum);
}

/* Each part starts at another stripe, so that parts which end together do not queue. */
RT_INLINE void build_as(rt_sum_type type, const rt_build *b)
{
    const rt_panel *panel = b->item.panel;
    const rt_pair total = rt_add_entries(type, false, b);
    const size_t stripes = rt_min(panel->count, STRIPES);
    for (size_t turn = 0; turn < stripes; turn++) {
        const size_t stripe = (b->item.part + turn) % stripes;
        const rt_range own = rt_part_of(panel->count, stripes, stripe);
        const rt_delivery d = rt_begin_delivery(b, stripe);
        for (size_t i = own.first; i < own.first + own.count; i++) {
            rt_pair *cells = b->own.cells + panel->first_cells[i];
            const size_t count = b->histograms->matrix->cuts->segments[panel->segments[i]].bins + 1;
            b->own.cells[panel->zero_cells[i]] =
                rt_pair_subtract(type, total, sum_cells(type, cells, count));
            rt_deliver(&d, panel->segments[i], cells);
        }
        rt_end_delivery(&d);
    }
}

void rt_build_panel(const rt_build *b)
{
    RT_WITH_SUM_TYPE(b->histograms->sums, build_as, b);
}
