/* Memory on the context's device, where its kernels work.
 *
 * On the CPU that is ordinary memory, and a mirror is never copied. A GPU's memory is not for the
 * host to read, and its launches and copies run later, in the order made. */
#ifndef RT_RUNTIME_DEVICE_DEVICE_H
#define RT_RUNTIME_DEVICE_DEVICE_H

#include "runtime/arena.h"
#include "runtime/context.h"

#include <reprotree/frontend/gpu_arrays.h>

/* Marks what a layer's cuda/ folder defines. In a build without CUDA its address is NULL. */
#ifdef RT_WITH_CUDA
#define RT_CUDA_SYMBOL
#else
#define RT_CUDA_SYMBOL __attribute__((weak))
#endif

typedef struct rt_device_calls {
    rt_status (*describe)(rt_gpu *gpu);
    rt_status (*count)(int *gpus);
    rt_status (*current)(int *ordinal);
    rt_status (*locate)(int *ordinal, const void *memory);
    rt_status (*select)(int ordinal);
    rt_status (*measure_free)(size_t *bytes);
    rt_status (*allocate)(void **memory, size_t bytes);
    void (*release)(void *memory);
    rt_status (*send)(void *device, const rt_context *context, const void *host, size_t bytes);
    rt_status (*fetch)(void *host, const rt_context *context, const void *device, size_t bytes);
    rt_status (*pack)(void *packed, rs_type type, const rt_context *context,
                      const rt_strided *from);
    rt_status (*finish)(void);
    rt_status (*finish_all_streams)(void);
} rt_device_calls;

RT_CUDA_SYMBOL extern const rt_device_calls rt_cuda_calls;

/* Fails unless this build has those calls. */
RT_CHECKED static inline rt_status rt_check_backend(void)
{
#ifndef RT_WITH_CUDA
    if (!&rt_cuda_calls)
        return RT_FAIL(RT_ERROR_UNAVAILABLE,
                       "this build has no CUDA backend; build with nvcc on the PATH");
#endif
    return RT_OK;
}

/* Fails, with the cause, unless this build and this machine can run kernels on a GPU. */
RT_CHECKED rt_status rt_find_gpu(rt_gpu *gpu);

/* Makes a GPU current, going round those that this process can see, if there are any. */
RT_CHECKED rt_status rt_select_gpu_in_turn(int turn);

/* Makes the context's GPU current: on a new thread, or after the caller's code has run. */
RT_CHECKED rt_status rt_select_device(const rt_context *context);

/* What a rank may take of its GPU for a while, just to save time: a quarter of what is free, shared
 * out as if all ranks were there. */
RT_CHECKED rt_status rt_spare_device_bytes(size_t *bytes, const rt_context *context);

/* Fails unless the context's GPU holds a caller's memory. A kernel that touched any other would
 * spoil the device for the rest of the process. */
RT_CHECKED rt_status rt_check_on_device(const rt_context *context, const void *memory,
                                        const char *what);

/* After sending, the host's bytes may change. Finishing waits as rt_fetch does. */
RT_CHECKED rt_status rt_send(void *device, const rt_context *context, const void *host,
                             size_t bytes);
RT_CHECKED rt_status rt_finish(const rt_context *context);

/* An array that kernels work on, and host code now and then. On the CPU its two sides are one.
 * Otherwise the host's side is a copy, which takes no memory until it is used. */
typedef struct rt_mirror {
    void *host, *device;
    size_t bytes;
} rt_mirror;

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
#define RT_MIRROR(type)                                                                            \
    union {                                                                                        \
        rt_mirror whole;                                                                           \
        struct {                                                                                   \
            type *host, *device;                                                                   \
        };                                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RT_CHECKED rt_status rt_mirror_create(rt_mirror *mirror, rt_arena *arena, const rt_context *context,
                                      size_t count, size_t size);
#define RT_NEW_MIRROR(mirror, arena, context, count)                                               \
    rt_mirror_create(&(mirror).whole, arena, context, count, sizeof *(mirror).host)

#define RT_SEND(context, mirror)                                                                   \
    rt_send((mirror).device, context, (mirror).host, (mirror).whole.bytes)
#define RT_FETCH(context, mirror)                                                                  \
    rt_fetch((mirror).host, context, (mirror).device, (mirror).whole.bytes)

#endif
