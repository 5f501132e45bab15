#include "hist/kernels.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "table/storage.h"

static bool is_wide(const rt_segment *segment)
{
    return segment->bins + segment->has_missing > UINT8_MAX + 1;
}

/* An odd number of cache lines, so that one row of successive columns falls in different sets. */
static size_t column_bytes(const rt_segment *segment, size_t rows)
{
    return (rt_ceil_div(rows * (is_wide(segment) ? 2 : 1), RT_CACHE_LINE) | 1) * RT_CACHE_LINE;
}

rt_status rt_matrix_create(rt_matrix **matrix, const rt_context *context, const rt_table *table,
                           const rt_cuts *cuts)
{
    RT_STANDARD_STATE();
    size_t lanes = 0, bytes = 0;
    for (size_t s = 0; s < cuts->segment_count; s++) {
        const rt_segment *segment = &cuts->segments[s];
        const rt_column *column = rt_table_feature(table, segment->feature);
        if (!column || column->categorical != segment->categorical ||
            (column->categorical && column->level_count != segment->bins))
            return RT_FAIL(RT_ERROR_ARGUMENT, "the cuts are those of another table");
        lanes += !is_wide(segment);
        bytes += column_bytes(segment, table->rows);
    }

    RT_SCOPED rt_arena arena = {0};
    const size_t row_bytes = rt_ceil_div(lanes, RT_SLICE_LANES) * RT_SLICE_LANES;
    rt_matrix *made = RT_NEW(&arena, rt_matrix, 1);
    rt_bin_column *columns = RT_NEW(&arena, rt_bin_column, cuts->segment_count);
    uint8_t *by_column = RT_NEW(&arena, uint8_t, bytes);
    uint8_t *by_row = RT_NEW(&arena, uint8_t, table->rows * row_bytes);
    RT_TRY(rt_arena_status(&arena));

    for (size_t s = 0, lane = 0; s < cuts->segment_count; s++) {
        columns[s] = (rt_bin_column){by_column, is_wide(&cuts->segments[s]), lane};
        by_column += column_bytes(&cuts->segments[s], table->rows);
        lane += !columns[s].wide;
    }
    *made = (rt_matrix){.arena = rt_arena_take(&arena),
                        .cuts = cuts,
                        .rows = table->rows,
                        .columns = columns,
                        .by_row = by_row,
                        .row_bytes = row_bytes};
    rt_hist_kernels_for(context).bin(made, context, table);
    *matrix = made;
    return RT_OK;
}

void rt_matrix_free(rt_matrix *matrix)
{
    if (matrix)
        rt_arena_release(&matrix->arena);
}
