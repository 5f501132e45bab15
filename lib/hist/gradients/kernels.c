#include "hist/gradients/kernels.h"

rt_rounding_kernels rt_rounding_kernels_for(const rt_context *context)
{
    rt_rounding_kernels kernels = {
        .prepare_rounding = rt_cpu_prepare_rounding,
        .bound = rt_cpu_bound,
        .largest = rt_cpu_largest,
        .round = rt_cpu_round,
    };
    if (rt_on_gpu(context))
        rt_rounding_use_cuda(&kernels);
    return kernels;
}
