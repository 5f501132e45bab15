/* A leaf's rows are scattered over the table. Taking the table a block at a time, and from each
 * leaf the rows in that block, keeps the margins in one thread's cache. */
#include "tree/grow/cpu/cpu.h"

enum { LEAST_ROWS = 8192 }; /* that repay a search in every leaf */

typedef struct leaf_job {
    double *margins;
    const rt_row_list *list;
    const rt_leaf_rows *leaves;
    size_t count, blocks;
} leaf_job;

static size_t rows_below(const uint32_t *rows, size_t count, size_t limit)
{
    size_t low = 0;
    while (count > 0) {
        const size_t half = count / 2;
        const bool below = rows[low + half] < limit;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}

static void add_to_block(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const leaf_job *job = job_;
    const rt_range block = rt_part_of(job->list->count, job->blocks, item);
    for (size_t l = 0; l < job->count; l++) {
        const rt_leaf_rows leaf = job->leaves[l];
        const uint32_t *rows = job->list->rows.host + leaf.stretch.first;
        for (size_t i = rows_below(rows, leaf.stretch.count, block.first);
             i < leaf.stretch.count && rows[i] < block.first + block.count; i++)
            job->margins[rows[i]] += leaf.value;
    }
}

rt_status rt_cpu_add_leaves(double *margins, const rt_context *context, const rt_row_list *list,
                            const rt_leaf_rows *leaves, size_t count)
{
    const size_t fitting = rt_ceil_div(list->count, rt_tile_cache_bytes() / 4 / sizeof *margins);
    const size_t blocks = rt_max(fitting, rt_min(rt_threads(context), list->count / LEAST_ROWS));
    rt_parallel_for(context, blocks, add_to_block,
                    &(leaf_job){margins, list, leaves, count, blocks});
    return RT_OK;
}
