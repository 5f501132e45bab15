/* The sparse columns' entries, row by row. */
#include "hist/bins/bin_rule.h"
#include "hist/bins/steps.h"
#include "runtime/threads/parallel.h"

enum {
    PANEL_CELLS = 1 << 16, /* each thread has a copy of them, which should stay in its cache */
    PANEL_ROW_ENTRIES = 8, /* a panel needs about as many in a row to pay for visiting it */
    /* Packing pays where a histogram is large, and most nodes leave most of it empty. */
    PACKED_FROM_CELLS = 1 << 13,
    PACKED_CELL_ENTRIES = 256
};

/* A counting sort of a panel's entries by row. Each row is filled from its end. */
static void fill_panel(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_matrix *matrix = job;
    const rt_panel panel = matrix->panels[item];
    for (size_t i = 0; i < panel.count; i++) {
        const rt_bin_column column = matrix->columns[panel.segments[i]];
        const rt_segment *segment = &matrix->cuts->segments[panel.segments[i]];
        panel.first_cells[i] = (uint32_t)(segment->first_cell - panel.cells.first);
        panel.missing_cells[i] = panel.first_cells[i] + (uint32_t)segment->bins;
        panel.zero_cells[i] = panel.first_cells[i] + column.zero_bin;
        for (size_t e = 0; e < column.count; e++)
            panel.row_starts[column.entry_rows[e]]++;
    }
    for (size_t row = 1; row <= matrix->rows; row++)
        panel.row_starts[row] += panel.row_starts[row - 1];
    for (size_t i = panel.count; i-- > 0;) {
        const rt_bin_column column = matrix->columns[panel.segments[i]];
        for (size_t e = 0; e < column.count; e++)
            panel.entry_cells[--panel.row_starts[column.entry_rows[e]]] =
                panel.first_cells[i] + rt_bin_at(column.bins, column.log_width, e);
    }
}

typedef struct census {
    size_t segments, cells, entries;
} census;

static bool is_listed(const rt_bin_column *column, size_t least_entries)
{
    return column->sparse && column->count >= least_entries;
}

static census take_census(const rt_matrix *m, size_t least_entries)
{
    census all = {0};
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        if (is_listed(&m->columns[s], least_entries)) {
            all.segments++;
            all.cells += m->cuts->segments[s].bins + 1;
            all.entries += m->columns[s].count;
        }
    }
    return all;
}

/* Threads cannot divide the rows of a packed panel, so they need one each. */
static size_t count_panels(const rt_matrix *m, census all, size_t threads)
{
    const size_t row_entries = all.entries / rt_max(m->rows, 1);
    const size_t cached =
        rt_min(rt_ceil_div(all.cells, PANEL_CELLS), row_entries / PANEL_ROW_ENTRIES);
    const size_t least = m->packed ? rt_max(rt_min(threads, row_entries), 1) : 1;
    return rt_ceil_div(rt_max(cached, 1), least) * least;
}

/* Each panel gets about an equal share of the entries. */
static rt_status divide_columns(rt_matrix *m, rt_arena *arena, size_t least_entries, size_t threads)
{
    const census all = take_census(m, least_entries);
    const size_t share = all.entries / count_panels(m, all, threads) + 1;
    size_t *listed = RT_NEW(arena, size_t, all.segments);
    RT_TRY(rt_arena_status(arena));
    rt_panel *panel = NULL;
    for (size_t s = 0, entries = 0; s < m->cuts->segment_count; s++) {
        if (!is_listed(&m->columns[s], least_entries))
            continue;
        const rt_segment *segment = &m->cuts->segments[s];
        const size_t end = segment->first_cell + segment->bins + 1;
        if (!panel || entries >= share * m->panel_count ||
            end - panel->cells.first > UINT32_MAX / 2) {
            RT_TRY(RT_RESERVE(arena, m->panels, m->panel_count + 1));
            panel = &m->panels[m->panel_count++];
            *panel = (rt_panel){.segments = listed, .cells.first = segment->first_cell};
        }
        *listed++ = s;
        panel->count++;
        panel->cells.count = end - panel->cells.first;
        panel->entries += m->columns[s].count;
        entries += m->columns[s].count;
    }
    return RT_OK;
}

rt_status rt_make_panels(rt_matrix *m, rt_arena *arena, const rt_context *context,
                         rt_packing packing)
{
    const census all = take_census(m, 0);
    m->packed = packing.allowed && all.cells >= PACKED_FROM_CELLS &&
                all.entries / all.cells < PACKED_CELL_ENTRIES;
    RT_TRY(divide_columns(m, arena, m->packed ? packing.least_entries : 0, rt_threads(context)));
    for (size_t p = 0; p < m->panel_count; p++) {
        rt_panel *panel = &m->panels[p];
        panel->first_cells = RT_NEW(arena, uint32_t, panel->count);
        panel->zero_cells = RT_NEW(arena, uint32_t, panel->count);
        panel->missing_cells = RT_NEW(arena, uint32_t, panel->count);
        panel->row_starts = RT_NEW(arena, size_t, m->rows + 1);
        panel->entry_cells = RT_NEW(arena, uint32_t, panel->entries + RT_ENTRIES_AT_ONCE);
    }
    RT_TRY(rt_arena_status(arena));
    rt_parallel_for(context, m->panel_count, fill_panel, m);
    return RT_OK;
}
