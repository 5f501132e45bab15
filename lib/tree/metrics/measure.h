/* The value of a metric on a dataset. */
#ifndef RT_TREE_METRICS_MEASURE_H
#define RT_TREE_METRICS_MEASURE_H

#include "tree/data/dataset.h"

/* A metric of the dataset's margins, over the rows of all ranks. */
RT_CHECKED rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                                rt_dataset *data, rt_metric metric);

#endif
