/* The collective among threads of one process. Each rank posts its buffer, all meet, each reads
 * the others' buffers, and all meet again before any buffer is reused. */
#include "runtime/collective/collective.h"
#include "runtime/device/device.h"
#include "runtime/loops.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct shard {
    struct team *team;
    size_t rank;
    pthread_t thread;
    void *values;        /* posted for a reduction */
    const char *out;     /* posted for the others to copy */
    const size_t *parts; /* of `out`, in an exchange */
} shard;

typedef struct team {
    const rt_context *parent;
    rt_work *work;
    void *user;
    shard *shards;
    size_t ranks;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t waiting, meetings;
    bool one_has_left; /* so no further meeting can succeed */
    rt_status failure; /* the first one */
    char message[RT_MESSAGE_BYTES];
} team;

/* Call with the lock held. */
static void record_failure(team *t, rt_status status, const char *message)
{
    if (t->failure == RT_OK) {
        t->failure = status;
        snprintf(t->message, sizeof t->message, "%s", message);
        pthread_cond_broadcast(&t->changed);
    }
}

/* A barrier that a failure breaks. A meeting that all ranks reached succeeds for all of them, and
 * no rank fails between the two meetings of an operation, so none leaves a buffer in use. */
static rt_status meet(team *t)
{
    pthread_mutex_lock(&t->lock);
    const size_t meeting = t->meetings;
    if (t->failure == RT_OK && ++t->waiting == t->ranks) {
        t->waiting = 0;
        t->meetings++;
        pthread_cond_broadcast(&t->changed);
    }
    while (t->meetings == meeting && t->failure == RT_OK && !t->one_has_left)
        pthread_cond_wait(&t->changed, &t->lock);
    const bool met = t->meetings != meeting;
    if (!met)
        record_failure(t, RT_ERROR_ARGUMENT,
                       "a shard returned early; all must make the same collective calls");
    pthread_mutex_unlock(&t->lock);
    return met ? RT_OK : RT_FAIL(RT_ERROR_ABORTED, "%s", t->message);
}

static void shard_abort(void *self, rt_status status, const char *message)
{
    team *t = ((shard *)self)->team;
    pthread_mutex_lock(&t->lock);
    record_failure(t, status, message);
    pthread_mutex_unlock(&t->lock);
}

static void leave(team *t)
{
    pthread_mutex_lock(&t->lock);
    t->one_has_left = true;
    pthread_cond_broadcast(&t->changed);
    pthread_mutex_unlock(&t->lock);
}

static void combine(void *into, const void *from, rt_range part, rt_reduction op)
{
    int64_t *a = into;
    const int64_t *b = from;
    for (size_t i = part.first; i < part.first + part.count; i++) {
        switch (op) {
        case RT_SUM_INT64:
            a[i] += b[i];
            break;
        case RT_MIN_INT64:
            a[i] = b[i] < a[i] ? b[i] : a[i];
            break;
        case RT_MAX_INT64:
            a[i] = b[i] > a[i] ? b[i] : a[i];
            break;
        case RT_SUM_FLOAT64:
            ((double *)into)[i] += ((const double *)from)[i];
            break;
        case RT_SUM_FLOAT32:
            ((float *)into)[i] += ((const float *)from)[i];
            break;
        }
    }
}

static void combine_others(const shard *me, rt_range part, rt_reduction op)
{
    for (size_t r = 0; r < me->team->ranks; r++)
        if (r != me->rank)
            combine(me->values, me->team->shards[r].values, part, op);
}

/* Each rank reduces a part in its own buffer, and copies it to the others'. */
static rt_status shard_all_reduce(void *self, void *values, size_t count, rt_reduction op)
{
    shard *me = self;
    team *t = me->team;
    const size_t width = rt_value_bytes(op);
    const rt_range part = rt_part_of(count, t->ranks, me->rank);
    me->values = values;
    RT_TRY(meet(t));
    combine_others(me, part, op);
    for (size_t r = 0; part.count && r < t->ranks; r++)
        if (r != me->rank)
            memcpy((char *)t->shards[r].values + part.first * width,
                   (char *)values + part.first * width, part.count * width);
    return meet(t);
}

