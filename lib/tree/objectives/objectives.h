/* All that the learner knows of an objective, but for its gradients (objective_rule.h). */
#ifndef RT_TREE_OBJECTIVES_OBJECTIVES_H
#define RT_TREE_OBJECTIVES_OBJECTIVES_H

#include "tree/objectives/metrics.h"
#include "tree/objectives/objective_rule.h"

/* The constant that a fit starts from. */
typedef enum rt_centre { RT_MEAN, RT_MEDIAN, RT_QUANTILE, RT_ZERO } rt_centre;

/* Whether a leaf is Newton's step, or is taken from its rows' residuals (grow/refit.h). */
typedef enum rt_leaves {
    RT_LEAVES_NEWTON,
    RT_LEAVES_AT_CENTRE,
    RT_LEAVES_HUBER /* reweighted from the centre, if steps are guarded */
} rt_leaves;

/* A member that is left out has the value that suits squared error, or is none. */
typedef struct rt_objective_info {
    const char *name, *aliases[8]; /* beside XGBoost's name */
    rt_metric_kind metric;         /* that is reported by default */
    rt_link link;
    rt_labels labels;
    rt_centre centre;
    rt_leaves leaves;
    bool ranks;             /* the rows of a group are compared, and stay together */
    double newton_step_cap; /* the `auto` of max-delta-step under Newton's rule */
    const char *parameter;  /* a setting that only it and its metric read */

    /* Without a name, it cannot be exported. io/xgboost/save.c has the parameters' values. */
    struct rt_xgboost_objective {
        const char *name, *section, *parameter;
    } xgboost;
} rt_objective_info;

extern const rt_objective_info rt_objectives[RT_OBJECTIVE_COUNT];

/* By any of its names, in any case. */
RT_CHECKED bool rt_find_objective(rt_objective *objective, const char *name);

static inline bool rt_has_classes(const rt_objective_info *objective)
{
    return objective->link == RT_LINK_LOGIT || objective->link == RT_LINK_SOFTMAX;
}

/* Whether the margin is the logarithm of a mean, of labels that may be 0. */
static inline bool rt_takes_counts(const rt_objective_info *objective)
{
    return objective->link == RT_LINK_LOG && objective->labels != RT_POSITIVE_LABELS;
}

#endif
