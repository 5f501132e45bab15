/* The value of a metric on a dataset. */
#ifndef RT_TREE_METRICS_MEASURE_H
#define RT_TREE_METRICS_MEASURE_H

#include "tree/data/dataset.h"

/* Sets aside the device's memory for the model's metrics, so that no round has to. */
RT_CHECKED rt_status rt_prepare_to_measure(rt_dataset *data, const rt_context *context,
                                           const rt_model *model);

/* A metric of the dataset's margins, over the rows of all ranks. */
RT_CHECKED rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                                rt_dataset *data, rt_metric metric);

#endif
