#include "faults.h"
#include "reprosum/cuda/simt.cuh"

namespace
{

RS_NARROW_KERNEL misbehave(unsigned *array, const unsigned *host, fault kind)
{
    auto *const shared = simt::shared<unsigned>();
    shared[threadIdx.x] = threadIdx.x;
    const unsigned absent = kind == DIVERGENT_BARRIER ? 1 : kind == WARP_SKIPS_BARRIER ? 32 : 0;
    if (threadIdx.x < absent)
        return;
    if (kind != MISSING_BARRIER)
        __syncthreads();
    unsigned term = shared[(threadIdx.x + 1) % blockDim.x];
    if (kind == SHARED_OVERRUN)
        term += shared[blockDim.x];
    if (kind == LOCAL_OVERRUN) {
        const volatile unsigned own[] = {1, 2, 3, 4};
        term += own[blockDim.x];
    }
    if (kind == MISALIGNED_LOAD)
        term += *reinterpret_cast<const unsigned *>(reinterpret_cast<const char *>(array) + 2);
    if (kind == PARTIAL_MASK)
        term = __shfl_sync(1, term, 0);
    if (kind == HOST_POINTER)
        term += *host;
    if (kind == PARTIAL_SHUFFLE && threadIdx.x > 0)
        term = simt::from_lane(term, 0);
    if (kind == PLAIN_ADD_ACROSS_BLOCKS && threadIdx.x == 0)
        array[1] += term;
    atomicAdd(&array[kind == ARRAY_OVERRUN ? 2 : 0], term);
}

RS_KERNEL approximate(unsigned *array)
{
    *array = (unsigned)__expf((float)*array);
}

} // namespace

const char *run_faulty_kernel(unsigned *total, fault kind)
{
    constexpr unsigned threads = 64, host = 0;
    unsigned *array = nullptr;
    cudaMalloc(&array, 2 * sizeof *array);
    cudaMemsetAsync(array, 0, 2 * sizeof *array, nullptr);
    const simt::shape shape = {3, kind == OVERSIZED_BLOCK ? 1024 : threads,
                               threads * sizeof(unsigned), nullptr};
    cudaError_t error = kind == UNKNOWN_INSTRUCTION
                            ? simt::enqueue(approximate, shape, array)
                            : simt::enqueue(misbehave, shape, array, &host, kind);
    if (kind == HOST_READS_DEVICE)
        *total = *static_cast<volatile unsigned *>(array);
    if (error == cudaSuccess)
        error = simt::fetch(total, array, sizeof *total, nullptr);
    cudaFree(array);
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
