/* The ranks of one collective call. */
#ifndef RS_MPI_TEAM_H
#define RS_MPI_TEAM_H

#include "reprosum/job/job.h"

#include <reprosum_mpi.h>

static inline rs_status rs_mpi_checked(int code)
{
    return code == MPI_SUCCESS ? RS_OK : RS_ERROR_MPI;
}

/* Fails, without calling on the others, if MPI is not running or this rank is not among them. */
RS_CHECKED rs_status rs_count_ranks(size_t *ranks, MPI_Comm comm);

/* Gives all ranks one status: a failure of any, or else RS_ERROR_MISMATCH if their jobs differ, or
 * RS_ERROR_LENGTH if their `length`s do. A rank that has failed need have no job. */
RS_CHECKED rs_status rs_agree(rs_status mine, const rs_job *job, size_t length, MPI_Comm comm);

#endif
