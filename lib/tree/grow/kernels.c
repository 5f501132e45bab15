#include "tree/grow/cpu/cpu.h"

rt_tree_kernels rt_host_tree_kernels(const rt_context *context)
{
    rt_tree_kernels kernels = {
        .keep_labels = rt_cpu_keep_labels,
        .keep_features = rt_cpu_keep_features,
        .differentiate = rt_cpu_differentiate,
        .draw_rows = rt_cpu_draw_rows,
        .prepare_list = rt_cpu_prepare_list,
        .list_rows = rt_cpu_list_rows,
        .partition = rt_cpu_partition,
        .add_leaves = rt_cpu_add_leaves,
        .add_rounds = rt_cpu_add_rounds,
        .find_leaves = rt_cpu_find_leaves,
        .add_contributions = rt_cpu_add_contributions,
        .route_rows = rt_route_rows_portable,
        .descend_top = rt_descend_top_portable,
    };
#if RT_X86
    if (context->execution.isa == RT_ISA_AVX2) {
        kernels.route_rows = rt_route_rows_avx2;
        kernels.descend_top = rt_descend_top_avx2;
    }
    if (context->execution.isa == RT_ISA_AVX512) {
        kernels.route_rows = rt_route_rows_avx512;
        kernels.descend_top = rt_descend_top_avx512;
    }
#else
    (void)context;
#endif
    return kernels;
}

rt_tree_kernels rt_tree_kernels_for(const rt_context *context)
{
    rt_tree_kernels kernels = rt_host_tree_kernels(context);
    if (rt_on_gpu(context))
        rt_tree_use_cuda(&kernels);
    return kernels;
}
