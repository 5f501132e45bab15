/* The routes by which the partition divides rows. */
#ifndef RT_TREE_GROW_ROUTE_H
#define RT_TREE_GROW_ROUTE_H

#include "tree/grow/kernels.h"

/* `apart` is NULL for a numeric split. */
static inline rt_route rt_route_of(const rt_matrix *matrix, const rt_split *split,
                                   const uint64_t *apart)
{
    const rt_bin_column *column = &matrix->columns[split->segment];
    return (rt_route){.bins = column->bins,
                      .log_width = column->log_width,
                      .entry_rows = column->entry_rows,
                      .entries = column->count,
                      .zero_bin = column->zero_bin,
                      .last_left = split->bin,
                      .missing_bin = (uint32_t)matrix->cuts->segments[split->segment].bins,
                      .missing_left = split->missing_left,
                      .apart = apart};
}

/* Rows whose flag is 0 go left. */
static inline rt_route rt_route_of_flags(const uint8_t *flags)
{
    return (rt_route){.bins = flags};
}

#endif
