/* Training settings, as the learner reads them. setting_table.c declares each one. */
#ifndef RT_TREE_SETTINGS_SETTINGS_H
#define RT_TREE_SETTINGS_SETTINGS_H

#include "reprosum/math/ieee.h"
#include "runtime/arena.h"
#include "tree/objectives/metrics.h"
#include "tree/objectives/objectives.h"

#include <strings.h>

enum { RT_NUMERICS_VERSION = 2 };

typedef enum rt_tree_method { RT_METHOD_HIST, RT_METHOD_APPROX, RT_METHOD_EXACT } rt_tree_method;

typedef enum rt_grow_policy { RT_GROW_AUTO, RT_GROW_DEPTHWISE, RT_GROW_LOSSGUIDE } rt_grow_policy;

typedef enum rt_tree_learner { RT_LEARNER_DATA, RT_LEARNER_VOTING } rt_tree_learner;

typedef enum rt_step_rule { RT_STEPS_GUARDED, RT_STEPS_NEWTON } rt_step_rule;

typedef enum rt_column_order { RT_ORDER_BY_CONTENT, RT_ORDER_AS_GIVEN } rt_column_order;

typedef enum rt_text_columns { RT_TEXT_INFERRED, RT_TEXT_AS_CATEGORIES } rt_text_columns;

typedef enum rt_kept_levels { RT_KEEP_USED, RT_KEEP_ALL } rt_kept_levels;

typedef enum rt_stop_on { RT_STOP_ON_LAST, RT_STOP_ON_ANY, RT_STOP_ON_FIRST } rt_stop_on;

typedef enum rt_relaxation {
    RT_RELAX_SUMS,
    RT_RELAX_SUMS32,
    RT_RELAX_BINS,
    RT_RELAX_SAMPLING,
    RT_RELAX_LIBM
} rt_relaxation;

#define RT_OPEN_INTEGER UINT64_MAX

enum { RT_MOST_REALS = 99, RT_MOST_FOLDS = 1000 };

/* They ascend. */
typedef struct rt_real_list {
    size_t count;
    double at[RT_MOST_REALS];
    char text[RT_MOST_REALS * sizeof "-1.7976931348623157e+308"];
} rt_real_list;

/* A real that may be left open is then NaN, an integer RT_OPEN_INTEGER, and a text NULL. */
struct rt_settings {
    rt_arena texts;
    uint64_t given;           /* a bit for each setting that was set, by its index */
    uint64_t aliased;         /* likewise, for those that were last set by an alias */
    uint64_t implied;         /* and for those that follow from a peer's name (peer_names.h) */
    double alpha;             /* which is one such; or NaN */
    bool has_lightgbms_depth; /* -1 */

    uint64_t objective, callback_gradients, top_places;
    double base_score, scale_pos_weight, tweedie_power, huber_slope;
    const char *class_weight, *positive_class;
    rt_real_list quantiles, cutoffs;
    rt_metric_list metrics;

    uint64_t rounds, tree_method, grow_policy, max_depth, max_leaves, max_bin;
    uint64_t min_child_samples, step_rule, column_order;
    double learning_rate, reg_lambda, reg_alpha, gamma, min_child_weight, max_delta_step;
    double split_shrinkage;
    const char *monotone_constraints, *interaction_constraints;

    uint64_t max_cat_to_onehot, many_levels, min_level_rows, max_set_levels, level_folds;
    uint64_t keep_levels, text_columns;
    double level_penalty;

    double subsample, colsample_bytree, colsample_bylevel, colsample_bynode;
    uint64_t subsample_freq, seed;

    double validation_fraction;
    uint64_t folds, fold;

    uint64_t early_stopping_rounds, stop_set, stop_on;
    double min_delta, stopping_threshold, divergence_threshold, stop_vote;
    rt_metric_list stop_metrics;

    uint64_t tree_learner, top_k;

