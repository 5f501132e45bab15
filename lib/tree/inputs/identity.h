/* Telling rows apart by their contents, so that no draw depends on their order. */
#ifndef RT_TREE_INPUTS_IDENTITY_H
#define RT_TREE_INPUTS_IDENTITY_H

#include "tree/data/random_rule.h"
#include "tree/inputs/column_order.h"

/* Each row's identity: a hash of its content, plus its number among the identical rows of all
 * ranks. Identical rows are interchangeable, so it does not matter which gets which number. The
 * table is encoded, and only the used features count. */
RT_CHECKED rt_status rt_identify_rows(rt_identity *identities, const rt_context *context,
                                      const rt_model *model, const rt_table *table,
                                      rt_feature_list used);

#endif
