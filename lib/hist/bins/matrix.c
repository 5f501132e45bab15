/* The layout of the binned matrix. It shows in no result, so each rank chooses its own. */
#include "hist/bins/steps.h"
#include "hist/cuts/kernels.h"
#include "runtime/host_state.h"
#include "table/gpu/features.h"

/* The buffers that the sparse columns divide among them. */
typedef struct store {
    uint8_t *bins;
    uint32_t *entry_rows;
    size_t bin_bytes, entries;
} store;

static size_t bytes_of_entries(const rt_bin_column *column, size_t entries)
{
    return rt_ceil_div(entries << column->log_width, sizeof(uint32_t)) * sizeof(uint32_t);
}

/* An odd number of cache lines, so that one row of successive bundles falls in different sets. */
static size_t bytes_of_codes(const rt_bundle *bundle, size_t rows)
{
    return (rt_ceil_div(rows << bundle->log_width, RT_CACHE_LINE) | 1) * RT_CACHE_LINE;
}

static bool stays_sparse(const rt_column *source, size_t rows)
{
    return source->sparse && source->entries * RT_DENSE_FROM_ONE_IN < rows;
}

rt_status rt_send_for_binning(const rt_table **table, rt_arena *arena, const rt_context *context)
{
    RT_STANDARD_STATE();
    const rt_table *t = *table;
    if (!rt_on_gpu(context) || !t->rows)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    bool *dense = RT_NEW(&scratch, bool, t->feature_count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t f = 0; f < t->feature_count; f++)
        dense[f] = !stays_sparse(&t->features[f], t->rows);
    size_t spare = 0;
    RT_TRY(rt_spare_device_bytes(&spare, context));
    const size_t least_sorter = t->rows * (RT_SORTED_CELL_BYTES + RT_SORTED_WEIGHT_BYTES);
    if (rt_bytes_to_send(t, dense) + least_sorter > spare)
        return RT_OK;
    return rt_send_features(table, arena, context, dense);
}

static rt_status describe_columns(store *buffers, rt_matrix *m, rt_arena *arena,
                                  const rt_table *table)
{
    const rt_cuts *cuts = m->cuts;
    m->columns = RT_NEW(arena, rt_bin_column, cuts->segment_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t s = 0; s < cuts->segment_count; s++) {
        const rt_segment *segment = &cuts->segments[s];
        const rt_column *source = rt_table_feature(table, segment->feature);
        if (!source || source->categorical != segment->categorical ||
            (source->categorical && source->level_count != segment->bins))
            return RT_FAIL(RT_ERROR_ARGUMENT, "the cuts are those of another table");
        const bool sparse = stays_sparse(source, m->rows);
        const size_t last_bin = rt_used_bins(segment) - 1;
        m->columns[s] =
            (rt_bin_column){.count = sparse ? source->entries : m->rows,
                            .log_width = (last_bin > UINT8_MAX) + (last_bin > UINT16_MAX),
                            .sparse = sparse};
        buffers->entries += sparse ? source->entries : 0;
        buffers->bin_bytes += sparse ? bytes_of_entries(&m->columns[s], source->entries) : 0;
    }
    buffers->bins = RT_NEW(arena, uint8_t, buffers->bin_bytes);
    buffers->entry_rows = RT_NEW(arena, uint32_t, buffers->entries);
    return rt_arena_status(arena);
}

/* A sparse column has room for all of its source's entries, though binning may drop some. */
static void point_entries(rt_matrix *m, store buffers, const rt_table *table)
{
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        rt_bin_column *column = &m->columns[s];
        if (!column->sparse)
            continue;
        const size_t room = table->features[m->cuts->segments[s].feature].entries;
        column->bins = buffers.bins;
        column->entry_rows = buffers.entry_rows;
        buffers.bins += bytes_of_entries(column, room);
        buffers.entry_rows += room;
    }
}

static void point_bundles(rt_matrix *m, uint8_t *codes)
{
    for (rt_bundle *bundle = m->bundles; bundle < m->bundles + m->bundle_count; bundle++) {
        bundle->codes = codes;
        codes += bytes_of_codes(bundle, m->rows);
    }
}

