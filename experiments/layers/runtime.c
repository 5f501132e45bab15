#include "bench.h"
#include "runtime/collective.h"
#include "runtime/parallel.h"

enum { CALLS = 1000, WORDS = 65536 };

static void do_nothing(void *job, size_t item, size_t thread)
{
    (void)job, (void)item, (void)thread;
}

static void start_loops(void *context)
{
    for (size_t call = 0; call < CALLS; call++)
        rt_parallel_for(context, 2, do_nothing, NULL);
}

static rt_status reduce_on_shard(const rt_context *shard, void *user)
{
    (void)user;
    RT_SCOPED rt_arena scratch = {0};
    int64_t *words = RT_NEW(&scratch, int64_t, WORDS);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t call = 0; call < CALLS; call++)
        RT_TRY(rt_all_reduce(shard, words, WORDS, RT_SUM_INT64));
    return RT_OK;
}

static void reduce(void *context)
{
    must(rt_run_shards(context, 2, reduce_on_shard, NULL));
}

void bench_runtime(void)
{
    void *context = (void *)bench_context((rt_execution){.threads = 2});
    measure("Empty parallel loop", "2 threads", "loop", CALLS, start_loops, context);
    measure("All-reduce of 512 KiB", "2 shards", "word", (size_t)CALLS * WORDS, reduce, context);
}
