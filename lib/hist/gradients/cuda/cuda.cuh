/* Atomics on sums of each type. */
#ifndef RT_HIST_GRADIENTS_CUDA_CUDA_CUH
#define RT_HIST_GRADIENTS_CUDA_CUDA_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "hist/gradients/kernels.h"
#include "hist/gradients/pair_rule.h"
}

/* A kernel's instance for a sum type that is known only at run time. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot have them */
#define RT_KERNEL_FOR(type, kernel)                                                                \
    ((type) == RT_SUMS_EXACT     ? kernel<RT_SUMS_EXACT>                                           \
     : (type) == RT_SUMS_FLOAT64 ? kernel<RT_SUMS_FLOAT64>                                         \
                                 : kernel<RT_SUMS_FLOAT32>)
/* NOLINTEND(bugprone-macro-parentheses) */

namespace rt
{

/* A float is the low half of its word. Its atomic in global memory flushes subnormals, which no
 * pre-rounded sum is. */
template <rt_sum_type type> RS_DEVICE void add_atomically(int64_t *sum, int64_t term)
{
    if constexpr (type == RT_SUMS_EXACT)
        simt::add_atomically(sum, term);
    else if constexpr (type == RT_SUMS_FLOAT64)
        atomicAdd(reinterpret_cast<double *>(sum), rt_sum_value(type, term));
    else
        atomicAdd(reinterpret_cast<float *>(sum), (float)rt_sum_value(type, term));
}

template <rt_sum_type type> RS_DEVICE void add_atomically(rt_pair *sum, rt_pair term)
{
    add_atomically<type>(&sum->gradient, term.gradient);
    add_atomically<type>(&sum->hessian, term.hessian);
}

template <rt_sum_type type> struct pair_adder {
    RS_DEVICE rt_pair operator()(rt_pair a, rt_pair b) const
    {
        return rt_pair_add(type, a, b);
    }
};

} // namespace rt

#endif
