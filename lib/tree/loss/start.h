/* Fitting the parts of a model that precede its trees. */
#ifndef RT_TREE_LOSS_START_H
#define RT_TREE_LOSS_START_H

#include "tree/model/model.h"

/* Settles the objective, the classes and the number of outputs, from a table not yet encoded. */
RT_CHECKED rt_status rt_choose_objective(rt_model *model, const rt_context *context,
                                         const rt_table *table);

/* From the encoded table. They are 0 if its rows have their own. */
RT_CHECKED rt_status rt_fit_base_margins(rt_model *model, const rt_context *context,
                                         const rt_table *table);

/* Settles the `auto` of reg-lambda and min-child-weight, which is about one row's hessian. If it
 * were always 1, small weights or labels would allow no split. The labels are encoded. */
RT_CHECKED rt_status rt_resolve_row_hessian(rt_model *model, const rt_context *context,
                                            const rt_table *table);

#endif
