/* What nvcc gives device code, declared so that clang-tidy can read kernels as plain C++. */
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __launch_bounds__(...)

void __syncthreads();
unsigned __ballot_sync(unsigned members, int predicate);
template <class T> T __shfl_sync(unsigned members, T value, int source);
int __popc(unsigned bits);
int __ffs(int bits);
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift);
/* NOLINTEND(bugprone-reserved-identifier) */

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel), attribute, value);
}

unsigned umin(unsigned a, unsigned b);
template <class T, class Term> T atomicAdd(T *total, Term term);
template <class T, class Term> T atomicMax(T *total, Term term);
template <class T, class Term> T atomicOr(T *total, Term term);
