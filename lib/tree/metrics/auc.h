/* The area under the ROC curve, exactly, over all ranks. */
#ifndef RT_TREE_METRICS_AUC_H
#define RT_TREE_METRICS_AUC_H

#include "tree/data/dataset.h"

/* The area under the ROC curve, from an exact count of the pairs of rows on all ranks. NaN if the
 * rows are all of one class. */
RT_CHECKED rt_status rt_measure_auc(double *value, const rt_context *context, const rt_model *model,
                                    rt_dataset *data);

/* Sets aside what that otherwise would at its first call. */
RT_CHECKED rt_status rt_prepare_for_auc(rt_dataset *data, const rt_context *context,
                                        const rt_model *model);

#endif
