/* Launches, and what the threads of a warp or a block do together.
 *
 * Kernels here and in the layers above keep to a few habits, which let the test emulator check
 * them. Grids and blocks have one dimension, and a block is whole warps. All of a
 * warp's lanes reach each shuffle, and all of a block's threads each barrier. Shared memory is
 * dynamic. Blocks never wait for each other: they meet in atomics, or in the next launch. */
#ifndef RS_CUDA_SIMT_CUH
#define RS_CUDA_SIMT_CUH

#include "reprosum/cuda/geometry.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <cuda_runtime.h>

/* The bound keeps every kernel's registers few enough for the largest block. */
#define RS_KERNEL __global__ void __launch_bounds__(RS_MOST_BLOCK_THREADS)
/* For one that the assembler would otherwise make spill, in order to fit two such blocks. */
#define RS_ROOMY_KERNEL __global__ void __launch_bounds__(RS_MOST_BLOCK_THREADS, 1)
/* For a kernel that needs more of them, and so takes blocks of at most the usual size. */
#define RS_NARROW_KERNEL __global__ void __launch_bounds__(RS_USUAL_BLOCK_THREADS)
#define RS_DEVICE __device__ __forceinline__

extern __shared__ uint64_t rs_shared_words[];

namespace simt
{

using word = unsigned long long; /* CUDA's spelling of 64 bits */

/* ---- On the host ---- */

struct shape {
    size_t blocks;
    unsigned threads;
    size_t shared_bytes;
    cudaStream_t stream;
};

template <class... Parameters, class... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), shape s, const Arguments &...arguments)
{
    if (s.blocks == 0)
        return cudaSuccess;
    if (s.blocks > INT_MAX)
        return cudaErrorInvalidConfiguration;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)s.blocks);
    config.blockDim = dim3(s.threads);
    config.dynamicSmemBytes = s.shared_bytes;
    config.stream = s.stream;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

/* Copies to the host, and waits. */
inline cudaError_t fetch(void *host, const void *device, size_t bytes, cudaStream_t stream)
{
    const cudaError_t error = cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream);
    return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
}

/* How many blocks of a kernel the device runs at once; at least one for each processor. */
template <class Kernel> size_t resident_blocks(Kernel kernel, shape s, int processors)
{
    int each = 0; /* a failure here will be that of the launch too */
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, (int)s.threads, s.shared_bytes);
    return (size_t)processors * (size_t)(each > 1 ? each : 1);
}

/* ---- Where a thread is ---- */

RS_DEVICE unsigned lane()
{
    return threadIdx.x % RS_WARP;
}

RS_DEVICE unsigned warp()
{
    return threadIdx.x / RS_WARP;
}

RS_DEVICE size_t grid_thread()
{
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

RS_DEVICE size_t grid_threads()
{
    return (size_t)gridDim.x * blockDim.x;
}

RS_DEVICE size_t grid_warp()
{
    return grid_thread() / RS_WARP;
}

template <class T> RS_DEVICE T *shared()
{
    static_assert(alignof(T) <= alignof(uint64_t));
    return reinterpret_cast<T *>(rs_shared_words);
}

/* From device memory and in one instruction, so the address must be a multiple of the size. */
template <class T> RS_DEVICE T load(const T *value)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(value));
#endif
    return *static_cast<const T *>(__builtin_assume_aligned(value, sizeof(T)));
}

/* The last index below `count` whose key is at most `value`. Keys ascend from one that is. */
template <class Key> RS_DEVICE size_t last_at_most(size_t value, size_t count, Key key_of)
{
    size_t low = 0;
    while (count > 1) {
        const size_t half = count / 2;
        low += key_of(low + half) <= value ? half : 0;
        count -= half;
    }
    return low;
}

/* ---- Atomics ---- */

/* In device memory. A pointer that a kernel has loaded could lead anywhere, and be slower for it.
 */
RS_DEVICE void add_atomically(int64_t *total, int64_t term)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(total));
#endif
    atomicAdd(reinterpret_cast<word *>(total), (word)term);
}

/* In shared memory a 64-bit add is a loop of compare-and-swap, and two 32-bit adds are not. Whoever
 * wraps the low half adds the carry, so the halves are right once all have finished. This adds the
 * low half, and returns what the high one is owed. */
RS_DEVICE uint32_t add_low_half(uint32_t *low, int64_t term)
{
    const uint64_t before = atomicAdd(low, (uint32_t)term);
    return (uint32_t)(((uint64_t)term + before) >> 32);
}

RS_DEVICE int64_t join_halves(uint32_t low, uint32_t high)
{
    return (int64_t)((uint64_t)high << 32 | low);
}

