#include "reprosum/cuda/gpu.cuh"

#include <cstdio>
#include <cstdlib>

namespace rs
{
namespace
{

enum { LEAST_MAJOR_CAPABILITY = 8 };

thread_local char error_text[320];

const char *meaning_of(cudaError_t error)
{
    switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
        return "no NVIDIA driver is installed";
    case cudaErrorNoDevice:
        return "the NVIDIA driver shows no GPU; see nvidia-smi and CUDA_VISIBLE_DEVICES";
    case cudaErrorMemoryAllocation:
        return "the GPU is out of memory";
    case cudaErrorNoKernelImageForDevice:
        return "this build has no kernels for this GPU; see CMAKE_CUDA_ARCHITECTURES";
    default:
        return "the GPU failed";
    }
}

} // namespace

rs_status checked(cudaError_t error)
{
    if (error == cudaSuccess)
        return RS_OK;
    cudaGetLastError();
    snprintf(error_text, sizeof error_text, "%s (CUDA error %d: %s)", meaning_of(error), (int)error,
             cudaGetErrorString(error));
    return error == cudaErrorMemoryAllocation ? RS_ERROR_MEMORY : RS_ERROR_DEVICE;
}

rs_status check_device(int *device)
{
    int count = 0, major = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    int driver = 0;
    if (error == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess &&
        driver > 0) {
        snprintf(error_text, sizeof error_text,
                 "the NVIDIA driver runs CUDA up to %d.%d, and this build has CUDA %d; update the "
                 "driver, or build with an older toolkit",
                 driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
        return RS_ERROR_DEVICE;
    }
    RS_TRY(checked(error));
    RS_TRY(checked(cudaGetDevice(device)));
    RS_TRY(checked(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, *device)));
    if (major >= LEAST_MAJOR_CAPABILITY)
        return RS_OK;
    snprintf(error_text, sizeof error_text,
             "this GPU has compute capability %d.x, and the kernels need %d.0 or later", major,
             LEAST_MAJOR_CAPABILITY);
    return RS_ERROR_DEVICE;
}

/* A kernel that touched anything else would spoil the device for the rest of the process. */
rs_status check_reachable(const void *memory, size_t alignment)
{
    if (!memory || (uintptr_t)memory % alignment != 0)
        return RS_ERROR_ARGUMENT;
    cudaPointerAttributes attributes = {};
    RS_TRY(checked(cudaPointerGetAttributes(&attributes, memory)));
    return attributes.type != cudaMemoryTypeUnregistered && attributes.devicePointer
               ? RS_OK
               : RS_ERROR_ARGUMENT;
}

rs_status check_terms(const rs_cuda *gpu, rs_array x)
{
    RS_TRY(rs_check_array(x));
    if (rs_is_16_bits(x.type))
        return RS_ERROR_UNSUPPORTED;
    const size_t size = rs_size_of(x.type);
    if (!gpu || (x.count > 1 && x.stride % (ptrdiff_t)size != 0))
        return RS_ERROR_ARGUMENT;
    int device = 0;
    RS_TRY(checked(cudaGetDevice(&device)));
    if (device != gpu->device)
        return RS_ERROR_ARGUMENT;
    return x.count ? check_reachable(x.data, size) : RS_OK;
}

rs_status init_job(rs_job *job, const rs_cuda *gpu, rs_array x, const rs_options *options)
{
    RS_TRY(rs_job_init(job, &x, nullptr, options));
    if (job->options.method > RS_GRID_CLASSIC || /* the last that has kernels */
        rs_is_16_bits(job->precision))
        return RS_ERROR_UNSUPPORTED;
    return check_terms(gpu, x);
}

} // namespace rs

const char *rs_cuda_error_text(void)
{
    return rs::error_text;
}

rs_status rs_cuda_create(rs_cuda **gpu, const rs_cuda_options *options)
{
    rs_cuda_options o = {};
    if (options && !rs_copy_sized(&o, sizeof o, options, RS_SIZE_THROUGH(rs_cuda_options, blocks)))
        return RS_ERROR_ARGUMENT;
    if (!gpu || o.blocks < 0 || !rs_suits_a_block(o.block_threads))
        return RS_ERROR_ARGUMENT;
    rs::pass_setting setting = {};
    setting.stream = static_cast<cudaStream_t>(o.stream);
    setting.threads = (unsigned)(o.block_threads ? o.block_threads : RS_USUAL_BLOCK_THREADS);
    setting.blocks = (size_t)o.blocks;

    int device = 0;
    RS_TRY(rs::check_device(&device));
    RS_TRY(rs::checked(
        cudaDeviceGetAttribute(&setting.processors, cudaDevAttrMultiProcessorCount, device)));
    RS_TRY(rs::checked(cudaMalloc(&setting.totals, rs::MOST_TALLIES * sizeof(rs::tally))));
    auto *made = static_cast<rs_cuda *>(malloc(sizeof(rs_cuda)));
    if (!made) {
        cudaFree(setting.totals);
        return RS_ERROR_MEMORY;
    }
    *made = {device, setting, nullptr, 0};
    *gpu = made;
    return RS_OK;
}

void rs_cuda_free(rs_cuda *gpu)
{
    if (!gpu)
        return;
    cudaFree(gpu->setting.totals);
    cudaFree(gpu->scratch);
    free(gpu);
}
