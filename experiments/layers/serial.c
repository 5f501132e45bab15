/* The part of a round that more cores would not speed up. The linker sends every shared loop
 * through here, so the product needs no clock of its own. */
#include "bench.h"
#include "runtime/threads/thread_pool.h"

#include <omp.h>

enum { ROWS = 1000000, FEATURES = 28, ROUNDS = 50 };

static _Thread_local double shared_seconds;
static _Thread_local size_t shared_loops;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(rt_thread_pool_run) __real_rt_thread_pool_run, __wrap_rt_thread_pool_run;

void __wrap_rt_thread_pool_run(rt_thread_pool *threads, size_t items, rt_task *task, void *job)
{
    const double start = omp_get_wtime();
    __real_rt_thread_pool_run(threads, items, task, job);
    shared_seconds += omp_get_wtime() - start;
    shared_loops++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void bench_serial_share(void)
{
    const rt_table *table =
        table_of((rt_synthesis){.objective = "binary", .rows = ROWS, .features = FEATURES});
    for (int threads = 2; threads <= 64; threads *= 32) {
        const bench_fit fit = open_fit(bench_context((rt_execution){.threads = threads}), table);
        shared_seconds = 0;
        shared_loops = 0;
        const double start = omp_get_wtime();
        for (size_t round = 0; round < ROUNDS; round++)
            must(rt_trainer_step(fit.trainer));
        const double all = omp_get_wtime() - start, serial = all - shared_seconds;
        print_line(json_pack("{s{si} s{s[f] s[f]} s{sI}}", "case", "threads", threads, "seconds",
                             "round", all / ROUNDS, "serial", serial / ROUNDS, "observed",
                             "shared_loops", (json_int_t)(shared_loops / ROUNDS)));
        close_fit(&fit);
    }
}