    uint64_t grid_bits, grid_bound, numerics;
    uint64_t relax; /* a bit for each rt_relaxation */
};

/* Whoever holds settings releases their `texts`, even after a failure. */
rt_settings rt_default_settings(void);
RT_CHECKED rt_status rt_settings_copy(rt_settings *copy, const rt_settings *source);

bool rt_settings_were_given(const rt_settings *settings, const char *name);

/* The rule of rt_model_amend. */
RT_CHECKED rt_status rt_settings_amend(rt_settings *settings, const rt_settings *changes);

static inline bool rt_relaxes(const rt_settings *settings, rt_relaxation what)
{
    return settings->relax >> what & 1;
}

static inline size_t rt_depth_limit(const rt_settings *settings)
{
    enum { USUAL_DEPTH = 7 };
    if (settings->max_depth == RT_OPEN_INTEGER)
        return settings->max_leaves ? RT_MAX_DEPTH : USUAL_DEPTH;
    return settings->max_depth ? settings->max_depth : RT_MAX_DEPTH;
}

/* A callback's gradients say nothing of its loss, so its steps are Newton's. */
static inline bool rt_guards_steps(const rt_settings *settings)
{
    return settings->step_rule == RT_STEPS_GUARDED && !settings->callback_gradients;
}

static inline bool rt_votes_on_stopping(const rt_settings *settings)
{
    return !isnan(settings->stop_vote);
}

static inline bool rt_raises_rarer_class(const rt_settings *settings)
{
    return !strcasecmp(settings->class_weight, "balanced-up");
}

static inline void rt_never_stop(rt_settings *s)
{
    s->early_stopping_rounds = s->stop_set = s->stop_metrics.count = 0;
    s->stopping_threshold = s->divergence_threshold = s->stop_vote = NAN;
    s->min_delta = 0;
}

static inline double rt_row_share(const rt_settings *settings)
{
    return settings->subsample_freq ? settings->subsample : 1;
}

static inline bool rt_holds_out(const rt_settings *settings)
{
    return settings->validation_fraction > 0 || settings->folds;
}

static inline double rt_quantile_for(const rt_settings *settings, size_t output)
{
    return settings->quantiles.at[settings->quantiles.count > 1 ? output : 0];
}

static inline rt_loss rt_loss_of(const rt_settings *s, size_t output)
{
    const rt_loss loss = {(rt_objective)s->objective,
                          rt_objectives[s->objective].link,
                          s->scale_pos_weight,
                          s->tweedie_power,
                          s->huber_slope,
                          rt_quantile_for(s, output),
                          rt_guards_steps(s)};
    return loss;
}

static inline const rt_objective_info *rt_objective_in(const rt_settings *settings)
{
    return &rt_objectives[settings->objective];
}

/* The quantile of the labels that is the objective's centre, or 0 if that is none. */
static inline double rt_central_quantile(const rt_settings *settings, size_t output)
{
    const rt_centre centre = rt_objective_in(settings)->centre;
    return centre == RT_QUANTILE ? rt_quantile_for(settings, output)
           : centre == RT_MEDIAN ? 0.5
                                 : 0;
}

/* Fails if the metric does not suit the objective. */
RT_CHECKED rt_status rt_check_metric(const rt_settings *settings, rt_metric metric);
RT_CHECKED rt_status rt_check_metrics(const rt_settings *settings);

/* Those of the settings, or else the objective's own. */
rt_metric_list rt_reported_metrics(const rt_settings *settings);

/* Gives the cutoffs of `eval-at` to each metric of groups that has none. */
RT_CHECKED rt_status rt_apply_cutoffs(rt_settings *settings);

/* Fails if a setting does not suit the objective, which has been chosen. */
RT_CHECKED rt_status rt_check_task(const rt_settings *settings);

/* Warns of settings that others keep from having their effect. */
void rt_warn_of_idle_settings(const rt_context *context, const rt_settings *settings);

#endif
