/* From the choices of an rt_execution to a context, with its threads, device and collective. */
#include "reprosum/cuda/geometry.h"
#include "runtime/collective/collective.h"
#include "runtime/device/device.h"
#include "runtime/device/isa.h"
#include "runtime/loops.h"

#include <stdlib.h>

_Static_assert(sizeof(rt_execution) == offsetof(rt_execution, timeout_seconds) + sizeof(size_t),
               "no padding at the end, where a new member would not change `size`");

static rt_status check(const rt_execution *execution)
{
    if (execution->threads < 0 || execution->threads > RT_MAX_THREADS)
        return RT_FAIL(RT_ERROR_ARGUMENT, "threads must be from 1 to %d, not %d", RT_MAX_THREADS,
                       execution->threads);
    if ((unsigned)execution->isa >= RT_ISA_COUNT || (unsigned)execution->device > RT_DEVICE_CUDA ||
        (unsigned)execution->schedule > RT_SCHEDULE_OPENMP ||
        (unsigned)execution->evaluator > RT_EVALUATOR_PER_SEGMENT)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown ISA, device, schedule or evaluator");
    if (!rt_isa_available(execution->isa))
        return RT_FAIL(RT_ERROR_UNAVAILABLE, "this processor has no %s; its best ISA is %s",
                       rt_isa_name(execution->isa), rt_isa_name(rt_isa_best()));
    if (!rs_suits_a_block(execution->block_threads))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "block-threads must be a multiple of %d, up to %d, not %d", RS_WARP,
                       RS_MOST_BLOCK_THREADS, execution->block_threads);
    return RT_OK;
}

static void fill_defaults(rt_execution *execution)
{
    if (!execution->threads)
        execution->threads = rt_default_threads(rt_machine()->cores);
    if (execution->isa == RT_ISA_AUTO)
        execution->isa = rt_isa_best();
    if (!execution->block_threads)
        execution->block_threads = RS_USUAL_BLOCK_THREADS;
    if (!execution->collective)
        execution->collective = &rt_single_process;
}

/* A GPU pays for each batch of nodes, and has the memory for all nodes of a depth. */
static size_t usual_histogram_bytes(const rt_gpu *gpu)
{
    return rt_min(rt_max(gpu->memory_bytes / 32, (size_t)64 << 20), (size_t)1 << 30);
}

rt_status rt_context_create(rt_context **context, const rt_execution *execution)
{
    rt_context made = {0};
    RT_TRY(rt_copy_sized(&made.execution, sizeof made.execution, execution, "rt_execution"));
    RT_TRY(check(&made.execution));
    fill_defaults(&made.execution);
    if (rt_on_gpu(&made) && rt_find_gpu(&made.gpu) != RT_OK)
        return RT_FAIL(RT_ERROR_UNAVAILABLE, "cannot use the cuda device: %s", rt_error_message());
    if (!made.execution.histogram_bytes)
        made.execution.histogram_bytes = usual_histogram_bytes(&made.gpu);
    RT_TRY(rt_copy_sized(&made.collective, sizeof made.collective, made.execution.collective,
                         "rt_collective"));
    const rt_collective *c = &made.collective;
    if (c->rank < 0 || c->rank >= c->ranks || !c->all_reduce || !c->reduce_scatter ||
        !c->all_gather || !c->exchange || !c->abort)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the collective lacks an operation or a valid rank");

    struct {
        rt_context context;
        rt_traffic traffic;
        bool cancelled;
    } *kept = calloc(1, sizeof *kept);
    if (!kept)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    made.execution.collective = &kept->context.collective;
    made.traffic = &kept->traffic;
    made.cancelled = &kept->cancelled;
    kept->context = made;
    *context = &kept->context;
    return RT_OK;
}

void rt_context_free(rt_context *context)
{
    free(context);
}
