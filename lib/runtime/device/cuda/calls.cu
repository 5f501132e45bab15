/* The CUDA runtime behind runtime/device/device.h. */
#include "reprosum/cuda/gpu.cuh"
#include "runtime/device/cuda/copies.cuh"

#include <cstdio>

namespace rt
{

rt_status checked(cudaError_t error)
{
    const rs_status status = rs::checked(error);
    if (status == RS_OK)
        return RT_OK;
    return RT_FAIL(status == RS_ERROR_MEMORY ? RT_ERROR_MEMORY : RT_ERROR_DEVICE, "%s",
                   rs_cuda_error_text());
}

namespace
{

rt_status current(int *ordinal)
{
    if (rs::check_device(ordinal) != RS_OK)
        return RT_FAIL(RT_ERROR_UNAVAILABLE, "%s", rs_cuda_error_text());
    return RT_OK;
}

rt_status describe(rt_gpu *gpu)
{
    int device = 0;
    RT_TRY(current(&device));
    cudaDeviceProp properties = {};
    RT_TRY(checked(cudaGetDeviceProperties(&properties, device)));
    RT_TRY(checked(cudaDriverGetVersion(&gpu->driver)));
    gpu->ordinal = device;
    gpu->size = sizeof *gpu;
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->capability = 10 * properties.major + properties.minor;
    gpu->processors = properties.multiProcessorCount;
    gpu->memory_bytes = properties.totalGlobalMem;
    gpu->shared_bytes = properties.sharedMemPerBlockOptin;
    return RT_OK;
}

rt_status count(int *gpus)
{
    return checked(cudaGetDeviceCount(gpus));
}

rt_status locate(int *ordinal, const void *memory)
{
    cudaPointerAttributes attributes = {};
    RT_TRY(checked(cudaPointerGetAttributes(&attributes, memory)));
    if (attributes.type == cudaMemoryTypeUnregistered)
        return RT_FAIL(RT_ERROR_ARGUMENT, "an array is said to be on a GPU, but no GPU holds it");
    *ordinal = attributes.device;
    return RT_OK;
}

rt_status select(int ordinal)
{
    return checked(cudaSetDevice(ordinal));
}

rt_status measure_free(size_t *bytes)
{
    size_t all_bytes = 0;
    return checked(cudaMemGetInfo(bytes, &all_bytes));
}

/* Even an empty array has an address. */
rt_status allocate(void **memory, size_t bytes)
{
    const rt_status status = checked(cudaMalloc(memory, rt_max(bytes, 1)));
    size_t free_bytes = 0, all_bytes = 0;
    if (status != RT_ERROR_MEMORY || cudaMemGetInfo(&free_bytes, &all_bytes) != cudaSuccess)
        return status;
    return RT_FAIL(RT_ERROR_MEMORY,
                   "the GPU is out of memory: a buffer of %zu MiB was refused, with %zu of its %zu "
                   "MiB free; free some, give it less at a time, or use the cpu device",
                   rt_ceil_div(bytes, size_t{1} << 20), free_bytes >> 20, all_bytes >> 20);
}

void release(void *memory)
{
    cudaFree(memory);
}

rt_status finish_all_streams()
{
    return checked(cudaDeviceSynchronize());
}

} // namespace
} // namespace rt

const rt_device_calls rt_cuda_calls = {
    rt::describe,     rt::count,    rt::current,           rt::locate, rt::select,
    rt::measure_free, rt::allocate, rt::release,           rt::send,   rt::fetch,
    rt::pack,         rt::finish,   rt::finish_all_streams};
