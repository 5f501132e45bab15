/* Dealing rows into folds by their contents ("Folds" in docs/numerics.md). */
#ifndef RT_TREE_TRAIN_FOLDS_H
#define RT_TREE_TRAIN_FOLDS_H

#include "tree/data/dataset.h"

/* Takes the rows that the model holds out, if any, from a dataset that is open but not encoded.
 * Unless `held` is NULL, it gets them; it then borrows from `data`. */
RT_CHECKED rt_status rt_hold_out(rt_dataset *data, rt_dataset *held, const rt_context *context,
                                 const rt_model *model);

#endif
