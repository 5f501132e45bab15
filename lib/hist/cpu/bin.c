#include "hist/bin_rule.h"
#include "hist/cpu/cpu.h"
#include "hist/entries.h"

#include <math.h>

enum { BLOCK_ROWS = 256, SEARCHES = 8, ITEM_SEGMENTS = 64 };

typedef struct bin_job {
    rt_matrix *matrix;
    const rt_table *table;
} bin_job;

/* Counts the thresholds below each value. The binary searches run side by side, without
 * branches, to hide the latency of their loads. */
static void search_bins(uint32_t *bins, const double *values, size_t count,
                        const rt_segment *segment)
{
    size_t half = 1;
    while (half < segment->bins)
        half *= 2;
    half /= 2;
    for (size_t i = 0; i < count; i += SEARCHES) {
        size_t below[SEARCHES] = {0};
        for (size_t step = half; step > 0; step /= 2) {
            const double *pivots = segment->thresholds + step - 1;
#pragma GCC unroll 8
            for (size_t k = 0; k < SEARCHES; k++)
                below[k] += step & -(size_t)(values[i + k] > pivots[below[k]]);
        }
        for (size_t k = 0; k < SEARCHES; k++)
            bins[i + k] = (uint32_t)(isnan(values[i + k]) ? segment->bins : below[k]);
    }
}

static void bin_dense_rows(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_matrix matrix = *job->matrix;
    const rt_range block = rt_block_of(matrix.rows, BLOCK_ROWS, item);
    double values[BLOCK_ROWS] = {0};
    uint32_t bins[BLOCK_ROWS];

    for (size_t d = 0; d < matrix.dense_count; d++) {
        const rt_segment *segment = &matrix.cuts->segments[matrix.panel_order[d]];
        const rt_bin_column column = matrix.columns[matrix.panel_order[d]];
        rt_column_read(values, rt_table_feature(job->table, segment->feature), block.first,
                       block.count);
        if (segment->categorical)
            for (size_t i = 0; i < block.count; i++)
                bins[i] = (uint32_t)(isnan(values[i]) ? (double)segment->bins : values[i]);
        else
            search_bins(bins, values, block.count, segment);

        for (size_t i = 0, row = block.first; i < block.count; i++, row++) {
            rt_set_bin(column.bins, column.log_width, row, bins[i]);
            if (rt_has_lane(&column))
                matrix.by_row[row * matrix.row_bytes + column.lane] = (uint8_t)bins[i];
        }
    }
}

static void bin_entries(rt_bin_column *column, const rt_segment *segment, const rt_column *source)
{
    double values[BLOCK_ROWS] = {0};
    uint32_t bins[BLOCK_ROWS];
    search_bins(bins, values, 1, segment);
    column->zero_bin = bins[0];

    size_t kept = 0;
    for (size_t b = 0; b < rt_ceil_div(source->entries, BLOCK_ROWS); b++) {
        const rt_range block = rt_block_of(source->entries, BLOCK_ROWS, b);
        rt_entries_read(values, source, block);
        search_bins(bins, values, block.count, segment);
        for (size_t i = 0; i < block.count; i++) {
            rt_set_bin(column->bins, column->log_width, kept, bins[i]);
            column->entry_rows[kept] = source->entry_rows[block.first + i];
            kept += bins[i] != column->zero_bin;
        }
    }
    column->count = kept;
}

static size_t sparse_count(const rt_matrix *matrix)
{
    return matrix->cuts->segment_count - matrix->dense_count;
}

static void bin_sparse_columns(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_matrix *matrix = job->matrix;
    const size_t *sparse = matrix->panel_order + matrix->dense_count;
    const rt_range block = rt_block_of(sparse_count(matrix), ITEM_SEGMENTS, item);
    for (size_t i = block.first; i < block.first + block.count; i++) {
        const rt_segment *segment = &matrix->cuts->segments[sparse[i]];
        bin_entries(&matrix->columns[sparse[i]], segment,
                    rt_table_feature(job->table, segment->feature));
    }
}

/* A counting sort of a sparse panel's entries by row. Each row is filled from its end. */
static void transpose_panel(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_matrix *matrix = job;
    const rt_panel panel = matrix->panels[item];
    if (!panel.sparse)
        return;
    for (size_t i = 0; i < panel.count; i++) {
        const rt_bin_column column = matrix->columns[panel.segments[i]];
        for (size_t e = 0; e < column.count; e++)
            panel.row_starts[column.entry_rows[e]]++;
    }
    for (size_t row = 1; row <= matrix->rows; row++)
        panel.row_starts[row] += panel.row_starts[row - 1];
    for (size_t i = panel.count; i-- > 0;) {
        const rt_bin_column column = matrix->columns[panel.segments[i]];
        const size_t first_cell = rt_cells_in_panel(matrix, &panel, panel.segments[i]).first;
        for (size_t e = 0; e < column.count; e++)
            panel.entry_cells[--panel.row_starts[column.entry_rows[e]]] =
                (uint32_t)first_cell + rt_bin_at(column.bins, column.log_width, e);
    }
}

void rt_cpu_bin(rt_matrix *matrix, const rt_context *context, const rt_table *table)
{
    bin_job job = {matrix, table};
    rt_parallel_for(context, rt_ceil_div(matrix->rows, BLOCK_ROWS), bin_dense_rows, &job);
    rt_parallel_for(context, rt_ceil_div(sparse_count(matrix), ITEM_SEGMENTS), bin_sparse_columns,
                    &job);
    rt_parallel_for(context, matrix->panel_count, transpose_panel, matrix);
}