/* From here on, a bundle's members are dense. */
static void point_members(rt_matrix *m)
{
    for (const rt_bundle *bundle = m->bundles; bundle < m->bundles + m->bundle_count; bundle++) {
        for (const rt_digit *d = bundle->digits; d < bundle->digits + bundle->digit_count; d++) {
            for (size_t i = 0; i < d->count; i++) {
                rt_bin_column *column = &m->columns[d->segments[i]];
                column->bins = bundle->codes;
                column->count = m->rows;
                column->sparse = false;
                column->entry_rows = NULL;
            }
        }
    }
}

static rt_status bin_on_host(uint8_t **codes, size_t code_bytes, rt_matrix *m, rt_arena *arena,
                             const rt_context *context, const rt_table *table)
{
    *codes = RT_NEW(arena, uint8_t, code_bytes);
    m->by_row = RT_NEW(arena, uint8_t, m->rows * m->row_bytes + RT_SLICE_LANES);
    RT_TRY(rt_arena_status(arena));
    point_bundles(m, *codes);
    RT_TRY(rt_bin_bundles(m, context, table));
    RT_TRY(rt_move_to_device(&m->by_row, arena, context, m->rows * m->row_bytes));
    return rt_move_to_device(codes, arena, context, code_bytes);
}

static rt_status bin_on_gpu(uint8_t **codes, size_t code_bytes, rt_matrix *m, rt_arena *arena,
                            const rt_context *context, const rt_table *table)
{
    RT_TRY(RT_NEW_ON_DEVICE(*codes, arena, context, code_bytes));
    RT_TRY(RT_NEW_ON_DEVICE(m->by_row, arena, context, m->rows * m->row_bytes));
    point_bundles(m, *codes);
    return rt_cuda_bin_bundles(m, context, table);
}

static rt_status make_bundles(rt_matrix *m, rt_arena *arena, const rt_context *context,
                              const rt_table *table)
{
    RT_TRY(rt_plan_bundles(m, arena, !rt_on_gpu(context)));
    m->row_bytes = rt_ceil_div(m->lanes, RT_SLICE_LANES) * RT_SLICE_LANES;
    uint8_t *codes = NULL;
    size_t code_bytes = 0;
    for (size_t b = 0; b < m->bundle_count; b++)
        code_bytes += bytes_of_codes(&m->bundles[b], m->rows);
    RT_TRY(
        (table->on_gpu ? bin_on_gpu : bin_on_host)(&codes, code_bytes, m, arena, context, table));
    point_bundles(m, codes);
    point_members(m);
    return RT_OK;
}

static rt_status move_entries_to_device(rt_matrix *m, store *buffers, rt_arena *arena,
                                        const rt_context *context, const rt_table *table)
{
    RT_TRY(rt_move_to_device(&buffers->bins, arena, context, buffers->bin_bytes));
    RT_TRY(rt_move_to_device(&buffers->entry_rows, arena, context,
                             buffers->entries * sizeof(uint32_t)));
    for (size_t p = 0; p < m->panel_count; p++) {
        rt_panel *panel = &m->panels[p];
        RT_TRY(
            rt_move_to_device(&panel->row_starts, arena, context, (m->rows + 1) * sizeof(size_t)));
        RT_TRY(rt_move_to_device(&panel->entry_cells, arena, context,
                                 panel->entries * sizeof(uint32_t)));
    }
    point_entries(m, *buffers, table);
    return RT_OK;
}

rt_status rt_matrix_create_with(rt_matrix **matrix, const rt_context *context,
                                const rt_table *table, const rt_cuts *cuts, rt_packing packing)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena arena = {0};
    rt_matrix *made = RT_NEW(&arena, rt_matrix, 1);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_matrix){.device = context->execution.device, .cuts = cuts, .rows = table->rows};
    store buffers = {0};
    RT_TRY(describe_columns(&buffers, made, &arena, table));
    point_entries(made, buffers, table);
    rt_bin_entries(made, context, table);
    RT_TRY(make_bundles(made, &arena, context, table));
    RT_TRY(rt_make_panels(made, &arena, context, packing));
    if (rt_on_gpu(context))
        RT_TRY(move_entries_to_device(made, &buffers, &arena, context, table));
    made->arena = rt_arena_take(&arena);
    *matrix = made;
    return RT_OK;
}

rt_status rt_matrix_create(rt_matrix **matrix, const rt_context *context, const rt_table *table,
                           const rt_cuts *cuts)
{
    return rt_matrix_create_with(matrix, context, table, cuts, (rt_packing){0});
}

void rt_matrix_free(rt_matrix *matrix)
{
    if (matrix)
        rt_arena_release(&matrix->arena);
}
