#include "runtime/collective/collective.h"

#include "runtime/loops.h"

#include <string.h>

static rt_status alone_all_reduce(void *self, void *values, size_t count, rt_reduction op)
{
    (void)self, (void)values, (void)count, (void)op;
    return RT_OK;
}

static rt_status alone_reduce_scatter(void *self, void *values, size_t arrays, const size_t *counts,
                                      rt_reduction op)
{
    return alone_all_reduce(self, values, arrays * counts[0], op);
}

static rt_status alone_all_gather(void *self, void *all, const void *mine, const size_t *bytes)
{
    (void)self;
    if (bytes[0])
        memcpy(all, mine, bytes[0]);
    return RT_OK;
}

static rt_status alone_exchange(void *self, void *in, const size_t *in_bytes, const void *out,
                                const size_t *out_bytes)
{
    (void)out_bytes;
    return alone_all_gather(self, in, out, in_bytes);
}

static void alone_abort(void *self, rt_status status, const char *message)
{
    (void)self, (void)status, (void)message;
}

const rt_collective rt_single_process = {
    .size = sizeof(rt_collective),
    .ranks = 1,
    .all_reduce = alone_all_reduce,
    .reduce_scatter = alone_reduce_scatter,
    .all_gather = alone_all_gather,
    .exchange = alone_exchange,
    .abort = alone_abort,
};

rt_context rt_alone(const rt_context *context)
{
    rt_context alone = *context;
    alone.collective = rt_single_process;
    alone.execution.collective = &rt_single_process;
    alone.execution.on_message = NULL;
    return alone;
}

/* ---- The four operations, counted ---- */

/* Threads may share a context of one rank, so that is never written to. */
static const rt_collective *counted(const rt_context *context, struct rt_calls *calls, size_t bytes)
{
    if (rt_ranks(context) > 1)
        *calls = (struct rt_calls){calls->count + 1, calls->bytes + bytes};
    return &context->collective;
}

static size_t total(const rt_context *context, const size_t *parts)
{
    return rt_total_of(parts, rt_ranks(context));
}

rt_status rt_all_reduce(const rt_context *context, void *values, size_t count, rt_reduction op)
{
    const rt_collective *c =
        counted(context, &context->traffic->all_reduce, count * rt_value_bytes(op));
    return c->all_reduce(c->self, values, count, op);
}

rt_status rt_reduce_scatter(const rt_context *context, void *values, size_t arrays,
                            const size_t *counts, rt_reduction op)
{
    const rt_collective *c = counted(context, &context->traffic->reduce_scatter,
                                     arrays * total(context, counts) * rt_value_bytes(op));
    return c->reduce_scatter(c->self, values, arrays, counts, op);
}

static rt_status gather_parts(const rt_context *context, void *all, const void *mine,
                              const size_t *bytes)
{
    const rt_collective *c = counted(context, &context->traffic->all_gather, total(context, bytes));
    return c->all_gather(c->self, all, mine, bytes);
}

static rt_status exchange_parts(const rt_context *context, void *in, const size_t *in_bytes,
                                const void *out, const size_t *out_bytes)
{
    const rt_collective *c =
        counted(context, &context->traffic->exchange, total(context, out_bytes));
    return c->exchange(c->self, in, in_bytes, out, out_bytes);
}

/* ---- What is made of them ---- */

rt_status rt_all_add(const rt_context *context, void *object, size_t bytes)
{
    return rt_all_reduce(context, object, bytes / sizeof(int64_t), RT_SUM_INT64);
}

rt_status rt_all_reduce_size(const rt_context *context, size_t *value, rt_reduction op)
{
    int64_t word = *value > INT64_MAX ? INT64_MAX : (int64_t)*value;
    RT_TRY(rt_all_reduce(context, &word, 1, op));
    *value = (size_t)word;
    return RT_OK;
}

rt_status rt_any(const rt_context *context, bool *flag)
{
    size_t count = *flag;
    RT_TRY(rt_all_reduce_size(context, &count, RT_SUM_INT64));
    *flag = count > 0;
    return RT_OK;
}

/* By maxima, which every collective has. They gain a bit each time, and the first is mostly all. */
rt_status rt_all_or(const rt_context *context, uint64_t *words, size_t count)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    uint64_t *greatest = RT_NEW(&scratch, uint64_t, count);
    RT_TRY(rt_arena_status(&scratch));
    for (bool has_more = true; has_more;) {
        memcpy(greatest, words, count * sizeof *words);
        RT_TRY(rt_all_reduce(context, greatest, count, RT_MAX_INT64));
        has_more = false;
        for (size_t i = 0; i < count; i++) {
            words[i] |= greatest[i];
            has_more |= words[i] != greatest[i];
        }
        RT_TRY(rt_any(context, &has_more));
    }
    return RT_OK;
}

rt_status rt_barrier(const rt_context *context)
{
    return rt_any(context, &(bool){false});
}

static size_t *equal_parts(rt_arena *arena, const rt_context *context, size_t each)
{
    size_t *bytes = RT_NEW(arena, size_t, rt_ranks(context));
    for (size_t r = 0; bytes && r < rt_ranks(context); r++)
        bytes[r] = each;
    return bytes;
}

rt_status rt_all_gather_equal(void *all, const rt_context *context, const void *mine, size_t bytes)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t *parts = equal_parts(&scratch, context, bytes);
    RT_TRY(rt_arena_status(&scratch));
    return gather_parts(context, all, mine, parts);
}

rt_status rt_all_gather(void **all, size_t *all_bytes, rt_arena *arena, const rt_context *context,
                        const void *mine, size_t my_bytes)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *bytes = RT_NEW(&scratch, size_t, rt_ranks(context));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_all_gather_equal(bytes, context, &my_bytes, sizeof my_bytes));

    *all_bytes = total(context, bytes);
    *all = RT_NEW(arena, char, *all_bytes);
    RT_TRY(rt_arena_status(arena));
    return gather_parts(context, *all, mine, bytes);
}

rt_status rt_broadcast(const rt_context *context, size_t root, void *object, size_t bytes)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *parts = equal_parts(&scratch, context, 0);
    char *received = RT_NEW(&scratch, char, bytes);
    RT_TRY(rt_arena_status(&scratch));
    parts[root] = bytes;
    RT_TRY(gather_parts(context, received, object, parts));
    memcpy(object, received, bytes);
    return RT_OK;
}

rt_status rt_exchange(void **in, size_t *in_bytes, rt_arena *arena, const rt_context *context,
                      const void *out, const size_t *out_bytes)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t *each = equal_parts(&scratch, context, sizeof(size_t));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(exchange_parts(context, in_bytes, each, out_bytes, each));

    *in = RT_NEW(arena, char, total(context, in_bytes));
    RT_TRY(rt_arena_status(arena));
    return exchange_parts(context, *in, in_bytes, out, out_bytes);
}

rt_status rt_hand_over(const rt_context *context, size_t to, void *in, size_t from, const void *out,
                       size_t bytes)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *in_bytes = equal_parts(&scratch, context, 0),
           *out_bytes = equal_parts(&scratch, context, 0);
    RT_TRY(rt_arena_status(&scratch));
    in_bytes[from] = rt_rank(context) == to ? bytes : 0;
    out_bytes[to] = rt_rank(context) == from ? bytes : 0;
    return exchange_parts(context, in, in_bytes, out, out_bytes);
}
