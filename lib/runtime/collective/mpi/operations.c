/* The collective's operations. Each holds a meeting, and then moves its data. */
#include "runtime/collective/collective.h"
#include "runtime/collective/mpi/team.h"
#include "runtime/loops.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef enum operation { ALL_REDUCE, REDUCE_SCATTER, ALL_GATHER, EXCHANGE } operation;

/* With the arguments that every rank must give alike. */
static rt_status meet_for(rt_team *t, operation what, rt_reduction op, size_t count,
                          const size_t *parts, size_t part_count)
{
    const size_t call[] = {what, op, count};
    return rt_team_meet(
        t, XXH3_64bits_withSeed(parts, part_count * sizeof *parts, XXH3_64bits(call, sizeof call)));
}

static MPI_Datatype type_of(rt_reduction op)
{
    return op == RT_SUM_FLOAT64 ? MPI_DOUBLE : op == RT_SUM_FLOAT32 ? MPI_FLOAT : MPI_INT64_T;
}

static MPI_Op operator_of(rt_reduction op)
{
    return op == RT_MIN_INT64 ? MPI_MIN : op == RT_MAX_INT64 ? MPI_MAX : MPI_SUM;
}

/* Of the next block, which past the end is empty. */
static size_t next_length(size_t total, size_t done, size_t most)
{
    return rt_min(total - rt_min(done, total), most);
}

/* Sends to one rank while receiving from another. Either side may be empty. */
static rt_status trade(rt_team *t, char *in, size_t in_bytes, int from, const char *out,
                       size_t out_bytes, int to)
{
    for (size_t done = 0; done < rt_max(in_bytes, out_bytes); done += t->most_count) {
        const int sent = (int)next_length(out_bytes, done, t->most_count);
        const int received = (int)next_length(in_bytes, done, t->most_count);
        MPI_Request receiving = MPI_REQUEST_NULL, sending = MPI_REQUEST_NULL;
        RT_TRY(rt_team_check(t, MPI_Irecv(received ? in + done : NULL, received, MPI_BYTE,
                                          received ? from : MPI_PROC_NULL, RT_DATA_TAG, t->comm,
                                          &receiving)));
        RT_TRY(rt_team_wait(t,
                            MPI_Isend(sent ? out + done : NULL, sent, MPI_BYTE,
                                      sent ? to : MPI_PROC_NULL, RT_DATA_TAG, t->comm, &sending),
                            &sending));
        RT_TRY(rt_team_wait(t, MPI_SUCCESS, &receiving));
    }
    return RT_OK;
}

/* ---- Reductions ---- */

static rt_status all_reduce(void *team, void *values, size_t count, rt_reduction op)
{
    rt_team *t = team;
    RT_TRY(meet_for(t, ALL_REDUCE, op, count, NULL, 0));
    MPI_Request reducing = MPI_REQUEST_NULL;
    for (size_t done = 0; done < count; done += t->most_count)
        RT_TRY(rt_team_wait(t,
                            MPI_Iallreduce(MPI_IN_PLACE, (char *)values + done * rt_value_bytes(op),
                                           (int)rt_min(count - done, t->most_count), type_of(op),
                                           operator_of(op), t->comm, &reducing),
                            &reducing));
    return RT_OK;
}

/* The arrays of a reduce-scatter. */
typedef struct stack {
    char *values;
    size_t arrays, length;
    rt_reduction op;
} stack;

/* Takes the same range of every array as one list. Copies a block of that to the outbox, or adds
 * the inbox to it. */
static rt_status visit_block(rt_team *t, const stack *s, rt_range range, rt_range block, bool adds)
{
    const size_t width = rt_value_bytes(s->op);
    for (size_t done = 0, run = 0; done < block.count; done += run) {
        const size_t array = (block.first + done) / range.count,
                     place = (block.first + done) % range.count;
        char *values = s->values + (array * s->length + range.first + place) * width;
        run = rt_min(range.count - place, block.count - done);
        if (adds)
            RT_TRY(
                rt_team_check(t, MPI_Reduce_local((char *)t->inbox + done * width, values, (int)run,
                                                  type_of(s->op), operator_of(s->op))));
        else
            memcpy((char *)t->outbox + done * width, values, run * width);
    }
    return RT_OK;
}

/* Gives a partner one range of every array, and adds the partner's values to another. */
static rt_status trade_and_reduce(rt_team *t, const stack *s, rt_range kept, rt_range given,
                                  int partner)
{
    const size_t width = rt_value_bytes(s->op),
                 most = rt_min(sizeof t->inbox / width, t->most_count);
    const size_t all_in = s->arrays * kept.count, all_out = s->arrays * given.count;
    for (size_t done = 0; done < rt_max(all_in, all_out); done += most) {
        const rt_range in = {done, next_length(all_in, done, most)},
                       out = {done, next_length(all_out, done, most)};
        RT_TRY(visit_block(t, s, given, out, false));
        RT_TRY(trade(t, (char *)t->inbox, in.count * width, partner, (char *)t->outbox,
                     out.count * width, partner));
        RT_TRY(visit_block(t, s, kept, in, true));
    }
    return RT_OK;
}

