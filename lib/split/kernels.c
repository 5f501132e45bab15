/* The split kernels for a context's instruction set and device. */
#include "split/cpu/cpu.h"

rt_split_kernels rt_split_kernels_for(const rt_context *context)
{
    rt_split_kernels kernels = {.prepare = rt_cpu_prepare_splitter,
                                .evaluate = rt_cpu_evaluate,
                                .evaluate_segments = rt_cpu_evaluate_segments,
                                .bound_gains = rt_bound_gains_portable};
#if RT_X86
    if (context->execution.isa == RT_ISA_AVX2)
        kernels.bound_gains = rt_bound_gains_avx2;
    if (context->execution.isa == RT_ISA_AVX512)
        kernels.bound_gains = rt_bound_gains_avx512;
#endif
    if (rt_on_gpu(context))
        rt_split_use_cuda(&kernels);
    return kernels;
}
