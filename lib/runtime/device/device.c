#include "runtime/device/device.h"

#include <string.h>

rt_status rt_find_gpu(rt_gpu *gpu)
{
    RT_TRY(rt_check_backend());
    return rt_cuda_calls.describe(gpu);
}

rt_status rt_select_gpu_in_turn(int turn)
{
    int gpus = 0;
    /* With no GPU, creating the context tells why. */
    if (rt_check_backend() != RT_OK || rt_cuda_calls.count(&gpus) != RT_OK || gpus == 0)
        return RT_OK;
    return rt_cuda_calls.select(turn % gpus);
}

rt_status rt_select_device(const rt_context *context)
{
    return rt_on_gpu(context) ? rt_cuda_calls.select(context->gpu.ordinal) : RT_OK;
}

rt_status rt_spare_device_bytes(size_t *bytes, const rt_context *context)
{
    RT_TRY(rt_cuda_calls.measure_free(bytes));
    *bytes /= 4 * (size_t)context->collective.ranks;
    return RT_OK;
}

rt_status rt_check_on_device(const rt_context *context, const void *memory, const char *what)
{
    if (!rt_on_gpu(context))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s are on a GPU, and need the cuda device", what);
    int holder = 0;
    const rt_status status = rt_cuda_calls.locate(&holder, memory);
    if (status == RT_ERROR_ARGUMENT || (status == RT_OK && holder != context->gpu.ordinal))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s must be in the memory of GPU %d", what,
                       context->gpu.ordinal);
    return status;
}

rt_status rt_device_array(void *pointer, rt_arena *arena, const rt_context *context, size_t count,
                          size_t size)
{
    void *memory = NULL;
    if (rt_on_gpu(context)) {
        size_t bytes = 0;
        RT_TRY(rt_cuda_calls.allocate(
            &memory, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes));
        RT_TRY(rt_arena_adopt(arena, memory, rt_cuda_calls.release));
    } else {
        memory = rt_arena_array(arena, count, size);
    }
    memcpy(pointer, &memory, sizeof memory);
    return rt_arena_status(arena);
}

rt_status rt_move_to_device(void *pointer, rt_arena *arena, const rt_context *context, size_t bytes)
{
    if (!rt_on_gpu(context))
        return RT_OK;
    void *host = NULL, *device = NULL;
    memcpy(&host, pointer, sizeof host);
    RT_TRY(rt_device_array(&device, arena, context, bytes, 1));
    RT_TRY(rt_send(device, context, host, bytes));
    rt_arena_free(arena, host);
    memcpy(pointer, &device, sizeof device);
    return RT_OK;
}

rt_status rt_send(void *device, const rt_context *context, const void *host, size_t bytes)
{
    if (rt_on_gpu(context))
        return rt_cuda_calls.send(device, context, host, bytes);
    if (device != host && bytes)
        memcpy(device, host, bytes);
    return RT_OK;
}

rt_status rt_fetch(void *host, const rt_context *context, const void *device, size_t bytes)
{
    return rt_on_gpu(context) ? rt_cuda_calls.fetch(host, context, device, bytes)
                              : rt_send(host, context, device, bytes);
}

rt_status rt_finish(const rt_context *context)
{
    return rt_on_gpu(context) ? rt_cuda_calls.finish() : RT_OK;
}

rt_status rt_mirror_create(rt_mirror *mirror, rt_arena *arena, const rt_context *context,
                           size_t count, size_t size)
{
    void *host = rt_arena_array(arena, count, size), *device = host;
    RT_TRY(rt_arena_status(arena));
    if (rt_on_gpu(context))
        RT_TRY(rt_device_array(&device, arena, context, count, size));
    *mirror = (rt_mirror){host, device, count * size};
    return RT_OK;
}
