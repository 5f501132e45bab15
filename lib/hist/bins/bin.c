/* From a table's values to their bins. */
#include "hist/bins/bin_rule.h"
#include "hist/bins/steps.h"
#include "hist/sorting/entries.h"
#include "hist/sorting/search.h"
#include "runtime/device/isa.h"

#include <math.h>

enum { BLOCK_ROWS = RT_SEARCH_VALUES, ITEM_SEGMENTS = 64, MOST_SPARSE_BUCKETS = 2048 };

typedef struct bin_job {
    rt_matrix *matrix;
    const rt_table *table;
    /* For each digit of the bundles, if it is a dense column. */
    rt_search *searches;
    size_t *first_buckets; /* among `tables`, and the end of the last */
    uint16_t *tables;
} bin_job;

/* ---- Bundles ---- */

/* The bundles' digits lie end to end. */
static const rt_digit *all_digits(const rt_matrix *matrix)
{
    return matrix->bundles[0].digits;
}

static const rt_segment *first_member(const rt_matrix *matrix, size_t d)
{
    return &matrix->cuts->segments[all_digits(matrix)[d].segments[0]];
}

static void prepare_search(void *job_, size_t d, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_segment *segment = first_member(job->matrix, d);
    job->searches[d] =
        rt_search_of(segment->thresholds, segment->bins - 1, job->tables + job->first_buckets[d],
                     job->first_buckets[d + 1] - job->first_buckets[d]);
}

static rt_status prepare_searches(bin_job *job, rt_arena *arena, const rt_context *context)
{
    const rt_matrix *matrix = job->matrix;
    size_t digits = 0, buckets = 0;
    for (size_t b = 0; b < matrix->bundle_count; b++)
        digits += matrix->bundles[b].digit_count;
    job->searches = RT_NEW(arena, rt_search, digits);
    job->first_buckets = RT_NEW(arena, size_t, digits + 1);
    RT_TRY(rt_arena_status(arena));
    for (size_t d = 0; d < digits; d++) {
        const rt_segment *segment = first_member(matrix, d);
        buckets += segment->categorical ? 0 : rt_search_buckets(segment->bins - 1, matrix->rows);
        job->first_buckets[d + 1] = buckets;
    }
    job->tables = RT_NEW(arena, uint16_t, buckets);
    RT_TRY(rt_arena_status(arena));
    rt_parallel_for_cost(context, digits, buckets, prepare_search, job);
    return RT_OK;
}

RT_INLINE void find_bins(uint32_t *bins, const bin_job *job, size_t d, rt_range block)
{
    const rt_segment *segment = first_member(job->matrix, d);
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

static void add_entries(uint8_t *lane, const rt_matrix *matrix, const rt_digit *digit,
                        rt_range block)
{
    for (size_t i = 0, first = 1; i < digit->count; i++) {
        const rt_bin_column column = matrix->columns[digit->segments[i]];
        const uint8_t *bins = column.bins;
        for (size_t e = rt_seek_entry(column.entry_rows, column.count, 0, block.first);
             e < column.count && column.entry_rows[e] < block.first + block.count; e++)
            lane[column.entry_rows[e] - block.first] +=
                (uint8_t)(digit->place * rt_digit_of_bin(bins[e], column.zero_bin, first));
        first += rt_used_bins(&matrix->cuts->segments[digit->segments[i]]) - 1;
    }
}

RT_INLINE void fill_lane(uint8_t *lane, const bin_job *job, const rt_bundle *bundle, rt_range block)
{
    const rt_matrix *matrix = job->matrix;
    memset(lane, 0, BLOCK_ROWS);
    for (const rt_digit *d = bundle->digits; d < bundle->digits + bundle->digit_count; d++) {
        if (matrix->columns[d->segments[0]].sparse) {
            add_entries(lane, matrix, d, block);
            continue;
        }
        uint32_t bins[BLOCK_ROWS];
        const uint8_t place = (uint8_t)d->place;
        find_bins(bins, job, (size_t)(d - all_digits(matrix)), block);
        for (size_t i = 0; i < block.count; i++)
            lane[i] += (uint8_t)(place * bins[i]);
    }
    memcpy((uint8_t *)bundle->codes + block.first, lane, block.count);
}

RT_INLINE void bin_rows(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_matrix *matrix = job->matrix;
    const rt_range block = rt_block_of(matrix->rows, BLOCK_ROWS, item);
    for (size_t slice = 0; slice < matrix->row_bytes / RT_SLICE_LANES; slice++) {
        const rt_range own = rt_block_of(matrix->lanes, RT_SLICE_LANES, slice);
        uint8_t lanes[RT_SLICE_LANES][BLOCK_ROWS];
        for (size_t lane = 0; lane < RT_SLICE_LANES; lane++)
            if (lane < own.count)
                fill_lane(lanes[lane], job, &matrix->bundles[own.first + lane], block);
            else
                memset(lanes[lane], 0, BLOCK_ROWS);
        write_slice(matrix, slice, block, lanes);
    }
    for (size_t b = matrix->lanes; b < matrix->bundle_count; b++) {
        const rt_bundle wide = matrix->bundles[b];
        uint32_t bins[BLOCK_ROWS];
        find_bins(bins, job, (size_t)(wide.digits - all_digits(matrix)), block);
        for (size_t i = 0; i < block.count; i++)
            rt_set_bin(wide.codes, wide.log_width, block.first + i, bins[i]);
    }
}
RT_TASK_PER_ISA(bin_rows);

rt_status rt_bin_bundles(rt_matrix *matrix, const rt_context *context, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    bin_job job = {.matrix = matrix, .table = table};
    RT_TRY(prepare_searches(&job, &scratch, context));
    rt_parallel_for(context, rt_ceil_div(matrix->rows, BLOCK_ROWS),
                    bin_rows_for[context->execution.isa], &job);
    return RT_OK;
}

/* ---- Sparse columns ---- */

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

static void bin_sparse_columns(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_cuts *cuts = job->matrix->cuts;
    const rt_range block = rt_block_of(cuts->segment_count, ITEM_SEGMENTS, item);
    for (size_t s = block.first; s < block.first + block.count; s++)
        if (job->matrix->columns[s].sparse)
            bin_entries(&job->matrix->columns[s], &cuts->segments[s],
                        rt_table_feature(job->table, cuts->segments[s].feature));
}

void rt_bin_entries(rt_matrix *matrix, const rt_context *context, const rt_table *table)
{
    rt_parallel_for(context, rt_ceil_div(matrix->cuts->segment_count, ITEM_SEGMENTS),
                    bin_sparse_columns, &(bin_job){.matrix = matrix, .table = table});
}