/* ---- Warps ---- */

constexpr unsigned all_lanes = 0xFFFFFFFF;

/* The value that another lane holds. */
template <class T> RS_DEVICE T from_lane(T value, unsigned source)
{
    if constexpr (sizeof(T) == sizeof(unsigned)) {
        return __shfl_sync(all_lanes, value, (int)source);
    } else {
        constexpr size_t bytes = sizeof(T);
        static_assert(bytes % sizeof(word) == 0);
        word words[bytes / sizeof(word)];
        memcpy(words, &value, sizeof value);
#pragma unroll
        for (word &w : words)
            w = __shfl_sync(all_lanes, w, (int)source);
        memcpy(&value, words, sizeof value);
        return value;
    }
}

/* A bit for each lane that says yes. */
RS_DEVICE unsigned ballot(bool yes)
{
    return __ballot_sync(all_lanes, yes ? 1 : 0);
}

RS_DEVICE unsigned count_of(unsigned lanes)
{
    return (unsigned)__popc(lanes);
}

/* last_at_most, for one value and by all lanes, which wait for a fifth as many keys in turn. */
template <class Key> RS_DEVICE size_t warp_last_at_most(size_t value, size_t count, Key key_of)
{
    size_t low = 0;
    while (count > 1) {
        const size_t step = (count + RS_WARP - 1) / RS_WARP, own = lane() * step;
        const size_t passed =
            (count_of(ballot(own < count && key_of(low + own) <= value)) - 1) * step;
        low += passed;
        count = count - passed < step ? count - passed : step;
    }
    return low;
}

/* Every lane gets the result, so `combine` must commute. */
template <class T, class Combine> RS_DEVICE T warp_reduce(T value, Combine combine)
{
#pragma unroll
    for (unsigned distance = RS_WARP / 2; distance > 0; distance /= 2)
        value = combine(value, from_lane(value, lane() ^ distance));
    return value;
}

template <class T> RS_DEVICE T warp_sum(T value)
{
    return warp_reduce(value, [](T a, T b) { return a + b; });
}

template <class T> RS_DEVICE T warp_max(T value)
{
    return warp_reduce(value, [](T a, T b) { return a > b ? a : b; });
}

/* Inclusive. `combine` takes the earlier value first. */
template <class T, class Combine> RS_DEVICE T warp_scan(T value, Combine combine)
{
#pragma unroll
    for (unsigned distance = 1; distance < RS_WARP; distance *= 2) {
        const T earlier = from_lane(value, (lane() - distance) % RS_WARP);
        if (lane() >= distance)
            value = combine(earlier, value);
    }
    return value;
}

/* ---- Blocks ---- */

/* Shared memory for one block_scan or block_reduce. A barrier must come before it is used again. */
template <class T> struct per_warp {
    T of[RS_MOST_BLOCK_THREADS / RS_WARP];
};

template <class T> struct scanned {
    T before, all; /* the threads before this one, and the whole block */
};

/* A value of all zeros must change nothing that it is combined with. */
template <class T, class Combine>
RS_DEVICE scanned<T> block_scan(per_warp<T> *totals, T value, Combine combine)
{
    const T through = warp_scan(value, combine);
    const T in_warp = from_lane(through, (lane() - 1) % RS_WARP);
    if (lane() == RS_WARP - 1)
        totals->of[warp()] = through;
    __syncthreads();
    scanned<T> result = {};
    for (unsigned w = 0; w < blockDim.x / RS_WARP; w++) {
        if (w == warp())
            result.before = lane() > 0 ? combine(result.all, in_warp) : result.all;
        result.all = combine(result.all, totals->of[w]);
    }
    return result;
}

template <class T, class Combine>
RS_DEVICE T block_reduce(per_warp<T> *totals, T value, Combine combine)
{
    value = warp_reduce(value, combine);
    if (lane() == 0)
        totals->of[warp()] = value;
    __syncthreads();
    value = totals->of[0];
    for (unsigned w = 1; w < blockDim.x / RS_WARP; w++)
        value = combine(value, totals->of[w]);
    return value;
}

/* A stretch of a segmented scan: the value of its last segment so far, and whether that begins in
 * the stretch. */
template <class T> struct open_segment {
    T value;
    bool has_head;
};

/* Makes a scan restart at each head. */
template <class Combine> struct by_segment {
    Combine combine;

    template <class T>
    RS_DEVICE open_segment<T> operator()(open_segment<T> earlier, open_segment<T> later) const
    {
        if (later.has_head)
            return later;
        return {combine(earlier.value, later.value), earlier.has_head};
    }
};

} // namespace simt

#endif
