/* Drawing the rows of a round. */
#include "tree/grow/cpu/cpu.h"

enum { ITEM_ROWS = 8192 };

typedef struct draw_job {
    uint8_t *dropped;
    const rt_identity *identities;
    size_t rows;
    rt_row_draw draw;
} draw_job;

RT_INLINE void draw_block(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const draw_job job = *(const draw_job *)job_;
    const rt_range block = rt_block_of(job.rows, ITEM_ROWS, item);
    for (size_t row = block.first; row < block.first + block.count; row++)
        job.dropped[row] = !rt_row_is_drawn(job.draw, job.identities[row]);
}
RT_TASK_PER_ISA(draw_block);

rt_status rt_cpu_draw_rows(uint8_t *dropped, const rt_context *context,
                           const rt_identity *identities, size_t rows, rt_row_draw draw)
{
    rt_parallel_for(context, rt_ceil_div(rows, ITEM_ROWS), draw_block_for[context->execution.isa],
                    &(draw_job){dropped, identities, rows, draw});
    return RT_OK;
}
