/* A thread and its helpers, which share the items of its loops.
 *
 * Each member starts on its own part of the items, so that from loop to loop it meets the same
 * memory, and then takes what the others have left. A loop ends when its items are done, not when
 * every member has come by: a helper that the system has put aside delays no one unless it holds an
 * item. An OpenMP region cannot offer that. */
#ifndef RT_RUNTIME_THREADS_THREAD_POOL_H
#define RT_RUNTIME_THREADS_THREAD_POOL_H

#include "runtime/threads/parallel.h"

typedef struct rt_crew rt_crew;

/* The caller is member 0. The crew is smaller if the system refuses threads, and NULL if it
 * refuses memory. */
rt_crew *rt_crew_create(size_t members, rt_schedule schedule);
void rt_crew_free(rt_crew *crew);

/* For the thread that created the crew, one loop at a time. */
void rt_crew_run(rt_crew *crew, size_t items, rt_task *task, void *job);

/* Whether this thread is running a task of some crew. */
bool rt_in_crew_loop(void);

#endif
