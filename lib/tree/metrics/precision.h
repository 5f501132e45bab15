/* The area under the curve of precision against recall, over all ranks. */
#ifndef RT_TREE_METRICS_PRECISION_H
#define RT_TREE_METRICS_PRECISION_H

#include "tree/data/dataset.h"

/* `aucpr`, or `average-precision`. NaN if no row is of the positive class. */
RT_CHECKED rt_status rt_measure_precision(double *value, const rt_context *context,
                                          const rt_model *model, const rt_dataset *data,
                                          rt_metric_kind kind);

#endif
