#include "runtime/threads/thread_pool.h"

#include "runtime/arena.h"
#include "runtime/host_state.h"
#include "runtime/threads/topology.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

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
    rt_crew *crew;
    pthread_t thread;
} member;

struct rt_crew {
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

static void await(tally *t, uint64_t count, double watching, double yielding)
{
    if (t->count >= count)
        return;
    for (const double start = omp_get_wtime(); t->count < count;) {
        const double waited = omp_get_wtime() - start;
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

bool rt_in_crew_loop(void)
{
    return working;
}

/* The next items of a member's part; none if all are claimed. */
static rt_range claim(const rt_crew *crew, size_t owner)
{
    atomic_size_t *unclaimed = &crew->members[owner].unclaimed;
    for (size_t left = *unclaimed; left > 0;) {
        const size_t count = crew->schedule == RT_SCHEDULE_DYNAMIC  ? 1
                             : crew->schedule == RT_SCHEDULE_GUIDED ? rt_ceil_div(left, 2)
                                                                    : left;
        if (atomic_compare_exchange_weak(unclaimed, &left, left - count)) {
            const rt_range part = rt_part_of(crew->items, crew->size, owner);
            return (rt_range){part.first + part.count - left, count};
        }
    }
    return (rt_range){0};
}

static void work(rt_crew *crew, size_t self)
{
    const size_t parts = crew->parts;
    const size_t turns = crew->schedule == RT_SCHEDULE_STATIC ? self < parts : parts;
    size_t done = 0;
    working = true;
    for (size_t turn = 0; turn < turns;) {
        const rt_range items = claim(crew, (self + turn) % parts);
        for (size_t i = 0; i < items.count; i++)
            crew->task(crew->job, items.first + i, self);
        done += items.count;
        turn += !items.count;
    }
    working = false;
    if (done)
        rise(&crew->items_done, done, crew->items_given);
}

static void *help(void *member_)
{
    RT_STANDARD_STATE();
    const member *self = member_;
    rt_crew *crew = self->crew;
    const size_t index = (size_t)(self - crew->members);
    rt_unpin_thread();
    for (uint64_t seen = 0;;) {
        await(&crew->loops_begun, seen + 1, helper_watches, helper_yields);
        seen = crew->loops_begun.count;
        if (crew->dismissed)
            return NULL;
        work(crew, index);
    }
}

void rt_crew_run(rt_crew *crew, size_t items, rt_task *task, void *job)
{
    crew->task = task;
    crew->job = job;
    crew->items = items;
    crew->items_given += items;
    const size_t parts = rt_min(crew->size, items);
    atomic_store_explicit(&crew->parts, parts, memory_order_relaxed);
    for (size_t m = 0; m < parts; m++)
        atomic_store_explicit(&crew->members[m].unclaimed, rt_part_of(items, crew->size, m).count,
                              memory_order_release);
    rise(&crew->loops_begun, 1, 0);
    work(crew, 0);
    /* In a crowd, the helper that it waits for may be waiting for this core. */
    await(&crew->items_done, crew->items_given, crew->crowded ? 0 : caller_watches,
          crew->crowded ? caller_watches : 0);
}

rt_crew *rt_crew_create(size_t members, rt_schedule schedule)
{
    RT_SCOPED rt_arena arena = {0};
    rt_crew *crew = RT_NEW(&arena, rt_crew, 1);
    member *list = RT_NEW(&arena, member, members);
    if (!crew || !list)
        return NULL;
    *crew = (rt_crew){
        .arena = rt_arena_take(&arena),
        .members = list,
        .size = 1,
        .schedule = schedule,
        .crowded = members > (size_t)rt_machine()->hardware_threads,
        .loops_begun = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
        .items_done = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER}};
    for (; crew->size < members; crew->size++) {
        member *helper = &list[crew->size];
        helper->crew = crew;
        if (pthread_create(&helper->thread, NULL, help, helper) != 0)
            break;
    }
    return crew;
}

void rt_crew_free(rt_crew *crew)
{
    if (!crew)
        return;
    crew->dismissed = true;
    rise(&crew->loops_begun, 1, 0);
    for (size_t m = 1; m < crew->size; m++)
        pthread_join(crew->members[m].thread, NULL);
    rt_arena_release(&crew->arena);
}
