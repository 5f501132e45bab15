#include "runtime/parallel.h"

#include "runtime/host_state.h"
#include "support/float_modes.h"
#include "support/numbers.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 9 };

typedef struct tally {
    size_t threads;
    atomic_int *visits;
    atomic_int running[MOST_THREADS], tasks_run[MOST_THREADS];
    atomic_int bad_threads, bad_modes;
} tally;

static void visit(void *tally_, size_t item, size_t thread)
{
    tally *t = tally_;
    t->visits[item]++;
    t->bad_modes += current_float_mode() != DEFAULT_FLOAT_MODE;
    if (thread >= t->threads || t->running[thread]++) {
        t->bad_threads++;
        return;
    }
    if (item < 2)
        sched_yield(); /* lets other tasks overlap this one even on one core */
    t->tasks_run[thread]++;
    t->running[thread]--;
}

static const tally *assert_visits_each_once(rt_execution execution, size_t items)
{
    tally *t = ARRAY(tally, 1);
    t->threads = (size_t)execution.threads;
    t->visits = ARRAY(atomic_int, items + 1);
    rt_parallel_for(test_context(execution), items, visit, t);
    for (size_t item = 0; item <= items; item++)
        assert_that(t->visits[item] == (item < items));
    assert_that(!t->bad_threads && !t->bad_modes);
    return t;
}

Test(parallel, visits_each_item_once_on_every_schedule)
{
    for (rt_schedule schedule = 0; schedule <= RT_SCHEDULE_GUIDED; schedule++)
        for (int threads = 1; threads <= MOST_THREADS; threads++)
            for_each_trial(8)
                assert_visits_each_once((rt_execution){.threads = threads, .schedule = schedule},
                                        random_length(3000));
}

Test(parallel, honours_more_threads_than_cores)
{
    const tally *t = assert_visits_each_once(
        (rt_execution){.threads = MOST_THREADS, .schedule = RT_SCHEDULE_STATIC}, 2 * MOST_THREADS);
    for (size_t thread = 0; thread < MOST_THREADS; thread++)
        assert_that(t->tasks_run[thread] == 2);
}

Test(parallel, shares_workers_with_a_host_that_set_their_float_mode)
{
    enum { THREADS = 4 };
    for (int mode = 1; mode < FLOAT_MODES; mode++) {
        set_float_mode(mode); /* LLVM's OpenMP undoes what a region does to the first thread */
#pragma omp parallel num_threads(THREADS)
        set_float_mode(mode);
        {
            RT_STANDARD_STATE();
            assert_visits_each_once(
                (rt_execution){.threads = THREADS, .schedule = RT_SCHEDULE_STATIC}, THREADS);
        }
        int modes[THREADS];
#pragma omp parallel num_threads(THREADS)
        modes[omp_get_thread_num()] = current_float_mode();
        for (int thread = 0; thread < THREADS; thread++)
            assert_that(modes[thread] == mode);
    }
}

Test(loops, blocks_and_parts_cover_a_range_in_order)
{
    for (size_t total = 0; total < 40; total++) {
        for (size_t n = 1; n < 45; n++) {
            size_t by_parts = 0, by_blocks = 0;
            for (size_t i = 0; i < n; i++) {
                const rt_range part = rt_part_of(total, n, i);
                assert_that(part.first == by_parts && part.count - total / n <= 1);
                by_parts += part.count;
            }
            for (size_t i = 0; i < rt_ceil_div(total, n); i++) {
                const rt_range block = rt_block_of(total, n, i);
                assert_that(block.first == by_blocks && block.count >= 1 && block.count <= n);
                by_blocks += block.count;
            }
            assert_that(by_parts == total && by_blocks == total);
        }
    }
    assert_that(rt_ceil_div(SIZE_MAX, 2) == SIZE_MAX / 2 + 1);
}
