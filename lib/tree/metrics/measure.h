#ifndef RT_TREE_METRICS_MEASURE_H
#define RT_TREE_METRICS_MEASURE_H

#include "tree/data/dataset.h"

/* Fails if one of the settings' metrics does not suit their objective. */
RT_CHECKED rt_status rt_check_metrics(const rt_settings *settings);

/* A metric of the dataset's margins, over the rows of all ranks. */
RT_CHECKED rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                                rt_dataset *data, rt_metric metric);

/* Those of the settings, or else the objective's own. */
rt_metric_list rt_reported_metrics(const rt_model *model);

#endif
