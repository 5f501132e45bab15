#include "runtime/collective.h"

#include <string.h>

static rt_status alone_all_reduce(void *self, void *values, size_t count, rt_reduction op)
{
    (void)self, (void)values, (void)count, (void)op;
    return RT_OK;
}

static rt_status alone_reduce_scatter(void *self, void *values, const size_t *counts,
                                      rt_reduction op)
{
    return alone_all_reduce(self, values, counts[0], op);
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

rt_status rt_all_reduce(const rt_context *context, void *values, size_t count, rt_reduction op)
{
    return context->collective.all_reduce(context->collective.self, values, count, op);
}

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

static size_t total(const size_t *parts, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += parts[i];
    return sum;
}

/* The part lengths for an operation in which each part is itself one length. */
static size_t *one_size_each(rt_arena *arena, size_t ranks)
{
    size_t *bytes = RT_NEW(arena, size_t, ranks);
    for (size_t r = 0; bytes && r < ranks; r++)
        bytes[r] = sizeof(size_t);
    return bytes;
}

rt_status rt_all_gather(void **all, size_t *all_bytes, rt_arena *arena, const rt_context *context,
                        const void *mine, size_t my_bytes)
{
    const rt_collective *c = &context->collective;
    RT_SCOPED rt_arena scratch = {0};
    const size_t *each = one_size_each(&scratch, rt_ranks(context));
    size_t *bytes = RT_NEW(&scratch, size_t, rt_ranks(context));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(c->all_gather(c->self, bytes, &my_bytes, each));

    *all_bytes = total(bytes, rt_ranks(context));
    *all = RT_NEW(arena, char, *all_bytes);
    RT_TRY(rt_arena_status(arena));
    return c->all_gather(c->self, *all, mine, bytes);
}

rt_status rt_exchange(void **in, size_t *in_bytes, rt_arena *arena, const rt_context *context,
                      const void *out, const size_t *out_bytes)
{
    const rt_collective *c = &context->collective;
    RT_SCOPED rt_arena scratch = {0};
    const size_t *each = one_size_each(&scratch, rt_ranks(context));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(c->exchange(c->self, in_bytes, each, out_bytes, each));

    *in = RT_NEW(arena, char, total(in_bytes, rt_ranks(context)));
    RT_TRY(rt_arena_status(arena));
    return c->exchange(c->self, *in, in_bytes, out, out_bytes);
}

rt_status rt_all_agree(const rt_context *context, const void *mine, size_t bytes, const char *what)
{
    RT_SCOPED rt_arena scratch = {0};
    void *all = NULL;
    size_t all_bytes = 0;
    RT_TRY(rt_all_gather(&all, &all_bytes, &scratch, context, mine, bytes));
    for (size_t rank = 1; rank < rt_ranks(context); rank++)
        if (memcmp(all, (const char *)all + rank * bytes, bytes) != 0)
            return RT_FAIL(RT_ERROR_ARGUMENT, "ranks 0 and %zu differ in %s; give all the same",
                           rank, what);
    return RT_OK;
}
