/* usage: mpirun mpi_collective SEED
 * Checks rt_run_ranks and its collective, and prints nothing unless something is wrong. */
#include "runtime/collective/mpi/team.h"
#include "support/collective_checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rt_status check_many(const rt_context *context, void *first_seed)
{
    rt_team *team = context->collective.self;
    for (uint64_t seed = *(uint64_t *)first_seed * 100, trial = 0; trial < 12; seed++, trial++) {
        if (trial == 8)
            team->most_count = 37; /* as if the parts were too long for an int */
        RT_TRY(check_collective(context, &seed));
    }
    return RT_OK;
}

/* Ranks from `*first` up fail, and the others go on calling. */
static rt_status fail_from(const rt_context *context, void *first)
{
    RT_TRY(rt_barrier(context));
    if (rt_rank(context) >= *(size_t *)first)
        return RT_FAIL(RT_ERROR_FILE, "no luck");
    REQUIRE(rt_barrier(context) == RT_ERROR_ABORTED && rt_barrier(context) == RT_ERROR_ABORTED);
    return RT_OK;
}

static rt_status fail_after_the_rest_are_done(const rt_context *context, void *unused)
{
    (void)unused;
    return rt_rank(context) == 1 ? RT_FAIL(RT_ERROR_FILE, "too late") : RT_OK;
}

static rt_status reduce_unlike_counts(const rt_context *context, void *unused)
{
    (void)unused;
    return rt_all_reduce(context, (int64_t[2]){0}, 1 + (rt_rank(context) == 1), RT_SUM_INT64);
}

static rt_status return_early(const rt_context *context, void *unused)
{
    (void)unused;
    return rt_rank(context) == 1 ? RT_OK : rt_barrier(context);
}

static bool fails(rt_work *work, void *user, rt_status status, const char *start, const char *end)
{
    const bool failed = rt_run_ranks(MPI_COMM_WORLD, NULL, work, user) == status;
    return failed && strstr(rt_error_message(), start) == rt_error_message() &&
           strstr(rt_error_message(), end);
}

/* Each failure leaves the communicator fit for the next run. */
static rt_status check_failures(void)
{
    REQUIRE(fails(fail_from, &(size_t){1}, RT_ERROR_FILE, "rank 1 on ", ": no luck"));
    REQUIRE(fails(fail_from, &(size_t){0}, RT_ERROR_FILE, "no luck", ""));
    REQUIRE(fails(fail_after_the_rest_are_done, NULL, RT_ERROR_FILE, "rank 1 on ", ": too late"));
    REQUIRE(
        fails(reduce_unlike_counts, NULL, RT_ERROR_ARGUMENT, "the ranks", "different collective"));
    REQUIRE(fails(return_early, NULL, RT_ERROR_ARGUMENT, "the ranks", "different collective"));
    return RT_OK;
}

int main(int argc, char **argv)
{
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    const bool needs_mpi =
        rt_run_ranks(MPI_COMM_WORLD, NULL, check_many, &seed) == RT_ERROR_ARGUMENT;
    int threading = 0, ranks = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!needs_mpi || (ranks > 1 && check_failures() != RT_OK) ||
        rt_run_ranks(MPI_COMM_WORLD, NULL, check_many, &seed) != RT_OK) {
        puts(rt_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
