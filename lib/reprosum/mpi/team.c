#include "reprosum/mpi/team.h"

rs_status rs_count_ranks(size_t *ranks, MPI_Comm comm)
{
    int started = 0, ended = 0, joins_groups = 0, size = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return RS_ERROR_MPI;
    if (comm == MPI_COMM_NULL)
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_mpi_checked(MPI_Comm_test_inter(comm, &joins_groups)));
    RS_TRY(rs_mpi_checked(MPI_Comm_size(comm, &size)));
    *ranks = (size_t)size;
    return joins_groups ? RS_ERROR_ARGUMENT : RS_OK;
}

/* All that decides a result but the terms, six bits for each. */
static int64_t choices_of(const rs_job *job)
{
    const rs_options *o = &job->options;
    const int choices[] = {o->method,      o->rounding,    o->folds,         o->bound, o->grid_bits,
                           job->precision, job->operation, o->skip_nan != 0, o->parts};
    int64_t packed = 0;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        packed = packed << 6 | choices[i];
    return packed;
}

rs_status rs_agree(rs_status mine, const rs_job *job, size_t length, MPI_Comm comm)
{
    /* Values are equal if their maximum is also the complement of their complements'. */
    const int64_t choices = mine == RS_OK ? choices_of(job) : 0;
    const int64_t ddof = mine == RS_OK ? (int64_t)rs_bits_of(job->options.ddof + 0.0) : 0;
    int64_t most[] = {mine, choices, ~choices, ddof, ~ddof, (int64_t)length, ~(int64_t)length};
    RS_TRY(rs_mpi_checked(
        MPI_Allreduce(MPI_IN_PLACE, most, sizeof most / sizeof *most, MPI_INT64_T, MPI_MAX, comm)));
    if (most[0] != RS_OK)
        return (rs_status)most[0];
    return most[1] != ~most[2] || most[3] != ~most[4] ? RS_ERROR_MISMATCH
           : most[5] != ~most[6]                      ? RS_ERROR_LENGTH
                                                      : RS_OK;
}
