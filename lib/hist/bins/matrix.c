/* The layout of the binned matrix. It shows in no result, so each rank chooses its own. */
#include "hist/bins/matrix.h"
#include "runtime/host_state.h"
#include "table/columns/storage.h"

enum {
    DENSE_FROM_ONE_IN = 4, /* a column this full takes less time and memory as a dense one */
    PANEL_CELLS = 1 << 18, /* a thread may keep a copy of them */
    PANEL_ROW_ENTRIES = 4  /* a sparse panel needs about as many in a row to pay for visiting it */
};

static unsigned log_width_of(const rt_segment *segment)
{
    const size_t last_bin = segment->bins + segment->has_missing - 1;
    return (last_bin > UINT8_MAX) + (last_bin > UINT16_MAX);
}

/* An odd number of cache lines, so that one row of successive columns falls in different sets. */
static size_t column_bytes(const rt_bin_column *column, size_t count)
{
    const size_t bytes = count << column->log_width;
    return column->sparse ? rt_ceil_div(bytes, sizeof(uint32_t)) * sizeof(uint32_t)
                          : (rt_ceil_div(bytes, RT_CACHE_LINE) | 1) * RT_CACHE_LINE;
}

/* The buffers that the columns divide among them. */
typedef struct column_store {
    uint8_t *bins[2]; /* of the dense columns, and the sparse */
    size_t bytes[2];
    uint32_t *entry_rows;
    size_t entries;
} column_store;

static rt_status lay_out_columns(column_store *store, rt_matrix *m, rt_arena *arena,
                                 const rt_table *table)
{
    const rt_cuts *cuts = m->cuts;
    m->columns = RT_NEW(arena, rt_bin_column, cuts->segment_count);
    RT_TRY(rt_arena_status(arena));
    size_t lanes = 0;
    for (size_t s = 0; s < cuts->segment_count; s++) {
        const rt_segment *segment = &cuts->segments[s];
        const rt_column *source = rt_table_feature(table, segment->feature);
        if (!source || source->categorical != segment->categorical ||
            (source->categorical && source->level_count != segment->bins))
            return RT_FAIL(RT_ERROR_ARGUMENT, "the cuts are those of another table");
        const bool sparse = source->sparse && source->entries * DENSE_FROM_ONE_IN < m->rows;
        m->columns[s] = (rt_bin_column){.count = sparse ? source->entries : m->rows,
                                        .log_width = log_width_of(segment),
                                        .sparse = sparse,
                                        .lane = lanes};
        lanes += rt_has_lane(&m->columns[s]);
        m->dense_count += !sparse;
        store->entries += sparse ? source->entries : 0;
        store->bytes[sparse] += column_bytes(&m->columns[s], m->columns[s].count);
    }

    m->row_bytes = rt_ceil_div(lanes, RT_SLICE_LANES) * RT_SLICE_LANES;
    m->by_row = RT_NEW(arena, uint8_t, m->rows * m->row_bytes);
    for (size_t sparse = 0; sparse < 2; sparse++)
        store->bins[sparse] = RT_NEW(arena, uint8_t, store->bytes[sparse]);
    store->entry_rows = RT_NEW(arena, uint32_t, store->entries);
    return rt_arena_status(arena);
}

/* A sparse column has room for all of its source's entries, though binning may drop some. */
static void point_columns(rt_matrix *m, column_store store, const rt_table *table)
{
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        rt_bin_column *column = &m->columns[s];
        const size_t room =
            column->sparse ? table->features[m->cuts->segments[s].feature].entries : m->rows;
        column->bins = store.bins[column->sparse];
        store.bins[column->sparse] += column_bytes(column, room);
        if (column->sparse) {
            column->entry_rows = store.entry_rows;
            store.entry_rows += room;
        }
    }
}

/* Divides the dense or the sparse segments among new panels. Only a panel of one segment may pass
 * the limit on cells. */
