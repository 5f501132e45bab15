/* The setting `class-weight` ("Class weights" in docs/numerics.md). */
#ifndef RT_TREE_LOSS_CLASS_WEIGHTS_H
#define RT_TREE_LOSS_CLASS_WEIGHTS_H

#include "tree/data/dataset.h"

/* Multiplies the weights of an encoded dataset by its classes' factors, if there are any. */
RT_CHECKED rt_status rt_weigh_classes(rt_dataset *data, const rt_context *context,
                                      const rt_model *model);

#endif
