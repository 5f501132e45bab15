#include "runtime/collective/mpi/team.h"

#include "runtime/loops.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* All three are minimised. Purposes are equal if their least is also their greatest. */
enum { FIRST_FAILED, LEAST_PURPOSE, NOT_GREATEST_PURPOSE };
enum { CLOSING = 0 }; /* a purpose */

static void record(rt_team *t, rt_status status, const char *message, bool names_rank)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    t->failure.status = status;
    if (names_rank)
        snprintf(t->failure.message, RT_MESSAGE_BYTES, "rank %d on %.64s: %.930s", t->rank, host,
                 message);
    else
        snprintf(t->failure.message, RT_MESSAGE_BYTES, "%s", message);
}

static rt_status fail_again(const rt_team *t)
{
    return RT_FAIL(t->failure.status == RT_ERROR_NETWORK ? RT_ERROR_NETWORK : RT_ERROR_ABORTED,
                   "%s", t->failure.message);
}

rt_status rt_team_check(rt_team *t, int code)
{
    if (code == MPI_SUCCESS)
        return RT_OK;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, cause, &length);
    record(t, RT_ERROR_NETWORK, cause, true);
    return fail_again(t);
}

rt_status rt_team_lose(rt_team *t, const char *message)
{
    record(t, RT_ERROR_NETWORK, message, false);
    return fail_again(t);
}

/* ---- Meetings ---- */

static int call_meeting(MPI_Request *meeting, rt_team *t, bool failed, uint64_t purpose)
{
    t->minutes[FIRST_FAILED] = failed ? t->rank : t->ranks;
    t->minutes[LEAST_PURPOSE] = (int64_t)purpose;
    t->minutes[NOT_GREATEST_PURPOSE] = (int64_t)~purpose;
    return MPI_Iallreduce(MPI_IN_PLACE, t->minutes, RT_COUNT_OF(t->minutes), MPI_INT64_T, MPI_MIN,
                          t->comm, meeting);
}

static bool came_alike(const rt_team *t)
{
    return t->minutes[LEAST_PURPOSE] == ~t->minutes[NOT_GREATEST_PURPOSE];
}

static rt_status hear_failure(rt_team *t)
{
    RT_TRY(rt_team_check(t, MPI_Bcast(&t->failure, sizeof t->failure, MPI_BYTE,
                                      (int)t->minutes[FIRST_FAILED], t->comm)));
    return fail_again(t);
}

rt_status rt_team_meet(rt_team *t, uint64_t purpose)
{
    if (t->failure.status != RT_OK)
        return fail_again(t);
    MPI_Request meeting = MPI_REQUEST_NULL;
    RT_TRY(rt_team_wait(t, call_meeting(&meeting, t, false, purpose), &meeting));
    if (t->minutes[FIRST_FAILED] < t->ranks)
        return hear_failure(t);
    if (came_alike(t))
        return RT_OK;
    record(t, RT_ERROR_ARGUMENT,
           "the ranks have come to different collective calls; give all the same version, command "
           "and options",
           false);
    return fail_again(t);
}

/* The others may be far from their next meeting, or stuck. */
static bool is_heard_in_time(rt_team *t, const char *message)
{
    const double deadline = MPI_Wtime() + RT_MPI_PATIENCE_SECONDS;
    MPI_Request meeting = MPI_REQUEST_NULL;
    int ended = 0, code = call_meeting(&meeting, t, true, XXH3_64bits(message, strlen(message)));
    while (code == MPI_SUCCESS && !ended && MPI_Wtime() < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        code = MPI_Test(&meeting, &ended, MPI_STATUS_IGNORE);
    }
    return ended;
}

void rt_team_abort(void *team, rt_status status, const char *message)
{
    rt_team *t = team;
    if (t->failure.status != RT_OK)
        return;
    const bool heard = is_heard_in_time(t, message);
    record(t, heard ? status : RT_ERROR_NETWORK, message, !heard || !came_alike(t));
    if (heard)
        hear_failure(t);
}

/* ---- The team ---- */

rt_status rt_team_open(rt_team **team, MPI_Comm comm)
{
    int started = 0, ended = 0, joins_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended || comm == MPI_COMM_NULL ||
        MPI_Comm_test_inter(comm, &joins_groups) != MPI_SUCCESS || joins_groups)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "ranks need MPI to be running, and an intra-communicator");
    rt_team *t = *team = calloc(1, sizeof *t);
    if (!t)
        return RT_FAIL(RT_ERROR_NETWORK, "out of memory");
    t->most_count = INT_MAX;
    t->timeout = RT_USUAL_TIMEOUT_SECONDS;
    MPI_Comm_rank(comm, &t->rank);
    MPI_Comm_size(comm, &t->ranks);
    RT_TRY(rt_team_check(t, MPI_Comm_dup(comm, &t->comm)));
    RT_TRY(rt_team_check(t, MPI_Comm_set_errhandler(t->comm, MPI_ERRORS_RETURN)));
    t->counts = calloc((size_t)t->ranks, sizeof *t->counts);
    t->starts = calloc((size_t)t->ranks, sizeof *t->starts);
    if (!t->counts || !t->starts)
        rt_team_abort(t, RT_ERROR_MEMORY, "out of memory");
    return rt_team_meet(t, XXH3_64bits(rt_version(), strlen(rt_version())));
}

rt_status rt_team_close(rt_team *t)
{
    const rt_status status = rt_team_meet(t, CLOSING) == RT_OK ? RT_OK : t->failure.status;
    if (status == RT_ERROR_NETWORK) /* MPI may yet write to the minutes, so the team must stay */
        return status;
    MPI_Comm_free(&t->comm);
    free(t->counts);
    free(t->starts);
    free(t);
    return status;
}
