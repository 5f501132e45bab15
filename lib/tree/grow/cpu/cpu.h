/* The CPU's entries in rt_grow_kernels. */
#ifndef RT_TREE_GROW_CPU_CPU_H
#define RT_TREE_GROW_CPU_CPU_H

#include "runtime/device/isa.h"
#include "tree/grow/kernels.h"

rt_status rt_cpu_draw_rows(uint8_t *dropped, const rt_context *context,
                           const rt_identity *identities, size_t rows, rt_row_draw draw);
rt_status rt_cpu_prepare_list(rt_row_list *list, const rt_context *context, size_t most_splits,
                              size_t most_levels);
rt_status rt_cpu_list_rows(rt_row_list *list, const rt_context *context);
rt_status rt_cpu_partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count);
rt_status rt_cpu_add_leaves(double *margins, const rt_context *context, const rt_row_list *list,
                            const rt_leaf_rows *leaves, size_t count);
rt_route_rows rt_route_rows_portable, rt_route_rows_avx2, rt_route_rows_avx512;

#endif
