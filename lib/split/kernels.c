/* The split kernels for a context's instruction set and device. */
#include "split/cpu/cpu.h"

rt_split_kernels rt_split_kernels_for(const rt_context *context)
{
    rt_split_kernels kernels = {.prepare = rt_cpu_prepare_splitter,
                                .evaluate = rt_cpu_evaluate,
                                .evaluate_segments = rt_cpu_evaluate_segments};
#if RT_X86
    if (context->execution.isa == RT_ISA_AVX512)
        kernels.list_exact = rt_list_exact_avx512;
#endif
    if (rt_on_gpu(context))
        rt_split_use_cuda(&kernels);
    return kernels;
}
