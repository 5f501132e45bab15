/* The levels that a model names: all that it may learn from while it trains, and only those that
 * its trees need once it is saved. */
#ifndef RT_TREE_MODEL_VOCABULARY_H
#define RT_TREE_MODEL_VOCABULARY_H

#include "tree/model/model.h"

/* Under `keep-levels used`, makes them those that the trees need, and those of the table that are
 * not rare. If that changes any, the model gets new fields and trees, and the old ones stay for its
 * snapshots. */
RT_CHECKED rt_status rt_renew_levels(rt_model *model, const rt_context *context,
                                     const rt_table *table);

/* A trimmed snapshot, for writing out. */
RT_CHECKED rt_status rt_trimmed_snapshot(rt_model **trimmed, const rt_model *model);

static inline void rt_free_snapshot(rt_model **snapshot)
{
    rt_model_free(*snapshot);
}

#define RT_SCOPED_SNAPSHOT __attribute__((cleanup(rt_free_snapshot))) rt_model

#endif
