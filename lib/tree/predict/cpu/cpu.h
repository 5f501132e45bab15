/* The CPU's entries in rt_predict_kernels. */
#ifndef RT_TREE_PREDICT_CPU_CPU_H
#define RT_TREE_PREDICT_CPU_CPU_H

#include "runtime/device/isa.h"
#include "tree/predict/kernels.h"

rt_status rt_cpu_keep_features(rt_dataset *data, const rt_context *context, const rt_model *model);
rt_status rt_cpu_add_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                            rt_range rounds);
rt_status rt_cpu_add_to_rows(double *margins, const rt_context *context, const rt_model *model,
                             const rt_array *array);
rt_status rt_cpu_find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table);
rt_status rt_cpu_add_contributions(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table);

rt_descend_top rt_descend_top_portable, rt_descend_top_avx2, rt_descend_top_avx512;

#endif
