/* The calls of reprotree/frontend/gpu_arrays.h. */
#include "runtime/device/device.h"

rt_status rt_gpu_check(void)
{
    int ordinal = 0;
    if (rt_check_backend() != RT_OK || rt_cuda_calls.current(&ordinal) != RT_OK)
        return RT_FAIL(RT_ERROR_UNAVAILABLE, "cannot reach an array on a GPU: %s",
                       rt_error_message());
    return RT_OK;
}

rt_status rt_gpu_enter(int *previous, const void *memory)
{
    RT_TRY(rt_gpu_check());
    RT_TRY(rt_cuda_calls.current(previous));
    int holder = 0;
    RT_TRY(rt_cuda_calls.locate(&holder, memory));
    RT_TRY(rt_cuda_calls.select(holder));
    const rt_status status = rt_cuda_calls.finish_all_streams();
    if (status != RT_OK)
        RT_TRY(rt_gpu_leave(*previous));
    return status;
}

rt_status rt_gpu_leave(int previous)
{
    RT_TRY(rt_check_backend());
    return rt_cuda_calls.select(previous);
}

rt_status rt_gpu_memory_create(rt_gpu_memory **memory, size_t bytes)
{
    void *made = NULL;
    RT_TRY(rt_check_backend());
    RT_TRY(rt_cuda_calls.allocate(&made, bytes));
    *memory = made;
    return RT_OK;
}

void rt_gpu_memory_free(rt_gpu_memory *memory)
{
    if (memory)
        rt_cuda_calls.release(memory);
}

rt_status rt_gpu_write(void *device, const rt_context *context, const void *host, size_t bytes)
{
    RT_TRY(rt_send(device, context, host, bytes));
    return rt_finish(context);
}

rt_status rt_gpu_pack(void *packed, rs_type type, const rt_context *context, const rt_strided *from)
{
    if (!rt_on_gpu(context) || from->axes > RT_MOST_AXES)
        return RT_FAIL(RT_ERROR_ARGUMENT, "packing needs a GPU, and at most %d axes", RT_MOST_AXES);
    RT_TRY(rt_cuda_calls.pack(packed, type, context, from));
    return rt_finish(context);
}
