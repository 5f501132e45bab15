/* Waiting for the other ranks, and naming those that keep all waiting.
 *
 * A collective does not tell who is missing. So a rank whose time is up calls the roll: it sends
 * every other a call, which those that are waiting too will answer. */
#include "runtime/arena.h"
#include "runtime/collective/mpi/team.h"
#include "runtime/messages/phrase.h"

#include <sched.h>
#include <string.h>

#define EAGER_SECONDS 1e-4 /* of a wait, before it offers its core; MPICH itself never does */
#define QUIET_SECONDS 0.1  /* of a wait, before it listens for calls */
#define ROLL_SECONDS 2.0

static void signal_to(const rt_team *t, int rank, int tag)
{
    MPI_Request sent = MPI_REQUEST_NULL;
    if (MPI_Isend(NULL, 0, MPI_BYTE, rank, tag, t->comm, &sent) == MPI_SUCCESS)
        MPI_Request_free(&sent);
}

/* The sender of a signal that has come, or -1. */
static int take_signal(const rt_team *t, int tag)
{
    int has_come = 0;
    MPI_Status from;
    if (MPI_Iprobe(MPI_ANY_SOURCE, tag, t->comm, &has_come, &from) != MPI_SUCCESS || !has_come)
        return -1;
    MPI_Recv(NULL, 0, MPI_BYTE, from.MPI_SOURCE, tag, t->comm, MPI_STATUS_IGNORE);
    return from.MPI_SOURCE;
}

/* Leaves a null request if it ends within so many seconds. */
static rt_status wait_for(rt_team *t, MPI_Request *request, double seconds)
{
    const double start = MPI_Wtime();
    double waited = 0;
    for (int ended = 0; *request != MPI_REQUEST_NULL && waited < seconds;
         waited = MPI_Wtime() - start) {
        RT_TRY(rt_team_check(t, MPI_Test(request, &ended, MPI_STATUS_IGNORE)));
        if (waited > EAGER_SECONDS)
            sched_yield();
        const int caller = waited > QUIET_SECONDS ? take_signal(t, RT_CALL_TAG) : -1;
        if (caller >= 0)
            signal_to(t, caller, RT_ANSWER_TAG);
    }
    return RT_OK;
}

/* Lists the ranks that do not answer, and says whether an earlier one than this does. */
static rt_status call_roll(rt_listing *silent, bool *is_first, rt_team *t, MPI_Request *request)
{
    RT_SCOPED rt_arena scratch = {0};
    bool *is_here = RT_NEW(&scratch, bool, (size_t)t->ranks);
    RT_TRY(rt_arena_status(&scratch));
    while (take_signal(t, RT_ANSWER_TAG) >= 0) /* to an earlier call */
        ;
    for (int rank = 0; rank < t->ranks; rank++)
        if (rank != t->rank)
            signal_to(t, rank, RT_CALL_TAG);
    RT_TRY(wait_for(t, request, ROLL_SECONDS));
    for (int rank = t->rank; rank >= 0; rank = take_signal(t, RT_ANSWER_TAG))
        is_here[rank] = true;
    *is_first = !memchr(is_here, true, (size_t)t->rank);
    for (int rank = 0; rank < t->ranks; rank++)
        if (!is_here[rank])
            rt_listing_add(silent, rt_phrase_of("%d", rank).text);
    return RT_OK;
}

rt_status rt_team_wait(rt_team *t, int started, MPI_Request *request)
{
    RT_TRY(rt_team_check(t, started));
    rt_listing silent = {0};
    while (!silent.count) {
        bool is_first = true;
        RT_TRY(wait_for(t, request, t->timeout));
        if (*request != MPI_REQUEST_NULL)
            RT_TRY(call_roll(&silent, &is_first, t, request));
        if (!is_first) /* so that one rank speaks for all */
            RT_TRY(wait_for(t, request, RT_MPI_PATIENCE_SECONDS));
        if (*request == MPI_REQUEST_NULL)
            return RT_OK;
    }
    return rt_team_lose(
        t, rt_phrase_of(
               "rank%s %s stayed silent for %g seconds; if that was only slow, raise {timeout}",
               rt_plural(silent.count), rt_listing_phrase(&silent).text, t->timeout)
               .text);
}
