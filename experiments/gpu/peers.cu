#include "peers.h"
#include "runtime/device/cuda/launch.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/__execution/determinism.h>
#include <cuda/__execution/require.h>

namespace
{

/* Scratch memory is kept from call to call, as ours is. */
template <class Call> rt_status with_scratch(Call call)
{
    static void *scratch;
    static size_t scratch_bytes;
    size_t bytes = 0;
    RT_TRY(rt::checked(call(nullptr, bytes)));
    if (bytes > scratch_bytes) {
        cudaFree(scratch);
        RT_TRY(rt::checked(cudaMalloc(&scratch, scratch_bytes = bytes)));
    }
    return rt::checked(call(scratch, bytes));
}

template <class Sum> rt_status summed(double *result, Sum sum)
{
    static double *total;
    if (!total)
        RT_TRY(rt::checked(cudaMalloc(&total, sizeof *total)));
    RT_TRY(sum(total));
    return rt::checked(simt::fetch(result, total, sizeof *total, nullptr));
}

struct add_pairs {
    __device__ rt_pair operator()(rt_pair a, rt_pair b) const
    {
        return {a.gradient + b.gradient, a.hessian + b.hessian};
    }
};

} // namespace

rt_status cub_sum(double *result, const double *x, size_t count)
{
    return summed(result, [=](double *total) {
        return with_scratch([=](void *scratch, size_t &bytes) {
            return cub::DeviceReduce::Sum(scratch, bytes, x, total, (int)count);
        });
    });
}

/* It takes its scratch from the device's pool, which is told to keep it between calls. */
rt_status cub_reproducible_sum(double *result, const double *x, size_t count)
{
    static cudaMemPool_t pool;
    if (!pool) {
        uint64_t kept_bytes = UINT64_MAX;
        RT_TRY(rt::checked(cudaDeviceGetDefaultMemPool(&pool, 0)));
        RT_TRY(rt::checked(
            cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes)));
    }
    const auto promise = cuda::execution::require(cuda::execution::determinism::gpu_to_gpu);
    return summed(result, [=](double *total) {
        return rt::checked(cub::DeviceReduce::Sum(x, total, (int)count, promise));
    });
}

rt_status cub_scan(double *sums, const double *x, size_t count)
{
    RT_TRY(with_scratch([=](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, x, sums, (int)count);
    }));
    return rt::checked(cudaStreamSynchronize(nullptr));
}

rt_status cub_scan_by_key(rt_pair *sums, const rt_pair *cells, const uint32_t *keys, size_t count)
{
    RT_TRY(with_scratch([=](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveScanByKey(scratch, bytes, keys, cells, sums, add_pairs{},
                                                   (int)count);
    }));
    return rt::checked(cudaStreamSynchronize(nullptr));
}
