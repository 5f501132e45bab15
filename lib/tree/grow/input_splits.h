/* Between splits of the learner's inputs and the model's splits of its features. */
#ifndef RT_TREE_GROW_INPUT_SPLITS_H
#define RT_TREE_GROW_INPUT_SPLITS_H

#include "tree/data/dataset.h"
#include "tree/inputs/inputs.h"

/* Turns a split of a column of the inputs into that of its feature. A new set or score split goes
 * into the model. */
RT_CHECKED rt_status rt_state_split(rt_node *node, rt_model *model, const rt_inputs *inputs);

/* Appends another model's rounds, until the model has so many. The two have the same features and
 * outputs, but may name other levels. */
RT_CHECKED rt_status rt_adopt_rounds(rt_model *model, const rt_inputs *inputs,
                                     const rt_model *other, size_t rounds);

/* Adds the rounds that they lack to the margins of the table that the inputs came from, as training
 * did: by the rows' own scores, and without the levels that they hide. */
RT_CHECKED rt_status rt_retrace_rounds(rt_dataset *data, const rt_context *context,
                                       const rt_model *model, const rt_inputs *inputs);

#endif
