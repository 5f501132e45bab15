#include "tree/data/row_exchange.h"

#include <string.h>

/* Sends `out[r]` items to each rank r. */
static rt_status trade(void **arrived, rt_arena *arena, const rt_context *context,
                       const void *items, const size_t *out, size_t size)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t ranks = rt_ranks(context);
    size_t *out_bytes = RT_NEW(&scratch, size_t, ranks),
           *in_bytes = RT_NEW(&scratch, size_t, ranks);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t r = 0; r < ranks; r++)
        out_bytes[r] = out[r] * size;
    return rt_exchange(arrived, in_bytes, arena, context, items, out_bytes);
}

rt_status rt_row_exchange_plan(rt_row_exchange *plan, rt_arena *arena, const rt_context *context,
                               uint32_t *ranks, size_t rows)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t count = rt_ranks(context);
    *plan = (rt_row_exchange){
        .context = context, .rows = rows, .places = ranks, .sent = RT_NEW(arena, size_t, count)};
    size_t *next = RT_NEW(&scratch, size_t, count), *one_each = RT_NEW(&scratch, size_t, count);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(rt_arena_status(&scratch));
    for (size_t row = 0; row < rows; row++)
        plan->sent[ranks[row]]++;
    for (size_t r = 0, start = 0; r < count; start += plan->sent[r++]) {
        next[r] = start;
        one_each[r] = 1;
    }
    for (size_t row = 0; row < rows; row++)
        plan->places[row] = (uint32_t)next[ranks[row]]++;

    void *received = NULL;
    RT_TRY(trade(&received, arena, context, plan->sent, one_each, sizeof *plan->sent));
    plan->received = received;
    for (size_t r = 0; r < count; r++)
        plan->arrivals += plan->received[r];
    return RT_OK;
}

rt_status rt_send_rows(void **arrived, rt_arena *arena, const rt_row_exchange *plan,
                       const void *items, size_t size)
{
    RT_SCOPED rt_arena scratch = {0};
    char *out = rt_arena_array(&scratch, plan->rows, size);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t row = 0; row < plan->rows; row++)
        memcpy(out + plan->places[row] * size, (const char *)items + row * size, size);
    return trade(arrived, arena, plan->context, out, plan->sent, size);
}

rt_status rt_return_answers(void *items, const rt_row_exchange *plan, const void *answers,
                            size_t size)
{
    RT_SCOPED rt_arena scratch = {0};
    void *back = NULL;
    RT_TRY(trade(&back, &scratch, plan->context, answers, plan->received, size));
    for (size_t row = 0; row < plan->rows; row++)
        memcpy((char *)items + row * size, (const char *)back + plan->places[row] * size, size);
    return RT_OK;
}
