/* What a backend provides for an objective's gradients and its rows' losses. Kernels see one rank's
 * rows. */
#ifndef RT_TREE_LOSS_KERNELS_H
#define RT_TREE_LOSS_KERNELS_H

#include "hist/gradients/gradients.h"
#include "tree/data/dataset.h"
#include "tree/data/mean.h"
#include "tree/objectives/metric_rule.h"

typedef struct rt_loss_kernels {
    /* Makes a dataset ready for `differentiate` in every round. */
    rt_status (*keep_labels)(rt_dataset *data, const rt_context *context, const rt_model *model,
                             rt_gradients *const *gradients);
    /* Fills each output's gradients with unrounded pairs, from the margins on the device. */
    rt_status (*differentiate)(rt_gradients *const *gradients, const rt_context *context,
                               const rt_model *model, const rt_dataset *data);
    /* Sets aside what `add_losses` otherwise would at its first call. NULL if that is nothing. */
    rt_status (*keep_losses)(rt_dataset *data, const rt_context *context, const rt_model *model);
    /* Adds every row's loss, from the margins on the device. */
    rt_status (*add_losses)(rt_weighted_sums *sums, const rt_context *context,
                            const rt_model *model, rt_dataset *data, rt_row_metric metric);
} rt_loss_kernels;

extern const rt_loss_kernels rt_cpu_loss_kernels;
RT_CUDA_SYMBOL void rt_loss_use_cuda(rt_loss_kernels *kernels);

static inline rt_loss_kernels rt_loss_kernels_for(const rt_context *context)
{
    rt_loss_kernels kernels = rt_cpu_loss_kernels;
    if (rt_on_gpu(context))
        rt_loss_use_cuda(&kernels);
    return kernels;
}

#endif
