/* Putting columns in an order that only their contents decide. */
#ifndef RT_TREE_INPUTS_COLOURING_H
#define RT_TREE_INPUTS_COLOURING_H

#include "tree/inputs/column_order.h"

/* Sorts some features of an encoded table. Names and positions order only those that can swap
 * places without changing the table. Unless it is NULL, each feature's entry in `places` comes
 * before its name. */
RT_CHECKED rt_status rt_sort_by_content(rt_feature_list *features, const rt_model *model,
                                        const rt_context *context, const rt_table *table,
                                        const rt_constraints *constraints, const uint32_t *places);

#endif
