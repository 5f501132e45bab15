/* A dataset's margins, from its base margins and the model's trees. */
#ifndef RT_TREE_PREDICT_MARGINS_H
#define RT_TREE_PREDICT_MARGINS_H

#include "tree/data/dataset.h"

/* Brings the margins on the device up to a number of rounds, whose trees the model has. */
RT_CHECKED rt_status rt_dataset_predict(rt_dataset *data, const rt_context *context,
                                        const rt_model *model, size_t rounds);

/* Opens, encodes and predicts. */
RT_CHECKED rt_status rt_dataset_load(rt_dataset *data, const rt_context *context,
                                     const rt_model *model, const rt_table *table, size_t rounds);

/* All of that but the opening. */
RT_CHECKED rt_status rt_dataset_complete(rt_dataset *data, const rt_context *context,
                                         const rt_model *model, size_t rounds);

#endif
