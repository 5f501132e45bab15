/* The operations that give one number: the usual job, with the other ranks as its partners. */
#include "reprosum/math/environment.h"
#include "reprosum/mpi/team.h"

#include <stdlib.h>

typedef struct team {
    rs_partners partners;
    MPI_Comm comm;
    size_t ranks;
    void *small_states; /* room for one of each rank */
    bool failed;
} team;

/* A control, or the largest term. */
static int merge_in_rank_order(const team *t, void *state, const rs_summer *summer,
                               const rs_job *job)
{
    const size_t bytes = summer->state_bytes;
    const int code =
        MPI_Allgather(state, (int)bytes, MPI_BYTE, t->small_states, (int)bytes, MPI_BYTE, t->comm);
    summer->begin(state, job);
    for (size_t rank = 0; code == MPI_SUCCESS && rank < t->ranks; rank++)
        summer->merge(state, (char *)t->small_states + rank * bytes, job);
    return code;
}

static int merge_accumulators(const team *t, void *state, int count, MPI_Datatype type)
{
    return MPI_Allreduce(MPI_IN_PLACE, state, count, type, rs_mpi_merge_op(), t->comm);
}

static void merge_ranks(rs_partners *self, void *state, const rs_summer *summer, const rs_job *job)
{
    team *t = (team *)self;
    const int code =
        summer == &rs_exact_summer     ? merge_accumulators(t, state, 1, rs_mpi_exact_type())
        : summer == &rs_bound_summer   ? merge_accumulators(t, state, 2, rs_mpi_exact_type())
        : summer == &rs_moments_summer ? merge_accumulators(t, state, 5, rs_mpi_exact_type())
        : summer == &rs_binned_summer  ? merge_accumulators(t, state, 1, rs_mpi_binned_type())
        : summer == &rs_gridded_summer ? merge_accumulators(t, state, 1, rs_mpi_gridded_type())
                                       : merge_in_rank_order(t, state, summer, job);
    t->failed |= code != MPI_SUCCESS;
}

static rs_status run(double *result, rs_job *job, team *t)
{
    uint64_t terms = job->x.count;
    RS_TRY(rs_mpi_checked(MPI_Allreduce(MPI_IN_PLACE, &terms, 1, MPI_UINT64_T, MPI_SUM, t->comm)));
    t->partners = (rs_partners){terms, merge_ranks};
    job->partners = &t->partners;
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(rs_job_prepare(job));
    const double value = rs_result_for(job, (rs_span){0, job->x.count}, true);
    if (t->failed)
        return RS_ERROR_MPI;
    *result = value;
    return RS_OK;
}

rs_status rs_mpi_reduce(double *result, rs_operation operation, rs_array x, const rs_array *y,
                        const rs_options *options, MPI_Comm comm)
{
    team t = {.comm = comm};
    RS_TRY(rs_count_ranks(&t.ranks, comm));
    t.small_states = calloc(t.ranks, sizeof(rs_control));
    rs_job job = {0};
    const rs_status mine = !result           ? RS_ERROR_ARGUMENT
                           : !t.small_states ? RS_ERROR_MEMORY
                                             : rs_job_for(&job, operation, &x, y, options);
    rs_status status = rs_agree(mine, &job, 0, comm);
    if (status == RS_OK && mine == RS_OK)
        status = run(result, &job, &t);
    free(t.small_states);
    return status;
}

rs_status rs_mpi_sum(double *result, rs_array x, const rs_options *options, MPI_Comm comm)
{
    return rs_mpi_reduce(result, RS_SUM, x, NULL, options, comm);
}

rs_status rs_mpi_abs_sum(double *result, rs_array x, const rs_options *options, MPI_Comm comm)
{
    return rs_mpi_reduce(result, RS_ABS_SUM, x, NULL, options, comm);
}

rs_status rs_mpi_mean(double *result, rs_array x, const rs_options *options, MPI_Comm comm)
{
    return rs_mpi_reduce(result, RS_MEAN, x, NULL, options, comm);
}

rs_status rs_mpi_norm(double *result, rs_array x, const rs_options *options, MPI_Comm comm)
{
    return rs_mpi_reduce(result, RS_NORM, x, NULL, options, comm);
}

rs_status rs_mpi_dot(double *result, rs_array x, rs_array y, const rs_options *options,
                     MPI_Comm comm)
{
    return rs_mpi_reduce(result, RS_DOT, x, &y, options, comm);
}
