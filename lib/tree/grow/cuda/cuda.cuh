/* The GPU's entries in rt_tree_kernels. */
#ifndef RT_TREE_GROW_CUDA_CUDA_CUH
#define RT_TREE_GROW_CUDA_CUDA_CUH

#include "runtime/device/cuda/launch.cuh"

/* Its C++ templates must be read outside the block below, and without what throws. */
#define R123_CUDA_DEVICE __host__ __device__
#define R123_USE_SSE 0
#define R123_THROW(exception) __builtin_trap()
#include <Random123/philox.h>

extern "C" {
#include "runtime/threads/parallel.h"
#include "tree/grow/kernels.h"
#include "tree/objectives/objective_rule.h"
}

namespace rt
{

rt_status keep_labels(rt_dataset *data, const rt_context *context, const rt_model *model,
                      rt_gradients *const *gradients);
rt_status differentiate(rt_gradients *const *gradients, const rt_context *context,
                        const rt_model *model, const rt_dataset *data);

rt_status draw_rows(uint8_t *dropped, const rt_context *context, const rt_identity *identities,
                    size_t rows, rt_row_draw draw);
rt_status prepare_list(rt_row_list *list, const rt_context *context, size_t most_splits,
                       size_t most_levels);
rt_status list_rows(rt_row_list *list, const rt_context *context);
rt_status partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                    size_t count);
rt_status add_leaves(double *margins, const rt_context *context, const rt_row_list *list,
                     const rt_leaf_rows *leaves, size_t count);

rt_status keep_features(rt_dataset *data, const rt_context *context, const rt_model *model);
rt_status add_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                     rt_range rounds);
rt_status find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                      const rt_table *table);

} // namespace rt

#endif
