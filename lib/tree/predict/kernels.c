#include "tree/predict/cpu/cpu.h"

rt_predict_kernels rt_predict_kernels_for(const rt_context *context)
{
    rt_predict_kernels kernels = {
        .keep_features = rt_cpu_keep_features,
        .add_rounds = rt_cpu_add_rounds,
        .add_to_rows = rt_on_gpu(context) ? NULL : rt_cpu_add_to_rows,
        .find_leaves = rt_cpu_find_leaves,
        .add_contributions = rt_cpu_add_contributions,
        .descend_top = rt_descend_top_portable,
    };
#if RT_X86
    if (context->execution.isa == RT_ISA_AVX2)
        kernels.descend_top = rt_descend_top_avx2;
    if (context->execution.isa == RT_ISA_AVX512)
        kernels.descend_top = rt_descend_top_avx512;
#endif
    if (rt_on_gpu(context))
        rt_predict_use_cuda(&kernels);
    return kernels;
}
