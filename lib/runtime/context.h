/* The execution context, as the layers see it. */
#ifndef RT_RUNTIME_CONTEXT_H
#define RT_RUNTIME_CONTEXT_H

#include "runtime/messages/error.h"

struct rt_context {
    rt_execution execution; /* no defaults left open; its collective is the member below */
    rt_collective collective;
    rt_gpu gpu;          /* all zeros on the CPU */
    rt_traffic *traffic; /* which copies of the context share */
    bool *cancelled;     /* likewise */
    bool every_rank_speaks;
};

/* What `threads` defaults to, for a process that has these cores to itself. */
int rt_default_threads(int cores);

static inline bool rt_on_gpu(const rt_context *context)
{
    return context->execution.device == RT_DEVICE_CUDA;
}

static inline size_t rt_threads(const rt_context *context)
{
    return (size_t)context->execution.threads;
}

static inline bool rt_is_cancelled(const rt_context *context)
{
    return __atomic_load_n(context->cancelled, __ATOMIC_RELAXED);
}

static inline rt_status rt_cancellation(void)
{
    return RT_FAIL(RT_ERROR_ABORTED, "the work was cancelled");
}

/* The private cache that tiles are sized for. */
size_t rt_tile_cache_bytes(void);

#endif
