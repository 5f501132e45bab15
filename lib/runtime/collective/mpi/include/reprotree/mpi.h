/* The collective interface on MPI. docs/distributed.md has the rest. */
#ifndef REPROTREE_MPI_H
#define REPROTREE_MPI_H

#include <mpi.h>
#include <reprotree/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Runs `work` on this rank, with a context whose collective joins the ranks of `comm`, all of which
 * make this call. MPI must be running, at least as MPI_THREAD_FUNNELED.
 *
 * `execution` may be NULL, and its collective is ignored. Ranks on one host share its cores, unless
 * `threads` is set, and take its GPUs in turn.
 *
 * Every rank returns the same status and message: those of the first failure, which ends the work
 * of all. The message names the rank, unless all failed alike, and `comm` can be used again. The
 * exception is RT_ERROR_NETWORK, as when this rank failed and the others did not hear of it within
 * RT_MPI_PATIENCE_SECONDS. Then report the message from here, and call MPI_Abort. */
RT_CHECKED rt_status rt_run_ranks(MPI_Comm comm, const rt_execution *execution, rt_work *work,
                                  void *user);

enum { RT_MPI_PATIENCE_SECONDS = 10 };

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
