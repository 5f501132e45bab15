/* Weights as integers, which add up alike in any order. */
#ifndef RT_HIST_SORTING_WEIGHTS_H
#define RT_HIST_SORTING_WEIGHTS_H

#include "runtime/arena.h"

#include <reprotree/table.h>

/* Each row's weight in steps of a 62-bit grid, rounded as a hessian is; or NULL if the table has no
 * weights. */
RT_CHECKED rt_status rt_weights_in_steps(const int64_t **rounded, rt_arena *arena,
                                         const rt_context *context, const rt_table *table);

#endif
