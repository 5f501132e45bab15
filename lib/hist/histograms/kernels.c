#include "hist/histograms/cpu/cpu.h"

rt_hist_kernels rt_hist_kernels_for(const rt_context *context)
{
    rt_hist_kernels kernels = {
        .prepare = rt_cpu_prepare,
        .build = rt_cpu_build,
        .subtract = rt_cpu_subtract,
        .stage = rt_cpu_stage,
        .takes_parents = true,
        .gather_slice = rt_gather_slice_portable,
    };
    const rt_isa isa = context->execution.isa;
#if RT_X86
    if (isa == RT_ISA_AVX2 || isa == RT_ISA_AVX512)
        kernels.gather_slice = rt_gather_slice_avx2;
#else
    (void)isa;
#endif
    if (rt_on_gpu(context))
        rt_hist_use_cuda(&kernels);
    return kernels;
}
