/* Training settings, as the learner reads them. settings.c declares each one. */
#ifndef RT_TREE_SETTINGS_H
#define RT_TREE_SETTINGS_H

#include <reprotree/tree.h>

enum { RT_NUMERICS_VERSION = 1 };

typedef enum rt_objective {
    RT_OBJECTIVE_AUTO,
    RT_OBJECTIVE_REGRESSION,
    RT_OBJECTIVE_BINARY,
    RT_OBJECTIVE_MULTICLASS
} rt_objective;

static inline bool rt_has_classes(rt_objective objective)
{
    return objective == RT_OBJECTIVE_BINARY || objective == RT_OBJECTIVE_MULTICLASS;
}

typedef enum rt_metric {
    RT_METRIC_RMSE,
    RT_METRIC_MAE,
    RT_METRIC_LOGLOSS,
    RT_METRIC_ERROR,
    RT_METRIC_MLOGLOSS,
    RT_METRIC_MERROR,
    RT_METRIC_COUNT
} rt_metric;

typedef enum rt_relaxation {
    RT_RELAX_SUMS,
    RT_RELAX_SUMS32,
    RT_RELAX_BINS,
    RT_RELAX_SAMPLING,
    RT_RELAX_LIBM
} rt_relaxation;

/* Every setting is one 8-byte member. A list has a bit for each of its choices. */
struct rt_settings {
    uint64_t given; /* a bit for each setting that was set, by its index */
    uint64_t objective, metrics, relax;
    uint64_t rounds, max_depth, max_bin, max_cat_to_onehot, seed, grid_bits, numerics;
    double base_score; /* NaN to fit it */
    double learning_rate, reg_lambda, reg_alpha, gamma, min_child_weight;
    double subsample, colsample_bytree;
    uint64_t early_stopping_rounds, stop_metrics, stop_set;
    double min_delta, stopping_threshold, divergence_threshold; /* a threshold may be NaN */
};

rt_settings rt_default_settings(void);

/* The rule of rt_model_amend. */
RT_CHECKED rt_status rt_settings_amend(rt_settings *settings, const rt_settings *changes);

static inline bool rt_relaxes(const rt_settings *settings, rt_relaxation what)
{
    return settings->relax >> what & 1;
}

const char *rt_objective_name(rt_objective objective);
const char *rt_metric_name(rt_metric metric);
RT_CHECKED rt_status rt_metric_by_name(rt_metric *metric, const char *name);

#endif
