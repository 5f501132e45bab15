/* The GPU's rt_send, rt_fetch, rt_gpu_pack and rt_finish. */
#ifndef RT_RUNTIME_DEVICE_CUDA_COPIES_CUH
#define RT_RUNTIME_DEVICE_CUDA_COPIES_CUH

#include "runtime/device/cuda/launch.cuh"

namespace rt
{

rt_status send(void *device, const rt_context *context, const void *host, size_t bytes);
rt_status fetch(void *host, const rt_context *context, const void *device, size_t bytes);
rt_status pack(void *packed, rs_type type, const rt_context *context, const rt_strided *from);
rt_status finish();

} // namespace rt

#endif