static rt_status shard_reduce_scatter(void *self, void *values, size_t arrays, const size_t *counts,
                                      rt_reduction op)
{
    shard *me = self;
    const size_t length = rt_total_of(counts, me->team->ranks),
                 first = rt_total_of(counts, me->rank);
    me->values = values;
    RT_TRY(meet(me->team));
    for (size_t a = 0; a < arrays; a++)
        combine_others(me, (rt_range){a * length + first, counts[me->rank]}, op);
    return meet(me->team);
}

/* Without `out_bytes`, every rank receives the whole of `out`. */
static rt_status shard_exchange(void *self, void *in, const size_t *in_bytes, const void *out,
                                const size_t *out_bytes)
{
    shard *me = self;
    me->out = out;
    me->parts = out_bytes;
    RT_TRY(meet(me->team));
    for (size_t r = 0, filled = 0; r < me->team->ranks; filled += in_bytes[r++]) {
        const shard *sender = &me->team->shards[r];
        const size_t start = sender->parts ? rt_total_of(sender->parts, me->rank) : 0;
        if (in_bytes[r])
            memcpy((char *)in + filled, sender->out + start, in_bytes[r]);
    }
    return meet(me->team);
}

static rt_status shard_all_gather(void *self, void *all, const void *mine, const size_t *bytes)
{
    return shard_exchange(self, all, bytes, mine, NULL);
}

static void *run_shard(void *self)
{
    shard *me = self;
    const team *t = me->team;
    rt_traffic traffic = {0};
    rt_context context = {
        .execution = t->parent->execution,
        .gpu = t->parent->gpu,
        .traffic = &traffic,
        .cancelled = t->parent->cancelled,
        .collective = {.size = sizeof(rt_collective),
                       .rank = (int)me->rank,
                       .ranks = (int)t->ranks,
                       .self = me,
                       .all_reduce = shard_all_reduce,
                       .reduce_scatter = shard_reduce_scatter,
                       .all_gather = shard_all_gather,
                       .exchange = shard_exchange,
                       .abort = shard_abort},
    };
    context.execution.collective = &context.collective;
    context.execution.threads = (int)rt_max(rt_threads(t->parent) / t->ranks, 1);
    const rt_status status = rt_select_device(&context);
    rt_abort_on_failure(&context, status == RT_OK ? t->work(&context, t->user) : status);
    leave(me->team);
    return NULL;
}

rt_status rt_run_shards(const rt_context *context, int shards, rt_work *work, void *user)
{
    if (shards < 1 || shards > RT_MAX_THREADS)
        return RT_FAIL(RT_ERROR_ARGUMENT, "shards must be from 1 to %d, not %d", RT_MAX_THREADS,
                       shards);
    RT_SCOPED rt_arena scratch = {0};
    team t = {.parent = context,
              .work = work,
              .user = user,
              .shards = RT_NEW(&scratch, shard, (size_t)shards),
              .ranks = (size_t)shards,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .changed = PTHREAD_COND_INITIALIZER};
    RT_TRY(rt_arena_status(&scratch));

    size_t started = 0;
    for (; started < t.ranks; started++) {
        shard *next = &t.shards[started];
        *next = (shard){.team = &t, .rank = started};
        if (pthread_create(&next->thread, NULL, run_shard, next) != 0) {
            shard_abort(next, RT_ERROR_MEMORY, "the system refused a thread; use fewer shards");
            break;
        }
    }
    for (size_t r = 0; r < started; r++)
        pthread_join(t.shards[r].thread, NULL);
    pthread_cond_destroy(&t.changed);
    pthread_mutex_destroy(&t.lock);
    return t.failure == RT_OK ? RT_OK : RT_FAIL(t.failure, "%s", t.message);
}
