/* Histograms of a sparse panel. Only entries are added. The rows that have none in a segment are
 * in the bin of 0, which is therefore the total of all the rows less the segment's other cells. */
#include "hist/histograms/cpu/cpu.h"
#include "hist/histograms/cpu/lanes.h"

enum { AHEAD = 8 }; /* rows, whose entries are prefetched; their starts are, as many before that */

/* Returns the total of the rows. */
RT_INLINE rt_pair add_entries(rt_sum_type type, rt_pair *cells, const rt_panel *panel,
                              const rt_histogram_batch *batch, rt_range stretch)
{
    const rt_pair *pairs = batch->gradients->pairs.host;
    const uint32_t *rows = batch->rows, *entry_cells = panel->entry_cells;
    const size_t *starts = panel->row_starts, end = stretch.first + stretch.count;
    rt_lanes total = {0};
    for (size_t i = stretch.first; i < end; i++) {
        if (rows && i + 2 * AHEAD < end) {
            __builtin_prefetch(&starts[rows[i + 2 * AHEAD]]);
            __builtin_prefetch(&entry_cells[starts[rows[i + AHEAD]]]);
            __builtin_prefetch(&pairs[rows[i + AHEAD]]);
        }
        const size_t row = rows ? rows[i] : i, row_end = starts[row + 1];
        const rt_lanes term = rt_lanes_of(&pairs[row]);
        for (size_t e = starts[row]; e < row_end; e++)
            rt_add_to_cell(type, &cells[entry_cells[e]], term);
        total = rt_lanes_add(type, total, term);
    }
    return (rt_pair){total[0], total[1]};
}

RT_INLINE rt_pair sum_cells(rt_sum_type type, const rt_pair *cells, size_t count)
{
    rt_lanes sum = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        sum = rt_lanes_add(type, sum, rt_lanes_of(&cells[i]));
    return (rt_pair){sum[0], sum[1]};
}

RT_INLINE void add_as(rt_sum_type type, rt_pair *cells, const rt_matrix *matrix,
                      const rt_panel *panel, const rt_histogram_batch *batch, rt_range stretch)
{
    const rt_pair total = add_entries(type, cells, panel, batch, stretch);
    for (size_t i = 0; i < panel->count; i++) {
        const size_t s = panel->segments[i];
        const rt_range own = rt_cells_in_panel(matrix, panel, s);
        if (batch->mask && !batch->mask[s])
            memset(cells + own.first, 0, own.count * sizeof *cells);
        else
            cells[own.first + matrix->columns[s].zero_bin] =
                rt_pair_subtract(type, total, sum_cells(type, cells + own.first, own.count));
    }
}

void rt_cpu_add_sparse(rt_pair *cells, const rt_histograms *histograms, const rt_panel *panel,
                       const rt_histogram_batch *batch, rt_range stretch)
{
    RT_WITH_SUM_TYPE(histograms->sums, add_as, cells, histograms->matrix, panel, batch, stretch);
}
