/* For a front end that takes other libraries' arrays in a GPU's memory, and gives them its own.
 * Each call is complete when it returns. Those that take a context need one of the current GPU. */
#ifndef REPROTREE_FRONTEND_GPU_ARRAYS_H
#define REPROTREE_FRONTEND_GPU_ARRAYS_H

#include <reprosum.h>
#include <reprotree/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Fails, with the cause, unless this build and this machine can use a GPU. */
RT_CHECKED rt_status rt_gpu_check(void);

/* Makes the GPU that holds `memory` this thread's current one, and waits for all of its streams,
 * since any may still be writing there. After success, pass `*previous` to rt_gpu_leave. */
RT_CHECKED rt_status rt_gpu_enter(int *previous, const void *memory);
RT_CHECKED rt_status rt_gpu_leave(int previous);

/* Memory on the current GPU, which outlives any context. Its contents are unknown. */
typedef struct rt_gpu_memory rt_gpu_memory;
RT_CHECKED rt_status rt_gpu_memory_create(rt_gpu_memory **memory, size_t bytes);
void rt_gpu_memory_free(rt_gpu_memory *memory);

RT_CHECKED rt_status rt_gpu_write(void *device, const rt_context *context, const void *host,
                                  size_t bytes);

/* Waits for all earlier work, and so may report the failure of any of it. */
RT_CHECKED rt_status rt_fetch(void *host, const rt_context *context, const void *device,
                              size_t bytes);

enum { RT_MOST_AXES = 8 };

/* Cells that are aligned to their type. */
typedef struct rt_strided {
    const void *cells;
    rs_type type;
    size_t axes, lengths[RT_MOST_AXES];
    ptrdiff_t strides[RT_MOST_AXES]; /* in bytes */
} rt_strided;

/* Lays the cells end to end, with the last axis running fastest, and rounds them to `type`. */
RT_CHECKED rt_status rt_gpu_pack(void *packed, rs_type type, const rt_context *context,
                                 const rt_strided *from);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
