/* reprosum's accumulators inside a task: on its own thread, and with the context's instruction set.
 */
#ifndef RT_RUNTIME_SUMS_H
#define RT_RUNTIME_SUMS_H

#include "runtime/context.h"

#include <assert.h>
#include <reprosum.h>

#define RT_TASK_SUMS(context) RS_OPTIONS(.threads = 1, .isa = (rs_isa)(context)->execution.isa)

static inline void rt_exact_add(rs_exact *sum, const rt_context *context, const double *x,
                                size_t count)
{
    const rs_status status = rs_exact_add(sum, rs_doubles(x, count), RT_TASK_SUMS(context));
    assert(status == RS_OK); /* the context's instruction set is known to be present */
    (void)status;
}

static inline void rt_bound_add(rs_bound *bound, const rt_context *context, const double *x,
                                size_t count)
{
    const rs_status status = rs_bound_add(bound, rs_doubles(x, count), RT_TASK_SUMS(context));
    assert(status == RS_OK);
    (void)status;
}

#endif
