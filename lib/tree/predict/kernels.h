/* What a backend provides for prediction. Kernels see one rank's rows. */
#ifndef RT_TREE_PREDICT_KERNELS_H
#define RT_TREE_PREDICT_KERNELS_H

#include "runtime/loops.h"
#include "tree/data/dataset.h"

/* Finds where each of a tile's rows leaves a tree top, given their ranks (cpu/tree_tops.h). It
 * fills a whole tile's places, however few the rows. Both arrays start on a cache line. */
struct rt_tree_top;
typedef void rt_descend_top(uint8_t *places, const struct rt_tree_top *top, const int8_t *lines);

enum { RT_FEW_ROWS = 4 }; /* too few to repay setting up tiles */

/* Margins are on the device. Tables are encoded. */
typedef struct rt_predict_kernels {
    /* Makes a dataset ready for `add_rounds` in every round. */
    rt_status (*keep_features)(rt_dataset *data, const rt_context *context, const rt_model *model);
    /* Adds some rounds' trees, in order, to the margins. */
    rt_status (*add_rounds)(rt_dataset *data, const rt_context *context, const rt_model *model,
                            rt_range rounds);
    /* Adds all the used trees, for a model of plain numbers and an array that is dense or has
     * sparse rows. NULL if the backend needs a table. */
    rt_status (*add_to_rows)(double *margins, const rt_context *context, const rt_model *model,
                             const rt_array *array);
    /* All of rt_predict_on_gpu but its checks. NULL on the CPU. */
    rt_status (*predict_in_place)(double *predictions, const rt_context *context,
                                  const rt_model *model, const rt_array *array, rt_link link);
    /* These write to the host, with the layouts of rt_predict_leaves and rt_predict_contributions.
     * The latter leaves the biases alone. */
    rt_status (*find_leaves)(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table);
    rt_status (*add_contributions)(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table);

    rt_descend_top *descend_top; /* the CPU's inner loop */
} rt_predict_kernels;

rt_predict_kernels rt_predict_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_predict_use_cuda(rt_predict_kernels *kernels);

#endif
