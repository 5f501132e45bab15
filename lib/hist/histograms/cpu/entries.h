/* Adding a panel's entries. The rows that have none in a segment are in the bin of 0, which is
 * therefore the total of all the rows less the segment's other cells. */
#ifndef RT_HIST_HISTOGRAMS_CPU_ENTRIES_H
#define RT_HIST_HISTOGRAMS_CPU_ENTRIES_H

#include "hist/histograms/cpu/item.h"
#include "hist/histograms/cpu/lanes.h"

enum {
    RT_ROWS_AHEAD = 8, /* whose entries are prefetched; their starts are, as many before that */
    RT_QUEUED_ENTRIES = 512
};

/* Entries wait here, so that adding them is one long loop. A loop for each row would end at random,
 * and keep the processor from reaching for the cells of the next. */
typedef struct rt_entry_queue {
    uint32_t cells[RT_QUEUED_ENTRIES + RT_ENTRIES_AT_ONCE];
    uint32_t rows[RT_QUEUED_ENTRIES + RT_ENTRIES_AT_ONCE];
} rt_entry_queue;

RT_INLINE void rt_add_queued(rt_sum_type type, bool marks, rt_thread_space own,
                             const rt_pair *pairs, const rt_entry_queue *queue, size_t count)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const uint32_t cell = queue->cells[i];
        rt_add_to_cell(type, &own.cells[cell], rt_lanes_of(&pairs[queue->rows[i]]));
        if (marks)
            own.touched[cell / 64] |= UINT64_C(1) << cell % 64;
    }
}

/* Into the thread's cells, which it flags as touched if `marks`. Returns the total of the rows. */
RT_INLINE rt_pair rt_add_entries(rt_sum_type type, bool marks, const rt_build *b)
{
    const rt_pair *pairs = b->batch->gradients->pairs.host;
    const uint32_t *rows = b->batch->rows, *entry_cells = b->item.panel->entry_cells;
    const size_t *starts = b->item.panel->row_starts;
    const size_t end = b->item.rows.first + b->item.rows.count;
    rt_entry_queue queue;
    rt_lanes total = {0};
    size_t queued = 0;
    for (size_t i = b->item.rows.first; i < end; i++) {
        if (rows && i + 2 * RT_ROWS_AHEAD < end) {
            __builtin_prefetch(&starts[rows[i + 2 * RT_ROWS_AHEAD]]);
            __builtin_prefetch(&entry_cells[starts[rows[i + RT_ROWS_AHEAD]]]);
            __builtin_prefetch(&pairs[rows[i + RT_ROWS_AHEAD]]);
        }
        const size_t row = rows ? rows[i] : i, row_end = starts[row + 1];
        total = rt_lanes_add(type, total, rt_lanes_of(&pairs[row]));
        size_t e = starts[row];
        do {
            memcpy(queue.cells + queued, entry_cells + e, RT_ENTRIES_AT_ONCE * sizeof *entry_cells);
            for (size_t k = 0; k < RT_ENTRIES_AT_ONCE; k++)
                queue.rows[queued + k] = (uint32_t)row;
            queued += rt_min(row_end - e, RT_ENTRIES_AT_ONCE);
            if (queued >= RT_QUEUED_ENTRIES) {
                rt_add_queued(type, marks, b->own, pairs, &queue, queued);
                queued = 0;
            }
        } while ((e += RT_ENTRIES_AT_ONCE) < row_end);
    }
    rt_add_queued(type, marks, b->own, pairs, &queue, queued);
    return rt_pair_of(total);
}

#endif
