#include "tree/objectives/objectives.h"

#include "runtime/loops.h"

#include <strings.h>

/* clang-format off */
const rt_objective_info rt_objectives[RT_OBJECTIVE_COUNT] = {
    [RT_OBJECTIVE_AUTO] = {.name = "auto"},
    [RT_OBJECTIVE_REGRESSION] = {
        .name = "regression", .metric = RT_METRIC_RMSE,
        .aliases = {"reg:linear", "regression_l2", "l2", "mse", "mean_squared_error", "l2_root",
                    "rmse", "root_mean_squared_error"},
        .xgboost = {"reg:squarederror", "reg_loss_param", "scale_pos_weight"}},
    [RT_OBJECTIVE_BINARY] = {
        .name = "binary", .metric = RT_METRIC_LOGLOSS, .link = RT_LINK_LOGIT,
        .parameter = "scale-pos-weight",
        .xgboost = {"binary:logistic", "reg_loss_param", "scale_pos_weight"}},
    [RT_OBJECTIVE_MULTICLASS] = {
        .name = "multiclass", .aliases = {"multi:softmax", "softmax"},
        .metric = RT_METRIC_MLOGLOSS, .link = RT_LINK_SOFTMAX,
        .xgboost = {"multi:softprob", "softmax_multiclass_param", "num_class"}},
    [RT_OBJECTIVE_POISSON] = {
        .name = "poisson", .metric = RT_METRIC_POISSON, .link = RT_LINK_LOG,
        .labels = RT_NON_NEGATIVE_LABELS, .newton_step_cap = 0.7,
        .xgboost = {"count:poisson", "poisson_regression_param", "max_delta_step"}},
    [RT_OBJECTIVE_GAMMA] = {
        .name = "gamma", .metric = RT_METRIC_GAMMA, .link = RT_LINK_LOG,
        .labels = RT_POSITIVE_LABELS,
        .xgboost = {"reg:gamma", "reg_loss_param", "scale_pos_weight"}},
    [RT_OBJECTIVE_TWEEDIE] = {
        .name = "tweedie", .metric = RT_METRIC_TWEEDIE, .link = RT_LINK_LOG,
        .labels = RT_NON_NEGATIVE_LABELS, .parameter = "tweedie-variance-power",
        .xgboost = {"reg:tweedie", "tweedie_regression_param", "tweedie_variance_power"}},
    [RT_OBJECTIVE_HUBER] = {
        .name = "pseudo-huber", .metric = RT_METRIC_HUBER, .centre = RT_MEDIAN,
        .leaves = RT_LEAVES_HUBER, .parameter = "huber-slope",
        .xgboost = {"reg:pseudohubererror", "pseudo_huber_param", "huber_slope"}},
    [RT_OBJECTIVE_ABSOLUTE] = {
        .name = "absolute-error", .metric = RT_METRIC_MAE, .centre = RT_MEDIAN,
        .leaves = RT_LEAVES_AT_CENTRE,
        .aliases = {"regression_l1", "l1", "mae", "mean_absolute_error"},
        .xgboost = {.name = "reg:absoluteerror"}},
    [RT_OBJECTIVE_QUANTILE] = {
        .name = "quantile", .metric = RT_METRIC_QUANTILE, .centre = RT_QUANTILE,
        .leaves = RT_LEAVES_AT_CENTRE, .parameter = "quantile-alpha",
        .xgboost = {"reg:quantileerror", "quantile_loss_param", "quantile_alpha"}},
    [RT_OBJECTIVE_RANKING] = {
        .name = "ranking", .aliases = {"lambdarank"}, .metric = RT_METRIC_NDCG,
        .labels = RT_RELEVANCE_LABELS, .centre = RT_ZERO, .ranks = true,
        .parameter = "lambdarank-num-pair-per-sample",
        .xgboost = {"rank:ndcg", "lambdarank_param", "lambdarank_num_pair_per_sample"}},
};
/* clang-format on */

static bool is_called(const char *own, const char *name)
{
    return own && !strcasecmp(own, name);
}

bool rt_find_objective(rt_objective *objective, const char *name)
{
    for (*objective = RT_OBJECTIVE_AUTO; *objective < RT_OBJECTIVE_COUNT; ++*objective) {
        const rt_objective_info *o = &rt_objectives[*objective];
        bool is_it = is_called(o->name, name) || is_called(o->xgboost.name, name);
        for (size_t i = 0; i < RT_COUNT_OF(o->aliases); i++)
            is_it |= is_called(o->aliases[i], name);
        if (is_it)
            return true;
    }
    return false;
}
