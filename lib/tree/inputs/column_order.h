/* The order in which the learner takes the features ("Column order" in docs/numerics.md). */
#ifndef RT_TREE_INPUTS_COLUMN_ORDER_H
#define RT_TREE_INPUTS_COLUMN_ORDER_H

#include "tree/model/constraints.h"

typedef struct rt_feature_list {
    uint32_t *at;
    size_t count;
} rt_feature_list;

/* Lists the features of an encoded table that can be split, by rank, and first gives a rank to each
 * that has none. A model that has rounds keeps the ranks that it has. `places` is a dataset's. */
RT_CHECKED rt_status rt_order_features(rt_feature_list *used, rt_arena *arena, rt_model *model,
                                       const rt_context *context, const rt_table *table,
                                       const rt_constraints *constraints, const uint32_t *places);

#endif
