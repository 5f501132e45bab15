/* Work on whole histograms. */
#include "hist/gradients/pair_rule.h"
#include "hist/histograms/cpu/cpu.h"

enum { ITEM_CELLS = 4096 };

typedef struct subtract_job {
    const rt_histograms *histograms;
    const rt_subtraction *subtractions;
    size_t blocks; /* of one histogram */
} subtract_job;

RT_INLINE void subtract_as(rt_sum_type type, rt_pair *parent, const rt_pair *child, size_t count)
{
    for (size_t i = 0; i < count; i++)
        parent[i] = rt_pair_subtract(type, parent[i], child[i]);
}

RT_INLINE void subtract_block(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const subtract_job *job = job_;
    const rt_histograms *h = job->histograms;
    const rt_subtraction slots = job->subtractions[item / job->blocks];
    rt_range block = rt_block_of(h->own_cells.count, ITEM_CELLS, item % job->blocks);
    block.first += h->own_cells.first;
    RT_WITH_SUM_TYPE(h->sums, subtract_as, rt_slot_cells(h, slots.parent) + block.first,
                     rt_slot_cells(h, slots.child) + block.first, block.count);
}
RT_TASK_PER_ISA(subtract_block);

rt_status rt_cpu_subtract(rt_histograms *h, const rt_subtraction *subtractions, size_t count)
{
    subtract_job job = {h, subtractions, rt_ceil_div(h->own_cells.count, ITEM_CELLS)};
    rt_parallel_for_cost(h->context, count * job.blocks,
                         rt_cost_of_cells(h, count * h->own_cells.count),
                         subtract_block_for[h->context->execution.isa], &job);
    return RT_OK;
}

typedef struct stage_job {
    const rt_histograms *histograms;
    bool back;
} stage_job;

static void stage_piece(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const stage_job *job = job_;
    const rt_piece piece = job->histograms->pieces.device[item];
    rt_pair *own = job->histograms->cells + piece.first_cell;
    rt_pair *staged = job->histograms->staging.device + piece.first_staged;
    memcpy(job->back ? own : staged, job->back ? staged : own, piece.count * sizeof *own);
}

rt_status rt_cpu_stage(rt_histograms *h, bool back)
{
    rt_parallel_for(h->context, h->piece_count, stage_piece, &(stage_job){h, back});
    return RT_OK;
}
