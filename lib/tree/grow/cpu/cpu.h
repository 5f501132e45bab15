/* The CPU's entries in rt_tree_kernels. */
#ifndef RT_TREE_GROW_CPU_CPU_H
#define RT_TREE_GROW_CPU_CPU_H

#include "runtime/device/isa.h"
#include "tree/grow/kernels.h"

rt_status rt_cpu_keep_labels(rt_dataset *data, const rt_context *context, const rt_model *model,
                             rt_gradients *const *gradients);
rt_status rt_cpu_keep_features(rt_dataset *data, const rt_context *context, const rt_model *model);
rt_status rt_cpu_differentiate(rt_gradients *const *gradients, const rt_context *context,
                               const rt_model *model, const rt_dataset *data);
rt_status rt_cpu_draw_rows(uint8_t *dropped, const rt_context *context,
                           const rt_identity *identities, size_t rows, rt_row_draw draw);
rt_status rt_cpu_prepare_list(rt_row_list *list, const rt_context *context, size_t most_splits,
                              size_t most_levels);
rt_status rt_cpu_list_rows(rt_row_list *list, const rt_context *context);
rt_status rt_cpu_partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count);
rt_status rt_cpu_add_leaves(double *margins, const rt_context *context, const rt_row_list *list,
                            const rt_leaf_rows *leaves, size_t count);
rt_status rt_cpu_add_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                            rt_range rounds);
rt_status rt_cpu_find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table);
rt_status rt_cpu_add_contributions(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table);

rt_route_rows rt_route_rows_portable, rt_route_rows_avx2, rt_route_rows_avx512;
rt_descend_top rt_descend_top_portable, rt_descend_top_avx2, rt_descend_top_avx512;

#endif
