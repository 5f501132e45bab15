/* A rank's place on its host, and the run of its work. */
#include "runtime/collective/mpi/team.h"
#include "runtime/device/device.h"
#include "runtime/threads/topology.h"

typedef struct seat {
    int turn;  /* among the ranks of the host */
    int cores; /* that fall to it */
} seat;

static rt_status find_seat(seat *found, rt_team *t)
{
    int marks[RT_MOST_CORES], users[RT_MOST_CORES];
    rt_mark_own_cores(marks);
    MPI_Comm host = MPI_COMM_NULL;
    RT_TRY(rt_team_check(
        t, MPI_Comm_split_type(t->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host)));
    MPI_Comm_rank(host, &found->turn);
    RT_TRY(rt_team_check(t, MPI_Allreduce(marks, users, RT_MOST_CORES, MPI_INT, MPI_SUM, host)));
    found->cores = rt_share_of_cores(marks, users);
    return rt_team_check(t, MPI_Comm_free(&host));
}

static rt_status run_rank(rt_team *t, const rt_execution *given, rt_work *work, void *user)
{
    seat mine = {0};
    rt_execution execution;
    RT_TRY(find_seat(&mine, t));
    RT_TRY(rt_copy_sized(&execution, sizeof execution, given, "rt_execution"));
    const rt_collective collective = rt_team_collective(t);
    execution.collective = &collective;
    if (execution.timeout_seconds)
        t->timeout = (double)execution.timeout_seconds;
    if (!execution.threads)
        execution.threads = rt_default_threads(mine.cores);
    if (execution.device == RT_DEVICE_CUDA)
        RT_TRY(rt_select_gpu_in_turn(mine.turn));

    rt_context *context = NULL;
    RT_TRY(rt_context_create(&context, &execution));
    const rt_status status = work(context, user);
    rt_context_free(context);
    return status;
}

rt_status rt_run_ranks(MPI_Comm comm, const rt_execution *execution, rt_work *work, void *user)
{
    rt_team *team = NULL;
    rt_status status = rt_team_open(&team, comm);
    if (!team)
        return status;
    if (status == RT_OK)
        status = run_rank(team, execution, work, user);
    if (status != RT_OK)
        rt_team_abort(team, status, rt_error_message());
    return rt_team_close(team);
}
