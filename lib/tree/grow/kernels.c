#include "tree/grow/cpu/cpu.h"

rt_grow_kernels rt_grow_kernels_for(const rt_context *context)
{
    rt_grow_kernels kernels = {
        .draw_rows = rt_cpu_draw_rows,
        .prepare_list = rt_cpu_prepare_list,
        .list_rows = rt_cpu_list_rows,
        .partition = rt_cpu_partition,
        .add_leaves = rt_cpu_add_leaves,
        .route_rows = rt_route_rows_portable,
    };
#if RT_X86
    if (context->execution.isa == RT_ISA_AVX2)
        kernels.route_rows = rt_route_rows_avx2;
    if (context->execution.isa == RT_ISA_AVX512)
        kernels.route_rows = rt_route_rows_avx512;
#endif
    if (rt_on_gpu(context))
        rt_grow_use_cuda(&kernels);
    return kernels;
}
