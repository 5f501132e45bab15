/* Calling a user's objective and metric, and checking what they give. */
#ifndef RT_TREE_LOSS_CALLBACKS_H
#define RT_TREE_LOSS_CALLBACKS_H

#include "hist/histograms/histograms.h"
#include "tree/data/dataset.h"

/* Copies a user's callbacks, and marks a new model as trained by them. */
RT_CHECKED rt_status rt_adopt_callbacks(rt_callbacks *callbacks, rt_model *model,
                                        const rt_callbacks *given);

/* Both use the dataset's callbacks. The first fills each output's gradients with unrounded pairs.
 */
RT_CHECKED rt_status rt_call_for_gradients(rt_gradients *const *gradients,
                                           const rt_context *context, const rt_model *model,
                                           const rt_dataset *data);
RT_CHECKED rt_status rt_call_for_metric(double *value, const rt_context *context,
                                        const rt_model *model, const rt_dataset *data);

#endif
