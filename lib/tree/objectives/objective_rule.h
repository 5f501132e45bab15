/* From margins to responses and gradients ("Objectives" in docs/numerics.md).
 *
 * The rules work on a block of rows. Output k of row i is at [k * stride + i]. */
#ifndef RT_TREE_OBJECTIVES_OBJECTIVE_RULE_H
#define RT_TREE_OBJECTIVES_OBJECTIVE_RULE_H

#include "hist/gradients/pair_rule.h"
#include "reprosum/math/elementary_rule.h"

#include <math.h>

/* Each has a case in rt_differentiate, and a row in objectives.c. */
typedef enum rt_objective {
    RT_OBJECTIVE_AUTO,
    RT_OBJECTIVE_REGRESSION,
    RT_OBJECTIVE_BINARY,
    RT_OBJECTIVE_MULTICLASS,
    RT_OBJECTIVE_POISSON,
    RT_OBJECTIVE_GAMMA,
    RT_OBJECTIVE_TWEEDIE,
    RT_OBJECTIVE_HUBER,
    RT_OBJECTIVE_ABSOLUTE,
    RT_OBJECTIVE_QUANTILE,
    RT_OBJECTIVE_RANKING,
    RT_OBJECTIVE_COUNT
} rt_objective;

/* What a margin is of the response. */
typedef enum rt_link {
    RT_LINK_IDENTITY,
    RT_LINK_LOG,
    RT_LINK_LOGIT,
    RT_LINK_SOFTMAX,
    RT_LINK_SORTED /* the responses are a row's margins, from the least up */
} rt_link;

enum { RT_BLOCK_ROWS = 256 };

#define RT_LEAST_HESSIAN 1e-16
#define RT_LEAST_HUBER_HESSIAN 0x1p-4

/* A row's responses: its value, or a probability for each class, so two for binary. */
RS_INLINE size_t rt_response_count(rt_link link, size_t outputs)
{
    return link == RT_LINK_LOGIT ? 2 : outputs;
}

RS_INLINE void rt_exponentiate(double *x, size_t count, bool system_exp)
{
    if (system_exp)
        for (size_t i = 0; i < count; i++)
            x[i] = exp(x[i]);
    else
        for (size_t i = 0; i < count; i++)
            x[i] = rs_exp_rule(x[i]);
}

/* Both probabilities come from exp(-|m|), so neither loses its digits to a subtraction from 1. */
RS_INLINE void rt_logistic(double *earlier, double *later, const double *margins, size_t count,
                           bool system_exp)
{
    for (size_t i = 0; i < count; i++)
        later[i] = -fabs(margins[i]);
    rt_exponentiate(later, count, system_exp);
    for (size_t i = 0; i < count; i++) {
        const double larger = 1 / (1 + later[i]), smaller = later[i] * larger;
        earlier[i] = margins[i] >= 0 ? smaller : larger;
        later[i] = margins[i] >= 0 ? larger : smaller;
    }
}

RS_INLINE void rt_softmax(double *responses, const double *margins, size_t stride, size_t classes,
                          size_t count, bool system_exp)
{
    double largest[RT_BLOCK_ROWS], sum[RT_BLOCK_ROWS];
    for (size_t i = 0; i < count; i++) {
        largest[i] = margins[i];
        sum[i] = 0;
    }
    for (size_t k = 1; k < classes; k++)
        for (size_t i = 0; i < count; i++)
            largest[i] =
                margins[k * stride + i] > largest[i] ? margins[k * stride + i] : largest[i];
    for (size_t k = 0; k < classes; k++) {
        double *powers = responses + k * RT_BLOCK_ROWS;
        for (size_t i = 0; i < count; i++)
            powers[i] = margins[k * stride + i] - largest[i];
        rt_exponentiate(powers, count, system_exp);
        for (size_t i = 0; i < count; i++)
            sum[i] += powers[i];
    }
    for (size_t k = 0; k < classes; k++)
        for (size_t i = 0; i < count; i++)
            responses[k * RT_BLOCK_ROWS + i] /= sum[i];
}

/* By insertion, as quantiles seldom cross. */
RS_INLINE void rt_sort_responses(double *row, size_t outputs)
{
    for (size_t k = 1; k < outputs; k++) {
        const double value = row[k * RT_BLOCK_ROWS];
        size_t place = k;
        for (; place && row[(place - 1) * RT_BLOCK_ROWS] > value; place--)
            row[place * RT_BLOCK_ROWS] = row[(place - 1) * RT_BLOCK_ROWS];
        row[place * RT_BLOCK_ROWS] = value;
    }
}

/* The stride of `responses` is RT_BLOCK_ROWS. */
RS_INLINE void rt_respond(double *responses, rt_link link, const double *margins, size_t stride,
                          size_t outputs, size_t count, bool system_exp)
{
    if (link == RT_LINK_LOGIT)
        rt_logistic(responses, responses + RT_BLOCK_ROWS, margins, count, system_exp);
    if (link == RT_LINK_SOFTMAX)
        rt_softmax(responses, margins, stride, outputs, count, system_exp);
    for (size_t k = 0; link != RT_LINK_LOGIT && link != RT_LINK_SOFTMAX && k < outputs; k++) {
        memcpy(responses + k * RT_BLOCK_ROWS, margins + k * stride, count * sizeof *margins);
        if (link == RT_LINK_LOG)
            rt_exponentiate(responses + k * RT_BLOCK_ROWS, count, system_exp);
    }
    for (size_t i = 0; link == RT_LINK_SORTED && i < count; i++)
        rt_sort_responses(responses + i, outputs);
}

