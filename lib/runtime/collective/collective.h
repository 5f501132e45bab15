/* Calling a context's collective. */
#ifndef RT_RUNTIME_COLLECTIVE_COLLECTIVE_H
#define RT_RUNTIME_COLLECTIVE_COLLECTIVE_H

#include "runtime/arena.h"
#include "runtime/context.h"

extern const rt_collective rt_single_process;

static inline size_t rt_rank(const rt_context *context)
{
    return (size_t)context->collective.rank;
}

static inline size_t rt_ranks(const rt_context *context)
{
    return (size_t)context->collective.ranks;
}

/* A silent copy of the context, for work on this rank's rows as if there were no others. */
rt_context rt_alone(const rt_context *context);

static inline size_t rt_value_bytes(rt_reduction op)
{
    return op == RT_SUM_FLOAT32 ? sizeof(float) : sizeof(int64_t);
}

RT_CHECKED rt_status rt_reduce_scatter(const rt_context *context, void *values, size_t arrays,
                                       const size_t *counts, rt_reduction op);

/* Adds up, over the ranks, an object that holds nothing but int64_t members. */
RT_CHECKED rt_status rt_all_add(const rt_context *context, void *object, size_t bytes);

/* Sets in each word, on every rank, the bits that it has on any. None has the top bit. */
RT_CHECKED rt_status rt_all_or(const rt_context *context, uint64_t *words, size_t count);

/* Every rank's bytes, end to end in rank order, in a buffer from `arena`. */
RT_CHECKED rt_status rt_all_gather(void **all, size_t *all_bytes, rt_arena *arena,
                                   const rt_context *context, const void *mine, size_t my_bytes);

/* Overwrites every rank's object with the root's. */
RT_CHECKED rt_status rt_broadcast(const rt_context *context, size_t root, void *object,
                                  size_t bytes);

/* Sends `out_bytes[r]` bytes of `out` to each rank r. What arrives is put in a buffer from
 * `arena`, and its parts' lengths in `in_bytes`. */
RT_CHECKED rt_status rt_exchange(void **in, size_t *in_bytes, rt_arena *arena,
                                 const rt_context *context, const void *out,
                                 const size_t *out_bytes);

/* Returns `status`; a failure also ends the other ranks. It wraps each public function that calls
 * the collective. */
static inline rt_status rt_abort_on_failure(const rt_context *context, rt_status status)
{
    if (status != RT_OK)
        context->collective.abort(context->collective.self, status, rt_error_message());
    return status;
}

#endif