static rt_range parts_of(const size_t *counts, int first, int end)
{
    return (rt_range){rt_total_of(counts, (size_t)first),
                      rt_total_of(counts + first, (size_t)(end - first))};
}

/* By recursive halving: each rank gives the other half's parts to a partner there, and then the
 * halves go on alone. An odd rank out gives to the last of the lower half, and gets nothing back.
 *
 * MPI_Reduce_scatter would copy the whole buffer, and may go round a ring, which is slow when there
 * are more ranks than parts. */
static rt_status reduce_scatter(void *team, void *values, size_t arrays, const size_t *counts,
                                rt_reduction op)
{
    rt_team *t = team;
    const stack s = {values, arrays, rt_total_of(counts, (size_t)t->ranks), op};
    const rt_range nothing = {0};
    RT_TRY(meet_for(t, REDUCE_SCATTER, op, arrays, counts, (size_t)t->ranks));
    for (int first = 0, end = t->ranks; end - first > 1;) {
        const int half = (end - first) / 2, middle = first + half, odd = middle + half;
        const rt_range lower = parts_of(counts, first, middle),
                       upper = parts_of(counts, middle, end);
        if (t->rank < middle)
            RT_TRY(trade_and_reduce(t, &s, lower, upper, t->rank + half));
        else if (t->rank < odd)
            RT_TRY(trade_and_reduce(t, &s, upper, lower, t->rank - half));
        else
            RT_TRY(trade_and_reduce(t, &s, nothing, lower, middle - 1));
        if (t->rank == middle - 1 && odd < end)
            RT_TRY(trade_and_reduce(t, &s, lower, nothing, odd));
        *(t->rank < middle ? &end : &first) = middle;
    }
    return RT_OK;
}

/* ---- Moving bytes ---- */

/* In step s, each rank sends to the one s above it. Without `out_bytes`, all get the whole of
 * `out`. */
static rt_status trade_with_each(rt_team *t, char *in, const size_t *in_bytes, const char *out,
                                 const size_t *out_bytes)
{
    size_t in_start = rt_total_of(in_bytes, (size_t)t->rank),
           out_start = out_bytes ? rt_total_of(out_bytes, (size_t)t->rank) : 0;
    for (int step = 0, to = t->rank, from = t->rank; step < t->ranks; step++) {
        const size_t sent = out_bytes ? out_bytes[to] : in_bytes[t->rank];
        RT_TRY(trade(t, in_bytes[from] ? in + in_start : NULL, in_bytes[from], from,
                     sent ? out + out_start : NULL, sent, to));
        to = (to + 1) % t->ranks;
        out_start = to && out_bytes ? out_start + sent : 0;
        in_start = from ? in_start : rt_total_of(in_bytes, (size_t)t->ranks);
        from = (from + t->ranks - 1) % t->ranks;
        in_start -= in_bytes[from];
    }
    return RT_OK;
}

static rt_status all_gather(void *team, void *all, const void *mine, const size_t *bytes)
{
    rt_team *t = team;
    RT_TRY(meet_for(t, ALL_GATHER, 0, 0, bytes, (size_t)t->ranks));
    if (rt_total_of(bytes, (size_t)t->ranks) > t->most_count)
        return trade_with_each(t, all, bytes, mine, NULL);
    for (int r = 0, start = 0; r < t->ranks; start += t->counts[r++]) {
        t->counts[r] = (int)bytes[r];
        t->starts[r] = start;
    }
    MPI_Request gathering = MPI_REQUEST_NULL;
    return rt_team_wait(t,
                        MPI_Iallgatherv(mine, t->counts[t->rank], MPI_BYTE, all, t->counts,
                                        t->starts, MPI_BYTE, t->comm, &gathering),
                        &gathering);
}

static rt_status exchange(void *team, void *in, const size_t *in_bytes, const void *out,
                          const size_t *out_bytes)
{
    RT_TRY(meet_for(team, EXCHANGE, 0, 0, NULL, 0));
    return trade_with_each(team, in, in_bytes, out, out_bytes);
}

rt_collective rt_team_collective(rt_team *team)
{
    return (rt_collective){.size = sizeof(rt_collective),
                           .rank = team->rank,
                           .ranks = team->ranks,
                           .self = team,
                           .all_reduce = all_reduce,
                           .reduce_scatter = reduce_scatter,
                           .all_gather = all_gather,
                           .exchange = exchange,
                           .abort = rt_team_abort};
}
