/* From a table's values to their bins. */
#include "hist/bins/bin_rule.h"
#include "hist/bins/matrix.h"
#include "hist/sorting/entries.h"
#include "hist/sorting/search.h"
#include "runtime/device/isa.h"

#include <math.h>

enum { BLOCK_ROWS = RT_SEARCH_VALUES, ITEM_SEGMENTS = 64, MOST_SPARSE_BUCKETS = 2048 };

typedef struct bin_job {
    rt_matrix *matrix;
    const rt_table *table;
    /* For each dense segment, in the order of the panels. */
    rt_search *searches;
    size_t *first_buckets; /* among `tables`, and the end of the last */
    uint16_t *tables;
} bin_job;

static const rt_segment *dense_segment(const rt_matrix *matrix, size_t d)
{
    return &matrix->cuts->segments[matrix->panel_order[d]];
}

static void prepare_search(void *job_, size_t d, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_segment *segment = dense_segment(job->matrix, d);
    job->searches[d] =
        rt_search_of(segment->thresholds, segment->bins - 1, job->tables + job->first_buckets[d],
                     job->first_buckets[d + 1] - job->first_buckets[d]);
}

static rt_status prepare_searches(bin_job *job, rt_arena *arena, const rt_context *context)
{
    const rt_matrix *matrix = job->matrix;
    job->searches = RT_NEW(arena, rt_search, matrix->dense_count);
    job->first_buckets = RT_NEW(arena, size_t, matrix->dense_count + 1);
    RT_TRY(rt_arena_status(arena));
    size_t buckets = 0;
    for (size_t d = 0; d < matrix->dense_count; d++) {
        const rt_segment *segment = dense_segment(matrix, d);
        buckets += segment->categorical ? 0 : rt_search_buckets(segment->bins - 1, matrix->rows);
        job->first_buckets[d + 1] = buckets;
    }
    job->tables = RT_NEW(arena, uint16_t, buckets);
    RT_TRY(rt_arena_status(arena));
    rt_parallel_for_cost(context, matrix->dense_count, buckets, prepare_search, job);
    return RT_OK;
}

RT_INLINE void find_bins(uint32_t *bins, const bin_job *job, size_t d, rt_range block)
{
    const rt_segment *segment = dense_segment(job->matrix, d);
    double values[BLOCK_ROWS];
    rt_column_read(values, rt_table_feature(job->table, segment->feature), block.first,
                   block.count);
    if (segment->categorical)
        for (size_t i = 0; i < block.count; i++)
            bins[i] = (uint32_t)(isnan(values[i]) ? (double)segment->bins : values[i]);
    else
        rt_count_below(bins, &job->searches[d], values, block.count, (uint32_t)segment->bins);
}

/* Interleaves the lanes of a slice, and gives each row its own. */
RT_INLINE void write_slice(const rt_matrix *matrix, size_t slice, rt_range block,
                           uint8_t lanes[RT_SLICE_LANES][BLOCK_ROWS])
{
    uint8_t rows[BLOCK_ROWS][RT_SLICE_LANES];
    for (size_t i = 0; i < block.count; i++)
        for (size_t lane = 0; lane < RT_SLICE_LANES; lane++)
            rows[i][lane] = lanes[lane][i];
    const size_t row_bytes = matrix->row_bytes;
    uint8_t *first = matrix->by_row + block.first * row_bytes + slice * RT_SLICE_LANES;
    for (size_t i = 0; i < block.count; i++)
        memcpy(first + i * row_bytes, rows[i], RT_SLICE_LANES);
}

RT_INLINE void bin_dense_rows(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_matrix *matrix = job->matrix;
    const rt_range block = rt_block_of(matrix->rows, BLOCK_ROWS, item);
    uint8_t lanes[RT_SLICE_LANES][BLOCK_ROWS];
    size_t filled = 0;

    for (size_t d = 0; d < matrix->dense_count; d++) {
        const rt_bin_column column = matrix->columns[matrix->panel_order[d]];
        uint32_t bins[BLOCK_ROWS];
        find_bins(bins, job, d, block);
        if (!rt_has_lane(&column)) {
            for (size_t i = 0; i < block.count; i++)
                rt_set_bin(column.bins, column.log_width, block.first + i, bins[i]);
            continue;
        }
        uint8_t *lane = lanes[filled++ % RT_SLICE_LANES];
        for (size_t i = 0; i < block.count; i++)
            lane[i] = (uint8_t)bins[i];
        memcpy((uint8_t *)column.bins + block.first, lane, block.count);
        if (filled % RT_SLICE_LANES == 0)
            write_slice(matrix, filled / RT_SLICE_LANES - 1, block, lanes);
    }
    if (filled % RT_SLICE_LANES) {
        memset(lanes[filled % RT_SLICE_LANES], 0, (matrix->row_bytes - filled) * BLOCK_ROWS);
        write_slice(matrix, filled / RT_SLICE_LANES, block, lanes);
    }
}
RT_TASK_PER_ISA(bin_dense_rows);

static void bin_entries(rt_bin_column *column, const rt_segment *segment, const rt_column *source)
{
    uint16_t table[MOST_SPARSE_BUCKETS];
    uint32_t bins[BLOCK_ROWS];
    const size_t buckets = rt_search_buckets(segment->bins - 1, source->entries);
    const rt_search search = rt_search_of(segment->thresholds, segment->bins - 1, table,
                                          rt_min(buckets, MOST_SPARSE_BUCKETS));
    rt_count_below(&column->zero_bin, &search, &(double){0}, 1, 0);

    size_t kept = 0;
    for (size_t b = 0; b < rt_ceil_div(source->entries, BLOCK_ROWS); b++) {
        const rt_range block = rt_block_of(source->entries, BLOCK_ROWS, b);
        double values[BLOCK_ROWS];
        rt_entries_read(values, source, block);
        rt_count_below(bins, &search, values, block.count, (uint32_t)segment->bins);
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

rt_status rt_bin_table(rt_matrix *matrix, const rt_context *context, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    bin_job job = {.matrix = matrix, .table = table};
    RT_TRY(prepare_searches(&job, &scratch, context));
    rt_parallel_for(context, rt_ceil_div(matrix->rows, BLOCK_ROWS),
                    bin_dense_rows_for[context->execution.isa], &job);
    rt_parallel_for(context, rt_ceil_div(sparse_count(matrix), ITEM_SEGMENTS), bin_sparse_columns,
                    &job);
    rt_parallel_for(context, matrix->panel_count, transpose_panel, matrix);
    return RT_OK;
}
