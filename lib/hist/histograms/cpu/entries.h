/* Adding a panel's entries. The rows that have none in a segment are in the bin of 0, which is
 * therefore the total of all the rows less the segment's other cells. */
#ifndef RT_HIST_HISTOGRAMS_CPU_ENTRIES_H
#define RT_HIST_HISTOGRAMS_CPU_ENTRIES_H

#include "hist/histograms/cpu/item.h"
#include "hist/histograms/cpu/lanes.h"

/* Into the thread's cells, which it flags as touched if `marks`. Returns the total of the rows. */
RT_INLINE rt_pair rt_add_entries(rt_sum_type type, bool marks, const rt_build *b)
{
    enum { AHEAD = 8 }; /* rows, whose entries are prefetched; their starts are, as many before */
    const rt_pair *pairs = b->batch->gradients->pairs.host;
    const uint32_t *rows = b->batch->rows, *entry_cells = b->item.panel->entry_cells;
    const size_t *starts = b->item.panel->row_starts;
    const size_t end = b->item.rows.first + b->item.rows.count;
    const rt_thread_space own = b->own;
    rt_lanes total = {0};
    for (size_t i = b->item.rows.first; i < end; i++) {
        if (rows && i + 2 * AHEAD < end) {
            __builtin_prefetch(&starts[rows[i + 2 * AHEAD]]);
            __builtin_prefetch(&entry_cells[starts[rows[i + AHEAD]]]);
            __builtin_prefetch(&pairs[rows[i + AHEAD]]);
        }
        const size_t row = rows ? rows[i] : i, row_end = starts[row + 1];
        const rt_lanes term = rt_lanes_of(&pairs[row]);
        for (size_t e = starts[row]; e < row_end; e++) {
            const uint32_t cell = entry_cells[e];
            rt_add_to_cell(type, &own.cells[cell], term);
            if (marks)
                own.touched[cell / 64] |= UINT64_C(1) << cell % 64;
        }
        total = rt_lanes_add(type, total, term);
    }
    return rt_pair_of(total);
}

#endif
