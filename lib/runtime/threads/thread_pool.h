/* A thread and its helpers, which share the items of its loops.
 *
 * Each member starts on its own part of the items, so that from loop to loop it meets the same
 * memory, and then takes what the others have left. A loop ends when its items are done, not when
 * every member has come by: a helper that the system has put aside delays no one unless it holds an
 * item. An OpenMP region cannot offer that. */
#ifndef RT_RUNTIME_THREADS_THREAD_POOL_H
#define RT_RUNTIME_THREADS_THREAD_POOL_H

#include "runtime/threads/parallel.h"

typedef struct rt_thread_pool rt_thread_pool;

/* The caller is member 0. The thread pool is smaller if the system refuses threads, and NULL if it
 * refuses memory. */
rt_thread_pool *rt_thread_pool_create(size_t members, rt_schedule schedule);
void rt_thread_pool_free(rt_thread_pool *pool);

/* For the thread that created the thread pool, one loop at a time. */
void rt_thread_pool_run(rt_thread_pool *pool, size_t items, rt_task *task, void *job);

/* Whether this thread is running a task of some thread pool. */
bool rt_in_pool_loop(void);

#endif
