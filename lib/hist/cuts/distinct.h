/* The distinct values of lists that are spread over ranks. */
#ifndef RT_HIST_CUTS_DISTINCT_H
#define RT_HIST_CUTS_DISTINCT_H

#include "hist/cuts/quantiles.h"
#include "runtime/arena.h"

/* Replaces this rank's share of each list with the distinct keys of all ranks' shares, which are
 * put in `arena` and have no weights. The number of collective calls does not grow with `count`. */
RT_CHECKED rt_status rt_list_distinct(rt_sorted *lists, size_t count, rt_arena *arena,
                                      const rt_context *context);

#endif
