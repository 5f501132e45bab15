#include "runtime/threads/thread_pool.h"

#include "runtime/arena.h"
#include "runtime/host_state.h"
#include "runtime/threads/topology.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* Waking a sleeper takes longer than most loops. So a waiting member first watches; a helper, which
 * holds no item then, goes on to offer its core to others; and only then does it sleep. */
static const double helper_watches = 2e-6, helper_yields = 500e-6, caller_watches = 200e-6;

/* A count that only rises, and that threads can wait for. */
typedef struct tally {
    _Alignas(RT_CACHE_LINE) atomic_uint_least64_t count;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t risen;
} tally;

typedef struct member {
    _Alignas(RT_CACHE_LINE) atomic_size_t unclaimed; /* the last items of its part */
    rt_thread_pool *pool;
    pthread_t thread;
} member;

struct rt_thread_pool {
    rt_arena arena;
    member *members;
    size_t size;
    rt_schedule schedule;
    bool crowded; /* it has more members than the process has processors */
    atomic_bool dismissed;

    /* The loop in hand. It cannot end while a member holds an item, and only then may a helper
     * read these. */
    _Alignas(RT_CACHE_LINE) rt_task *task;
    void *job;
    size_t items;
    uint64_t items_given; /* in all loops, with this one */

    atomic_size_t parts; /* that have items; a late helper may see those of another loop */
    tally loops_begun, items_done;
};

/* ---- Waiting ---- */

static void rise(tally *t, uint64_t by, uint64_t awaited)
{
    if (atomic_fetch_add(&t->count, by) + by < awaited || !t->sleepers)
        return;
    pthread_mutex_lock(&t->lock); /* by now, a sleeper either waits or will see the count */
    pthread_mutex_unlock(&t->lock);
    pthread_cond_broadcast(&t->risen);
}

static void relax_core(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void await(tally *t, uint64_t count, double watching, double yielding)
{
    if (t->count >= count)
        return;
    for (const double start = seconds(); t->count < count;) {
        const double waited = seconds() - start;
        if (waited < watching) {
            relax_core();
        } else if (waited < watching + yielding) {
            sched_yield();
        } else {
            pthread_mutex_lock(&t->lock);
            t->sleepers++;
            while (t->count < count)
                pthread_cond_wait(&t->risen, &t->lock);
            t->sleepers--;
            pthread_mutex_unlock(&t->lock);
        }
    }
}

/* ---- Working ---- */

static _Thread_local bool working;

bool rt_in_pool_loop(void)
{
    return working;
}

/* The next items of a member's part; none if all are claimed. */
static rt_range claim(const rt_thread_pool *pool, size_t owner)
{
    atomic_size_t *unclaimed = &pool->members[owner].unclaimed;
    for (size_t left = *unclaimed; left > 0;) {
        const size_t count = pool->schedule == RT_SCHEDULE_DYNAMIC  ? 1
                             : pool->schedule == RT_SCHEDULE_GUIDED ? rt_ceil_div(left, 2)
                                                                    : left;
        if (atomic_compare_exchange_weak(unclaimed, &left, left - count)) {
            const rt_range part = rt_part_of(pool->items, pool->size, owner);
            return (rt_range){part.first + part.count - left, count};
        }
    }
    return (rt_range){0};
}

static void work(rt_thread_pool *pool, size_t self)
{
    const size_t parts = pool->parts;
    const size_t turns = pool->schedule == RT_SCHEDULE_STATIC ? self < parts : parts;
    size_t done = 0;
    working = true;
    for (size_t turn = 0; turn < turns;) {
        const rt_range items = claim(pool, (self + turn) % parts);
        for (size_t i = 0; i < items.count; i++)
            pool->task(pool->job, items.first + i, self);
        done += items.count;
        turn += !items.count;
    }
    working = false;
    if (done)
        rise(&pool->items_done, done, pool->items_given);
}

static void *help(void *member_)
{
    RT_STANDARD_STATE();
    const member *self = member_;
    rt_thread_pool *pool = self->pool;
    const size_t index = (size_t)(self - pool->members);
    rt_unpin_thread();
    for (uint64_t seen = 0;;) {
        await(&pool->loops_begun, seen + 1, helper_watches, helper_yields);
        seen = pool->loops_begun.count;
        if (pool->dismissed)
            return NULL;
        work(pool, index);
    }
}

void rt_thread_pool_run(rt_thread_pool *pool, size_t items, rt_task *task, void *job)
{
    pool->task = task;
    pool->job = job;
    pool->items = items;
    pool->items_given += items;
    const size_t parts = rt_min(pool->size, items);
    atomic_store_explicit(&pool->parts, parts, memory_order_relaxed);
    for (size_t m = 0; m < parts; m++)
        atomic_store_explicit(&pool->members[m].unclaimed, rt_part_of(items, pool->size, m).count,
                              memory_order_release);
    rise(&pool->loops_begun, 1, 0);
    work(pool, 0);
    /* In a crowd, the helper that it waits for may be waiting for this core. */
    await(&pool->items_done, pool->items_given, pool->crowded ? 0 : caller_watches,
          pool->crowded ? caller_watches : 0);
}

rt_thread_pool *rt_thread_pool_create(size_t members, rt_schedule schedule)
{
    RT_SCOPED rt_arena arena = {0};
    rt_thread_pool *pool = RT_NEW(&arena, rt_thread_pool, 1);
    member *list = RT_NEW(&arena, member, members);
    if (!pool || !list)
        return NULL;
    *pool = (rt_thread_pool){
        .arena = rt_arena_take(&arena),
        .members = list,
        .size = 1,
        .schedule = schedule,
        .crowded = members > (size_t)rt_machine()->hardware_threads,
        .loops_begun = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
        .items_done = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER}};
    for (; pool->size < members; pool->size++) {
        member *helper = &list[pool->size];
        helper->pool = pool;
        if (pthread_create(&helper->thread, NULL, help, helper) != 0)
            break;
    }
    return pool;
}

void rt_thread_pool_free(rt_thread_pool *pool)
{
    if (!pool)
        return;
    pool->dismissed = true;
    rise(&pool->loops_begun, 1, 0);
    for (size_t m = 1; m < pool->size; m++)
        pthread_join(pool->members[m].thread, NULL);
    rt_arena_release(&pool->arena);
}
