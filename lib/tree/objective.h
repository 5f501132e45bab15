/* Fitting the parts of a model that precede its trees. */
#ifndef RT_TREE_OBJECTIVE_H
#define RT_TREE_OBJECTIVE_H

#include "tree/model.h"

/* Settles the objective, the classes and the number of outputs, from a table not yet encoded. */
RT_CHECKED rt_status rt_choose_objective(rt_model *model, const rt_context *context,
                                         const rt_table *table);

/* From the encoded table. */
RT_CHECKED rt_status rt_fit_base_margins(rt_model *model, const rt_context *context,
                                         const rt_table *table);

#endif