static rt_status add_panels(rt_matrix *m, rt_arena *arena, bool sparse, size_t most_segments,
                            size_t most_cells)
{
    size_t *listed = m->panel_order + (sparse ? m->dense_count : 0);
    rt_panel *panel = NULL;
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        if (m->columns[s].sparse != sparse)
            continue;
        const rt_segment *segment = &m->cuts->segments[s];
        const size_t end = segment->first_cell + segment->bins + 1;
        if (!panel || panel->count == most_segments || end - panel->cells.first > most_cells) {
            RT_TRY(RT_RESERVE(arena, m->panels, m->panel_count + 1));
            panel = &m->panels[m->panel_count++];
            *panel = (rt_panel){
                .segments = listed, .cells.first = segment->first_cell, .sparse = sparse};
        }
        *listed++ = s;
        panel->count++;
        panel->cells.count = end - panel->cells.first;
        panel->updates += m->columns[s].count;
    }
    return RT_OK;
}

static rt_status lay_out_panels(rt_matrix *m, rt_arena *arena)
{
    m->panel_order = RT_NEW(arena, size_t, m->cuts->segment_count);
    RT_TRY(rt_arena_status(arena));
    size_t entries = 0;
    for (size_t s = 0; s < m->cuts->segment_count; s++)
        entries += m->columns[s].sparse ? m->columns[s].count : 0;
    const size_t affordable = rt_max(entries / rt_max(m->rows, 1) / PANEL_ROW_ENTRIES, 1);
    const size_t sparse_cells = rt_max(rt_ceil_div(m->cuts->cells, affordable), PANEL_CELLS);
    RT_TRY(add_panels(m, arena, false, RT_PANEL_SEGMENTS, PANEL_CELLS));
    RT_TRY(add_panels(m, arena, true, SIZE_MAX, rt_min(sparse_cells, UINT32_MAX)));

    for (size_t p = 0; p < m->panel_count; p++) {
        rt_panel *panel = &m->panels[p];
        if (panel->sparse) {
            panel->row_starts = RT_NEW(arena, size_t, m->rows + 1);
            panel->entry_cells = RT_NEW(arena, uint32_t, panel->updates);
        }
    }
    return rt_arena_status(arena);
}

static rt_status move_to_device(rt_matrix *m, column_store *store, rt_arena *arena,
                                const rt_context *context)
{
    RT_TRY(rt_move_to_device(&m->by_row, arena, context, m->rows * m->row_bytes));
    for (size_t sparse = 0; sparse < 2; sparse++)
        RT_TRY(rt_move_to_device(&store->bins[sparse], arena, context, store->bytes[sparse]));
    RT_TRY(
        rt_move_to_device(&store->entry_rows, arena, context, store->entries * sizeof(uint32_t)));
    for (size_t p = 0; p < m->panel_count; p++) {
        rt_panel *panel = &m->panels[p];
        if (!panel->sparse)
            continue;
        RT_TRY(
            rt_move_to_device(&panel->row_starts, arena, context, (m->rows + 1) * sizeof(size_t)));
        RT_TRY(rt_move_to_device(&panel->entry_cells, arena, context,
                                 panel->updates * sizeof(uint32_t)));
    }
    return RT_OK;
}

rt_status rt_matrix_create(rt_matrix **matrix, const rt_context *context, const rt_table *table,
                           const rt_cuts *cuts)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena arena = {0};
    rt_matrix *made = RT_NEW(&arena, rt_matrix, 1);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_matrix){.device = context->execution.device, .cuts = cuts, .rows = table->rows};
    column_store store = {0};
    RT_TRY(lay_out_columns(&store, made, &arena, table));
    RT_TRY(lay_out_panels(made, &arena));
    point_columns(made, store, table);
    RT_TRY(rt_bin_table(made, context, table));
    RT_TRY(move_to_device(made, &store, &arena, context));
    point_columns(made, store, table);
    made->arena = rt_arena_take(&arena);
    *matrix = made;
    return RT_OK;
}

void rt_matrix_free(rt_matrix *matrix)
{
    if (matrix)
        rt_arena_release(&matrix->arena);
}
