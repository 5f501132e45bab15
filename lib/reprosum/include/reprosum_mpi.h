/* reprosum across the ranks of an MPI program.
 *
 *     double total;
 *     rs_status status = rs_mpi_sum(&total, rs_doubles(mine, n), NULL, MPI_COMM_WORLD);
 *
 * Apart from the controls, a result has the bits that one process gets from all the terms, however
 * many ranks hold them, and in whatever order MPI reduces. */
#ifndef REPROSUM_MPI_H
#define REPROSUM_MPI_H

#include <mpi.h>
#include <reprosum.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Operations ----
 *
 * Each is collective over an intra-communicator, and gives every rank the same result and the same
 * status: if one rank's arguments are invalid, all fail. Of the options, only `threads` and `isa`
 * may differ among ranks. A rank may have no terms, but must still give their type. */

RS_CHECKED rs_status rs_mpi_reduce(double *result, rs_operation operation, rs_array x,
                                   const rs_array *y, const rs_options *options, MPI_Comm comm);
RS_CHECKED rs_status rs_mpi_sum(double *result, rs_array x, const rs_options *options,
                                MPI_Comm comm);
RS_CHECKED rs_status rs_mpi_abs_sum(double *result, rs_array x, const rs_options *options,
                                    MPI_Comm comm);
RS_CHECKED rs_status rs_mpi_mean(double *result, rs_array x, const rs_options *options,
                                 MPI_Comm comm);
RS_CHECKED rs_status rs_mpi_norm(double *result, rs_array x, const rs_options *options,
                                 MPI_Comm comm);
RS_CHECKED rs_status rs_mpi_dot(double *result, rs_array x, rs_array y, const rs_options *options,
                                MPI_Comm comm);

/* In place of MPI_Allreduce with MPI_SUM: sums[i] is rs_sum of every rank's x[i]. All ranks give
 * one length and type. `sums` may be x's own packed doubles. The terms travel as they are, so the
 * traffic is that of an ordinary all-reduce. RS_ERROR_MPI may leave `sums` partly written. */
RS_CHECKED rs_status rs_mpi_allreduce(double *sums, rs_array x, const rs_options *options,
                                      MPI_Comm comm);

/* ---- Accumulators, for any reduction or scan of your own ----
 *
 *     MPI_Reduce(&mine, &all, 1, rs_mpi_exact_type(), rs_mpi_merge_op(), 0, comm);
 *
 * Call these while MPI is running. The library owns the handles. An rs_bound is two rs_exact, and
 * an rs_moments five. */

MPI_Datatype rs_mpi_exact_type(void);
MPI_Datatype rs_mpi_binned_type(void);
MPI_Datatype rs_mpi_gridded_type(void);

/* Merges accumulators of those three types, and no others. An operator cannot fail, so where
 * merging would, as for different folds or grids, the result's value is NaN. */
MPI_Op rs_mpi_merge_op(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
