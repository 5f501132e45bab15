#include "runtime/threads/parallel.h"

#include "runtime/host_state.h"
#include "support/float_modes.h"
#include "support/numbers.h"

#include <dirent.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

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
    for (rt_schedule schedule = 0; schedule <= RT_SCHEDULE_OPENMP; schedule++)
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

Test(parallel, helpers_do_not_inherit_the_float_mode_of_their_host)
{
    for (int mode = 1; mode < FLOAT_MODES; mode++) {
        set_float_mode(mode);
        {
            RT_STANDARD_STATE();
            const int threads = 2 + mode % 2;
            assert_visits_each_once(
                (rt_execution){.threads = threads, .schedule = RT_SCHEDULE_STATIC}, 8);
        }
        assert_that(current_float_mode() == mode);
    }
}

typedef struct holdup {
    size_t items;
    atomic_size_t begun, done;
} holdup;

/* The first item to begin lasts until all others are done. */
static void hold_up(void *holdup_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    holdup *h = holdup_;
    for (const bool first = h->begun++ == 0; first && h->done < h->items - 1;)
        sched_yield();
    h->done++;
}

Test(parallel, the_items_of_a_thread_that_is_held_up_go_to_the_others)
{
    for (int threads = 2; threads <= MOST_THREADS; threads++) {
        holdup h = {.items = 100};
        rt_parallel_for(test_context((rt_execution){.threads = threads}), h.items, hold_up, &h);
        assert_that(h.done == h.items);
    }
}

static void add_item(void *sum, size_t item, size_t thread)
{
    (void)thread;
    *(atomic_size_t *)sum += item + 1;
}

static bool loop_adds_up(const rt_context *context, size_t items)
{
    atomic_size_t sum = 0;
    rt_parallel_for(context, items, add_item, &sum);
    return sum == items * (items + 1) / 2;
}

/* Helpers come late to these, and after a pause they are asleep. */
Test(parallel, a_run_of_short_loops_loses_and_repeats_nothing)
{
    for_each_trial(12) {
        const rt_context *context = random_context();
        size_t wrong = 0;
        for (size_t loop = 0; loop < 2000; loop++) {
            wrong += !loop_adds_up(context, random_below(10));
            if (loop % 400 == 0)
                usleep(2000);
        }
        assert_that(wrong == 0);
    }
}

Test(parallel, only_the_default_schedule_keeps_small_work_on_one_thread)
{
    const rt_context *usual = test_context((rt_execution){.threads = 2});
    assert_that(!rt_worth_sharing(usual, 100) && rt_worth_sharing(usual, 1000000));
    for (rt_schedule schedule = RT_SCHEDULE_STATIC; schedule <= RT_SCHEDULE_GUIDED; schedule++)
        assert_that(
            rt_worth_sharing(test_context((rt_execution){.threads = 2, .schedule = schedule}), 1));
}

static size_t count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void *run_a_loop(void *context)
{
    return loop_adds_up(context, 100) ? context : NULL;
}

Test(parallel, helpers_end_with_the_thread_that_they_helped)
{
    void *context = (void *)test_context((rt_execution){.threads = 5}), *result = NULL;
    const size_t before = count_threads();
    pthread_t thread;
    assert_that(before > 0 && pthread_create(&thread, NULL, run_a_loop, context) == 0);
    assert_that(pthread_join(thread, &result) == 0 && result == context);
    while (count_threads() != before) /* a joined thread may still be listed */
        sched_yield();
}

static void run_inner_loop(void *context, size_t item, size_t thread)
{
    (void)item, (void)thread;
    if (!loop_adds_up(context, 50))
        abort();
}

Test(parallel, a_loop_within_a_task_takes_no_more_threads)
{
    const rt_context *context =
        test_context((rt_execution){.threads = 3, .schedule = RT_SCHEDULE_STATIC});
    assert_that(loop_adds_up(context, 10));
    const size_t before = count_threads();
    rt_parallel_for(context, 10, run_inner_loop, (void *)context);
    assert_that(count_threads() == before);
}

Test(parallel, a_loop_within_a_hosts_openmp_region_takes_no_more_threads)
{
    enum { THREADS = 4 };
    const rt_context *context = test_context((rt_execution){.threads = THREADS});
    omp_set_max_active_levels(1);
    const size_t before = count_threads();
#pragma omp parallel num_threads(THREADS)
    run_inner_loop((void *)context, 0, 0);
    assert_that(count_threads() == before + THREADS - 1);
}

Test(parallel, a_forked_child_gets_helpers_of_its_own)
{
    const rt_context *context =
        test_context((rt_execution){.threads = 3, .schedule = RT_SCHEDULE_STATIC});
    assert_that(loop_adds_up(context, 100));
    const pid_t child = fork();
    if (child == 0)
        _exit(!loop_adds_up(context, 100));
    int status = 0;
    assert_that(waitpid(child, &status, 0) == child && status == 0);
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
