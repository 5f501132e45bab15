/* The parallel loop. A calling thread keeps its pool until it ends, or needs a different one. */
#include "runtime/threads/parallel.h"

#include "reprosum/job/fork.h"
#include "reprosum/job/openmp.h"
#include "runtime/host_state.h"
#include "runtime/threads/thread_pool.h"

#include <pthread.h>

enum { LEAST_SHARED_COST = 40000, ITEM_BLOCKS = 16 };

static pthread_key_t own_pool;
static bool has_key;
static _Thread_local struct {
    size_t members;
    rt_schedule schedule;
} asked;

static void dismiss(void *pool)
{
    rt_thread_pool_free(pool);
}

/* The helpers did not come along. */
static void forget_pool_in_child(void)
{
    pthread_setspecific(own_pool, NULL);
}

static void prepare_for_pools(void)
{
    has_key = pthread_key_create(&own_pool, dismiss) == 0 &&
              pthread_atfork(NULL, NULL, forget_pool_in_child) == 0;
}

/* Host programs limit threads through OpenMP, so a pool is no larger than a region would be. */
static size_t allowed_members(const rt_context *context)
{
    if (rt_in_pool_loop() ||
        (omp_in_parallel() && omp_get_active_level() >= omp_get_max_active_levels()))
        return 1;
    return rt_min(rt_threads(context), (size_t)omp_get_thread_limit());
}

/* NULL if the caller is to work alone. */
static rt_thread_pool *pool_for(const rt_context *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_pools);
    const size_t members = allowed_members(context);
    if (members == 1 || !has_key)
        return NULL;
    rt_thread_pool *pool = pthread_getspecific(own_pool);
    if (pool && asked.members == members && asked.schedule == context->execution.schedule)
        return pool;
    rt_thread_pool_free(pool);
    asked.members = members;
    asked.schedule = context->execution.schedule;
    pool = rt_thread_pool_create(asked.members, asked.schedule);
    pthread_setspecific(own_pool, pool);
    return pool;
}

bool rt_worth_sharing(const rt_context *context, size_t cost)
{
    const rt_schedule schedule = context->execution.schedule;
    return rt_threads(context) > 1 &&
           (cost >= LEAST_SHARED_COST || schedule == RT_SCHEDULE_STATIC ||
            schedule == RT_SCHEDULE_GUIDED);
}

/* False if the caller is to work alone, as a forked child must (reprosum/job/fork.h). */
static bool run_on_openmp(const rt_context *context, size_t items, rt_task *task, void *job)
{
    const int members = rs_in_forked_child() ? 1 : (int)allowed_members(context);
    if (members == 1)
        return false;
#pragma omp parallel num_threads(members)
    {
        RT_STANDARD_STATE();
        const size_t thread = (size_t)omp_get_thread_num();
#pragma omp for schedule(dynamic) nowait
        for (size_t item = 0; item < items; item++)
            task(job, item, thread);
    }
    return true;
}

void rt_parallel_for_cost(const rt_context *context, size_t items, size_t cost, rt_task *task,
                          void *job)
{
    const bool is_shared = items > 1 && rt_worth_sharing(context, cost);
    const bool on_openmp = context->execution.schedule == RT_SCHEDULE_OPENMP;
    if (is_shared && on_openmp && run_on_openmp(context, items, task, job))
        return;
    rt_thread_pool *pool = is_shared && !on_openmp ? pool_for(context) : NULL;
    if (pool)
        rt_thread_pool_run(pool, items, task, job);
    else
        for (size_t item = 0; item < items; item++)
            task(job, item, 0);
}

void rt_parallel_for(const rt_context *context, size_t items, rt_task *task, void *job)
{
    rt_parallel_for_cost(context, items, SIZE_MAX, task, job);
}

typedef struct blocked {
    size_t rows, length;
    rt_block_task *task;
    void *job;
} blocked;

static void run_blocks(void *loop_, size_t item, size_t thread)
{
    const blocked *loop = loop_;
    const rt_range blocks = rt_block_of(rt_ceil_div(loop->rows, loop->length), ITEM_BLOCKS, item);
    for (size_t b = blocks.first; b < blocks.first + blocks.count; b++)
        loop->task(loop->job, rt_block_of(loop->rows, loop->length, b), thread);
}

void rt_parallel_for_blocks(const rt_context *context, size_t rows, size_t length,
                            rt_block_task *task, void *job)
{
    rt_parallel_for_cost(context, rt_ceil_div(rows, ITEM_BLOCKS * length), rows, run_blocks,
                         &(blocked){rows, length, task, job});
}

typedef struct cancellable {
    const rt_context *context;
    rt_task *task;
    void *job;
} cancellable;

static void run_unless_cancelled(void *loop_, size_t item, size_t thread)
{
    const cancellable *loop = loop_;
    if (!rt_is_cancelled(loop->context))
        loop->task(loop->job, item, thread);
}

rt_status rt_parallel_for_unless_cancelled(const rt_context *context, size_t items, rt_task *task,
                                           void *job)
{
    rt_parallel_for(context, items, run_unless_cancelled, &(cancellable){context, task, job});
    return rt_is_cancelled(context) ? rt_cancellation() : RT_OK;
}
