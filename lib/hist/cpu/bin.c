#include "hist/cpu/cpu.h"

#include <math.h>

enum { BLOCK_ROWS = 256, SEARCHES = 8 };

typedef struct bin_job {
    rt_matrix *matrix;
    const rt_table *table;
} bin_job;

/* Counts the thresholds below each value. The binary searches run side by side, without
 * branches, to hide the latency of their loads. */
static void search_bins(uint16_t *bins, const double *values, size_t count,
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
            bins[i + k] = (uint16_t)(isnan(values[i + k]) ? segment->bins : below[k]);
    }
}

static void bin_block(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const bin_job *job = job_;
    const rt_matrix matrix = *job->matrix;
    const rt_range block = rt_block_of(matrix.rows, BLOCK_ROWS, item);
    double values[BLOCK_ROWS] = {0};
    uint16_t bins[BLOCK_ROWS];

    for (size_t s = 0; s < matrix.cuts->segment_count; s++) {
        const rt_segment *segment = &matrix.cuts->segments[s];
        rt_column_read(values, rt_table_feature(job->table, segment->feature), block.first,
                       block.count);
        if (segment->categorical)
            for (size_t i = 0; i < block.count; i++)
                bins[i] = (uint16_t)(isnan(values[i]) ? (double)segment->bins : values[i]);
        else
            search_bins(bins, values, block.count, segment);

        const rt_bin_column column = matrix.columns[s];
        for (size_t i = 0, row = block.first; i < block.count; i++, row++) {
            if (column.wide) {
                ((uint16_t *)column.bins)[row] = bins[i];
            } else {
                ((uint8_t *)column.bins)[row] = (uint8_t)bins[i];
                matrix.by_row[row * matrix.row_bytes + column.lane] = (uint8_t)bins[i];
            }
        }
    }
}

void rt_cpu_bin(rt_matrix *matrix, const rt_context *context, const rt_table *table)
{
    rt_parallel_for(context, rt_ceil_div(matrix->rows, BLOCK_ROWS), bin_block,
                    &(bin_job){matrix, table});
}
