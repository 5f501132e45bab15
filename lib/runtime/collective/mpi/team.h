/* The ranks of a communicator, and how they keep from waiting for each other in vain.
 *
 * MPI cannot cancel a collective. So none begins before a meeting, one small all-reduce, has shown
 * that every rank is about to make that same call. A rank that fails goes to the next meeting to
 * say so, and all then leave with its message and with nothing pending. */
#ifndef RT_RUNTIME_COLLECTIVE_MPI_TEAM_H
#define RT_RUNTIME_COLLECTIVE_MPI_TEAM_H

#include "runtime/messages/error.h"

#include <reprotree/mpi.h>

enum { RT_USUAL_TIMEOUT_SECONDS = 1800 };
enum { RT_DATA_TAG, RT_CALL_TAG, RT_ANSWER_TAG };

typedef struct rt_team {
    MPI_Comm comm; /* a duplicate, for us alone */
    int rank, ranks;
    double timeout;                          /* in seconds */
    size_t most_count;                       /* in one MPI call, which takes it as an int */
    int *counts, *starts;                    /* scratch, for each rank */
    int64_t inbox[1 << 14], outbox[1 << 14]; /* of a reduce-scatter; they stay in cache */

    int64_t minutes[3]; /* of a meeting, which after RT_ERROR_NETWORK may still be pending */
    struct {
        rt_status status; /* the first one */
        char message[RT_MESSAGE_BYTES];
    } failure;
} rt_team;

/* The team is closed even after a failure. Closing is the last meeting, and returns the first
 * failure of any rank. */
RT_CHECKED rt_status rt_team_open(rt_team **team, MPI_Comm comm);
RT_CHECKED rt_status rt_team_close(rt_team *team);

/* Succeeds if all ranks come with the same purpose, a hash of the call that they are to make. */
RT_CHECKED rt_status rt_team_meet(rt_team *team, uint64_t purpose);

/* Takes what the function that started a request returned, and waits for that. It fails, with
 * RT_ERROR_NETWORK, once some rank has been silent for the timeout (waiting.c). */
RT_CHECKED rt_status rt_team_wait(rt_team *team, int started, MPI_Request *request);

/* Records a failure that the other ranks cannot be told of. */
RT_CHECKED rt_status rt_team_lose(rt_team *team, const char *message);

/* As rt_collective.abort. */
void rt_team_abort(void *team, rt_status status, const char *message);

/* Takes what an MPI function returned. */
RT_CHECKED rt_status rt_team_check(rt_team *team, int code);

rt_collective rt_team_collective(rt_team *team);

#endif
