/* Learning curves, and early stopping as a function of them (docs/learning.md).
 * Metrics are exact over all ranks, so every rank reaches the same verdict. stop_vote.h has the
 * alternative, in which each judges its own rows. */
#ifndef RT_TREE_TRAIN_STOPPING_H
#define RT_TREE_TRAIN_STOPPING_H

#include "tree/data/dataset.h"

/* For a new model: fixes which metrics decide, and checks that the settings fit together. */
RT_CHECKED rt_status rt_resolve_stopping(rt_model *model);

/* Settles which set is the last, before the first round. */
void rt_resolve_stop_set(rt_model *model, size_t watched);

/* The curve of a set and metric. One that the model lacks is added, with NaN for the past. */
RT_CHECKED rt_status rt_open_curve(rt_tracked_curve **curve, rt_model *model, size_t set,
                                   rt_metric metric);

/* Sets a curve's value for a round. Rounds come in order, and the curve has room. */
void rt_extend_curve(rt_tracked_curve *curve, const rt_settings *settings, size_t round,
                     double value);

/* Whether a curve may stop training. */
bool rt_decides(const rt_settings *settings, size_t set, rt_metric metric);

/* The first check that fires on a curve's latest round, or RT_STOP_NONE. */
rt_stop rt_check_curve(const rt_tracked_curve *curve, const rt_settings *settings, size_t round);

/* Before `data` becomes a watched set: checks that it continues the model's curves. */
RT_CHECKED rt_status rt_check_watched_set(const rt_model *model, const rt_context *context,
                                          rt_dataset *data, size_t set);

/* Before a round: checks that the model may go on, with sets 1 to `watched`. */
RT_CHECKED rt_status rt_check_may_continue(const rt_model *model, size_t watched);

/* Measures sets 1 to `watched`, whose margins include one more round than the model counts. Then
 * counts that round, and decides whether to stop. After a failure the round is not counted. */
RT_CHECKED rt_status rt_close_round(rt_model *model, const rt_context *context, rt_dataset *sets,
                                    size_t watched);

/* The same for a model without trees, whose curves are another's but for their `values`. */
RT_CHECKED rt_status rt_close_round_like(rt_model *model, const rt_context *context,
                                         const rt_model *like, const double *values);

#endif
