/* A command as one of several ranks. */
#ifndef CLI_RANKS_RANKS_H
#define CLI_RANKS_RANKS_H

#include "support/command.h"

#include <jansson.h>

/* ---- mpi.c, or no_mpi.c in a build without it ---- */

/* Runs the command as a rank of MPI_COMM_WORLD, or if `parsed` is a failure, reports that. On
 * return MPI has ended, and the failure of any rank has been printed once. */
RT_CHECKED rt_status run_as_rank(request *r, const command *c, rt_status parsed);

/* Its name and version, or "none". */
rt_phrase mpi_library(void);

/* ---- ranks.c ---- */

/* Silences all ranks but the first, and checks that they were asked for the same. */
RT_CHECKED rt_status join_ranks(request *r, const rt_context *context);

/* An array of each rank's host, threads and device. The caller releases it. */
RT_CHECKED rt_status list_places(json_t **places, const rt_context *context);

/* What this rank has given to the collective, up to a moment before training and since. */
json_t *traffic_json(const rt_context *context, const rt_traffic *before_training);

/* Writes some of this rank's rows. It need not check its writes. */
typedef rt_status row_writer(FILE *stream, const void *content, size_t first, size_t count);

/* Has every rank write its rows of a table that was read, and passes the text on to rank 0's stream
 * in the order of the files. The other ranks' stream is not used. */
RT_CHECKED rt_status write_all_rows(FILE *stream, const rt_context *context, const rt_table *table,
                                    row_writer *write, const void *content);

#endif
