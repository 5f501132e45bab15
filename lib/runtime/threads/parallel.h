/* The one parallel loop of the layers above. */
#ifndef RT_RUNTIME_THREADS_PARALLEL_H
#define RT_RUNTIME_THREADS_PARALLEL_H

#include "runtime/context.h"
#include "runtime/loops.h"

/* `thread` is below rt_threads(context), and no two tasks that run at once share it. */
typedef void rt_task(void *job, size_t item, size_t thread);

/* Runs `task` for each item in [0, items), in any order, on the context's threads and schedule.
 * The caller is in the standard state (host_state.h), and so is every task. A loop within a task
 * stays on that task's thread. */
void rt_parallel_for(const rt_context *context, size_t items, rt_task *task, void *job);

/* rt_parallel_for, but once the context is cancelled it starts no more items, and fails. A long
 * task may also look at rt_is_cancelled, and return early. */
RT_CHECKED rt_status rt_parallel_for_unless_cancelled(const rt_context *context, size_t items,
                                                      rt_task *task, void *job);

/* Whether work of this cost, counted in updates of a histogram's cell, repays moving
 * its data to other cores. The static and guided schedules do not weigh that: they are there to
 * vary the order of work, and share all of it. */
bool rt_worth_sharing(const rt_context *context, size_t cost);

/* rt_parallel_for, for a loop that may not be worth sharing. */
void rt_parallel_for_cost(const rt_context *context, size_t items, size_t cost, rt_task *task,
                          void *job);

/* The same for a pass that costs about 1 for each row, which is given blocks of `length` rows. */
typedef void rt_block_task(void *job, rt_range block, size_t thread);
void rt_parallel_for_blocks(const rt_context *context, size_t rows, size_t length,
                            rt_block_task *task, void *job);

#endif
