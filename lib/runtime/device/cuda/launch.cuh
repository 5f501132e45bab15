/* Launches for the layers above, in a context's geometry and on the default stream. */
#ifndef RT_RUNTIME_DEVICE_CUDA_LAUNCH_CUH
#define RT_RUNTIME_DEVICE_CUDA_LAUNCH_CUH

#include "reprosum/cuda/rules.cuh"

extern "C" {
#include "runtime/device/device.h"
#include "runtime/loops.h"
}

namespace rt
{

RT_CHECKED rt_status checked(cudaError_t error);

inline unsigned block_threads(const rt_context *context)
{
    return (unsigned)context->execution.block_threads;
}

/* About as many blocks as the device runs at once, if they take no shared memory. */
inline size_t device_blocks(const rt_context *context)
{
    constexpr size_t threads_per_processor = 2048;
    return (size_t)context->gpu.processors * (threads_per_processor / block_threads(context));
}

inline simt::shape blocks(const rt_context *context, size_t count, size_t shared_bytes = 0)
{
    return {count, block_threads(context), shared_bytes, nullptr};
}

/* These two round up to whole blocks. */

inline simt::shape threads(const rt_context *context, size_t count)
{
    return blocks(context, rt_ceil_div(count, block_threads(context)));
}

inline simt::shape warps(const rt_context *context, size_t count)
{
    return threads(context, count * RS_WARP);
}

/* For a kernel whose threads stride over `count` items. */
inline simt::shape one_wave(const rt_context *context, size_t count)
{
    return blocks(context, rt_min(threads(context, count).blocks, device_blocks(context)));
}

/* A thread for each item, in the blocks of an RS_NARROW_KERNEL. */
inline simt::shape narrow_threads(const rt_context *context, size_t count, size_t shared_bytes = 0)
{
    const auto each = (unsigned)rt_min(block_threads(context), RS_USUAL_BLOCK_THREADS);
    return {rt_ceil_div(count, each), each, shared_bytes, nullptr};
}

template <class... Parameters, class... Arguments>
RT_CHECKED rt_status launch(void (*kernel)(Parameters...), simt::shape shape,
                            const Arguments &...arguments)
{
    return checked(simt::enqueue(kernel, shape, arguments...));
}

/* The float or double that lies `offset` bytes on. */
RS_DEVICE double cell_at(const void *cells, ptrdiff_t offset, bool is_float)
{
    const void *cell = static_cast<const char *>(cells) + offset;
    return is_float ? (double)*static_cast<const float *>(cell)
                    : *static_cast<const double *>(cell);
}

/* A new array on the device, with the contents of one on the host. */
template <class T>
RT_CHECKED rt_status send_copy(T **device, rt_arena *arena, const rt_context *context,
                               const std::remove_const_t<T> *host, size_t count)
{
    std::remove_const_t<T> *made = nullptr;
    RT_TRY(RT_NEW_ON_DEVICE(made, arena, context, count));
    *device = made;
    return rt_send(made, context, host, count * sizeof(T));
}

/* A backend's own state, all zeros, in an object's arena. */
template <class T> RT_CHECKED rt_status create(T **made, void **kept, rt_arena *arena)
{
    *kept = *made = RT_NEW(arena, T, 1);
    return rt_arena_status(arena);
}

/* A short array that the host writes for a launch, or reads after one. It starts as all zeros. */
template <class T> struct parcel {
    T *host, *device;
    size_t capacity;

    /* Growing loses the contents. The old arrays stay in the arena, as a launch may need them. */
    RT_CHECKED rt_status reserve(rt_arena *arena, const rt_context *context, size_t count)
    {
        if (host && count <= capacity)
            return RT_OK;
        rt_mirror made;
        count = rt_max(count, 2 * capacity);
        RT_TRY(rt_mirror_create(&made, arena, context, count, sizeof(T)));
        *this = {static_cast<T *>(made.host), static_cast<T *>(made.device), count};
        return RT_OK;
    }

    RT_CHECKED rt_status send(const rt_context *context, size_t count) const
    {
        assert(count <= capacity);
        return rt_send(device, context, host, count * sizeof(T));
    }

    RT_CHECKED rt_status fetch(const rt_context *context, size_t count) const
    {
        assert(count <= capacity);
        return rt_fetch(host, context, device, count * sizeof(T));
    }
};

/* Results that the host asks for without waiting. They are there after its next wait. */
template <class T> struct inbox {
    T *host, *device;

    /* As for a parcel, the old arrays stay in the arena. */
    RT_CHECKED rt_status create(rt_arena *arena, const rt_context *context, size_t count)
    {
        RT_TRY(RT_NEW_ON_DEVICE(device, arena, context, count));
        void *pinned = nullptr;
        RT_TRY(checked(cudaHostAlloc(&pinned, rt_max(count, 1) * sizeof(T), cudaHostAllocDefault)));
        host = static_cast<T *>(pinned);
        return rt_arena_adopt(arena, pinned, [](void *memory) { cudaFreeHost(memory); });
    }

    RT_CHECKED rt_status request(size_t count) const
    {
        return count == 0 ? RT_OK
                          : checked(cudaMemcpyAsync(host, device, count * sizeof(T),
                                                    cudaMemcpyDeviceToHost, nullptr));
    }
};

} // namespace rt

#endif