RS_INLINE rt_pair rt_weighted_pair(double gradient, double hessian, double weight)
{
    const double floored = hessian > RT_LEAST_HESSIAN ? hessian : RT_LEAST_HESSIAN;
    return rt_unrounded_pair(gradient * weight, floored * weight);
}

/* An error in units of the slope, short of where its square would overflow. */
RS_INLINE double rt_huber_ratio(double error, double slope)
{
    const double ratio = error / slope;
    return ratio > 0x1p500 ? 0x1p500 : ratio < -0x1p500 ? -0x1p500 : ratio;
}

/* The settings that decide gradients. */
typedef struct rt_loss {
    rt_objective objective;
    rt_link link;
    double positive_weight, tweedie_power, huber_slope, quantile_alpha;
    /* Where the second derivative vanishes as the error grows, a hessian that does not takes its
     * place: the expected one under a log link, and a floor for pseudo-huber. */
    bool guarded;
} rt_loss;

/* Of the outputs that have one loss between them. A label is a value, or the code of a class. */
typedef struct rt_row_block {
    const double *margins; /* of the first */
    const double *responses, *labels, *weights;
    size_t count, outputs;
    bool system_exp;
} rt_row_block;

RS_INLINE void rt_differentiate_tweedie(rt_pair *pairs, rt_loss loss, rt_row_block b)
{
    const double power = loss.tweedie_power;
    double falling[RT_BLOCK_ROWS], rising[RT_BLOCK_ROWS];
    for (size_t i = 0; i < b.count; i++) {
        falling[i] = (1 - power) * b.margins[i];
        rising[i] = (2 - power) * b.margins[i];
    }
    rt_exponentiate(falling, b.count, b.system_exp);
    rt_exponentiate(rising, b.count, b.system_exp);
    for (size_t i = 0; i < b.count; i++) {
        const double pull = b.labels[i] * falling[i];
        const double observed = (2 - power) * rising[i] + (power - 1) * pull;
        pairs[i] =
            rt_weighted_pair(rising[i] - pull, loss.guarded ? rising[i] : observed, b.weights[i]);
    }
}

/* One output's unrounded pairs. A response is r, a label y and a weight w. */
RS_INLINE void rt_differentiate(rt_pair *pairs, rt_loss loss, rt_row_block b, size_t output)
{
    const double *r = b.responses + output * RT_BLOCK_ROWS, *y = b.labels, *w = b.weights;
    const double positive = loss.positive_weight, slope = loss.huber_slope;
    const double alpha = loss.quantile_alpha;
    switch (loss.objective) {
    case RT_OBJECTIVE_BINARY:
        for (size_t i = 0; i < b.count; i++) {
            const double q = r[i], p = r[RT_BLOCK_ROWS + i];
            pairs[i] =
                rt_weighted_pair(y[i] == 1 ? -q : p, p * q, w[i] * (y[i] == 1 ? positive : 1));
        }
        break;
    case RT_OBJECTIVE_MULTICLASS: {
        const double factor = (double)b.outputs / (double)(b.outputs - 1), code = (double)output;
        for (size_t i = 0; i < b.count; i++)
            pairs[i] =
                rt_weighted_pair(r[i] - (y[i] == code ? 1 : 0), factor * (r[i] * (1 - r[i])), w[i]);
        break;
    }
    case RT_OBJECTIVE_POISSON:
        for (size_t i = 0; i < b.count; i++)
            pairs[i] = rt_weighted_pair(r[i] - y[i], r[i], w[i]);
        break;
    case RT_OBJECTIVE_GAMMA:
        for (size_t i = 0; i < b.count; i++)
            pairs[i] = rt_weighted_pair(1 - y[i] / r[i], loss.guarded ? 1 : y[i] / r[i], w[i]);
        break;
    case RT_OBJECTIVE_TWEEDIE:
        rt_differentiate_tweedie(pairs, loss, b);
        break;
    case RT_OBJECTIVE_HUBER:
        for (size_t i = 0; i < b.count; i++) {
            const double t = rt_huber_ratio(r[i] - y[i], slope), root = sqrt(1 + t * t);
            const double curvature = 1 / (root * root * root);
            const bool floored = loss.guarded && curvature < RT_LEAST_HUBER_HESSIAN;
            pairs[i] = rt_weighted_pair(slope * (t / root),
                                        floored ? RT_LEAST_HUBER_HESSIAN : curvature, w[i]);
        }
        break;
    case RT_OBJECTIVE_ABSOLUTE:
        for (size_t i = 0; i < b.count; i++)
            pairs[i] = rt_weighted_pair(r[i] > y[i] ? 1 : r[i] < y[i] ? -1 : 0, 1, w[i]);
        break;
    case RT_OBJECTIVE_QUANTILE:
        for (size_t i = 0; i < b.count; i++)
            pairs[i] = rt_weighted_pair(r[i] > y[i]   ? 1 - alpha
                                        : r[i] < y[i] ? -alpha
                                                      : 0,
                                        1, w[i]);
        break;
    case RT_OBJECTIVE_REGRESSION:
        for (size_t i = 0; i < b.count; i++)
            pairs[i] = rt_weighted_pair(r[i] - y[i], 1, w[i]);
        break;
    case RT_OBJECTIVE_RANKING: /* a group at a time (ranking_rule.h) */
    case RT_OBJECTIVE_AUTO:
    case RT_OBJECTIVE_COUNT:
        break;
    }
}

#endif
