/* All of the command line's calls of MPI. */
#include "ranks/ranks.h"
#include "sum/sum.h"
#include "support/report.h"

#include <reprosum_mpi.h>
#include <reprotree/mpi.h>
#include <string.h>

typedef struct job {
    request *request;
    const command *command;
    rt_status parsed;
    char complaint[RT_MESSAGE_BYTES];
} job;

static rt_status run_job(const rt_context *context, void *job_)
{
    const job *j = job_;
    if (j->parsed != RT_OK)
        return RT_FAIL(j->parsed, "%s", j->complaint);
    RT_TRY(join_ranks(j->request, context));
    RT_TRY(j->command->run(j->request, context));
    return flush_output();
}

rt_status run_as_rank(request *r, const command *c, rt_status parsed)
{
    job j = {r, c, .parsed = parsed};
    snprintf(j.complaint, sizeof j.complaint, "%s", rt_error_message());
    int threading = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const rt_status status =
        rt_run_ranks(MPI_COMM_WORLD, parsed == RT_OK ? &r->execution : NULL, run_job, &j);

    /* Before any rank ends, since the launcher then kills the rest. */
    if (status == RT_ERROR_NETWORK || (status != RT_OK && rank == 0))
        print_error(rt_error_message());
    if (status == RT_ERROR_NETWORK)
        MPI_Abort(MPI_COMM_WORLD, EXIT_TROUBLE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}

rt_phrase mpi_library(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));) /* as MPICH has */
        *tab = ' ';
    rt_phrase name;
    snprintf(name.text, sizeof name.text, "%.200s", text);
    return name;
}

rt_status operate_on_ranks(double *result, const problem *p, const rs_options *options)
{
    RT_TRY(rt_barrier(p->context)); /* a rank that has failed would not come to the sum */
    return adopt_status(
        rs_mpi_reduce(result, p->request->sum.operation, p->x, &p->y, options, MPI_COMM_WORLD), p);
}
