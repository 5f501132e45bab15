/* The loss of one row ("Metrics" in docs/numerics.md). */
#ifndef RT_TREE_OBJECTIVES_METRIC_RULE_H
#define RT_TREE_OBJECTIVES_METRIC_RULE_H

#include "tree/objectives/metrics.h"
#include "tree/objectives/objective_rule.h"

#define RT_LEAST_PROBABILITY 1e-16
#define RT_LEAST_LOGGED 0x1p-20 /* of 1 + a response, in rmsle */

/* log(y!) by Stirling's series, once the argument is raised to where that is good to 2^-53. */
RS_INLINE double rt_log_factorial(double y)
{
    if (y < 0)
        return NAN;
    double x = y + 1, product = 1;
    while (x < 17) {
        product *= x;
        x += 1;
    }
    const double z = 1 / (x * x);
    const double series =
        ((((z / 1188 - 1.0 / 1680) * z + 1.0 / 1260) * z - 1.0 / 360) * z + 1.0 / 12) / x;
    const double half_log_two_pi = 0x1.d67f1c864beb5p-1;
    return (x - 0.5) * rs_log_rule(x) - x + half_log_two_pi + series - rs_log_rule(product);
}

RS_INLINE double rt_value_loss(rt_metric_kind kind, rt_loss loss, double response, double y)
{
    const double error = response - y, mean = response < DBL_MIN ? DBL_MIN : response;
    switch (kind) {
    case RT_METRIC_POISSON:
        return mean - y * rs_log_rule(mean) + rt_log_factorial(y);
    case RT_METRIC_GAMMA:
        return 2 * (y / mean - 1 - rs_log_rule(y / mean));
    case RT_METRIC_TWEEDIE: {
        const double power = loss.tweedie_power, logarithm = rs_log_rule(mean);
        return y * rs_exp_rule((1 - power) * logarithm) / (power - 1) +
               rs_exp_rule((2 - power) * logarithm) / (2 - power);
    }
    case RT_METRIC_HUBER: {
        const double t = rt_huber_ratio(error, loss.huber_slope);
        return error * (loss.huber_slope * (t / (1 + sqrt(1 + t * t))));
    }
    case RT_METRIC_QUANTILE:
        return error * (error > 0 ? 1 - loss.quantile_alpha : -loss.quantile_alpha);
    case RT_METRIC_MSE:
        return error * error;
    case RT_METRIC_MAPE:
        return fabs(error) / (fabs(y) < DBL_EPSILON ? DBL_EPSILON : fabs(y));
    case RT_METRIC_RMSLE: {
        const double above = 1 + response < RT_LEAST_LOGGED ? RT_LEAST_LOGGED : 1 + response;
        const double miss = rs_log_rule(above / (1 + y));
        return miss * miss;
    }
    default:
        return fabs(error);
    }
}

/* A metric that is the mean of its rows' losses. */
typedef struct rt_row_metric {
    rt_metric_kind kind;
    rt_loss loss;
    size_t response_count;
    size_t output; /* that is judged, unless it has classes */
    double scale;  /* of each error, before it is squared */
} rt_row_metric;

/* Ties go to the earlier class. */
RS_INLINE size_t rt_likeliest_class(const double *responses, size_t classes)
{
    size_t best = 0;
    for (size_t k = 1; k < classes; k++)
        if (responses[k * RT_BLOCK_ROWS] > responses[best * RT_BLOCK_ROWS])
            best = k;
    return best;
}

/* `responses` are the row's, as rt_respond lays them out. */
RS_INLINE double rt_row_loss(const rt_row_metric *metric, const double *responses, double label)
{
    const size_t count = metric->response_count;
    const size_t judged = metric->loss.link == RT_LINK_LOGIT ? 1 : metric->output;
    const double response = responses[judged * RT_BLOCK_ROWS], miss = response - label;
    switch (metric->kind) {
    case RT_METRIC_RMSE:
        return (miss * metric->scale) * (miss * metric->scale);
    case RT_METRIC_LOGLOSS:
    case RT_METRIC_MLOGLOSS: {
        const double p = responses[(size_t)label * RT_BLOCK_ROWS];
        return -rs_log_rule(p < RT_LEAST_PROBABILITY ? RT_LEAST_PROBABILITY : p);
    }
    case RT_METRIC_ERROR:
    case RT_METRIC_MERROR:
        return rt_likeliest_class(responses, count) != (size_t)label;
    default:
        return rt_value_loss(metric->kind, metric->loss, response, label);
    }
}

#endif
