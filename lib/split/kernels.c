#include "split/cpu/cpu.h"

rt_split_kernels rt_split_kernels_for(const rt_context *context)
{
    /* Equal tiles balance the threads whatever the bin counts, so `auto` takes them. */
    const bool per_segment = context->execution.evaluator == RT_EVALUATOR_PER_SEGMENT;
    return (rt_split_kernels){
        .order_levels = rt_cpu_order_levels,
        .evaluate = per_segment ? rt_cpu_evaluate_per_segment : rt_cpu_evaluate_device_wide,
    };
}
