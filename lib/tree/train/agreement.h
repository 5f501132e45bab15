/* Checks that things which must be the same are: on all ranks, and before and after a resume. */
#ifndef RT_TREE_TRAIN_AGREEMENT_H
#define RT_TREE_TRAIN_AGREEMENT_H

#include "tree/inputs/inputs.h"

/* Its settings, and its trees if it has a schema yet. */
RT_CHECKED rt_status rt_agree_on_model(const rt_context *context, const rt_model *model);

/* The trees of the round that the model has yet to count. */
RT_CHECKED rt_status rt_agree_on_round(const rt_context *context, const rt_model *model);

/* Notes in the model hashes of the encoded table and, for voting, its shards. If earlier rounds
 * had others, it warns, and their score splits become stale. */
RT_CHECKED rt_status rt_note_training_rows(rt_model *model, const rt_context *context,
                                           const rt_table *table);

/* Records a hash of the cuts, by which two models can be known to share them. */
void rt_note_cuts(rt_model *model, const rt_inputs *inputs, const rt_cuts *cuts);

#endif
