/* Telling a table of counts from one whose weights only say how much each row matters. */
#ifndef RT_TREE_INPUTS_COUNTED_H
#define RT_TREE_INPUTS_COUNTED_H

#include "tree/model/model.h"

/* Whether each row of an encoded table stands for many of one label, as in a contingency table. A
 * level's few rows are then much evidence, and a fold that left one out would give its label away.
 */
RT_CHECKED rt_status rt_is_counted(bool *counted, const rt_context *context, const rt_model *model,
                                   const rt_table *table);

#endif
