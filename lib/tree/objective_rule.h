/* From margins to responses and gradients ("Objectives" in docs/numerics.md).
 *
 * The rules work on a block of rows. Output k of row i is at [k * stride + i]. */
#ifndef RT_TREE_OBJECTIVE_RULE_H
#define RT_TREE_OBJECTIVE_RULE_H

#include "hist/pair_rule.h"
#include "reprosum/elementary_rule.h"
#include "tree/settings.h"

#include <math.h>

enum { RT_BLOCK_ROWS = 256 };

#define RT_LEAST_HESSIAN 1e-16

/* A row's responses: its value, or a probability for each class, so two for binary. */
RS_INLINE size_t rt_response_count(rt_objective objective, size_t outputs)
{
    return objective == RT_OBJECTIVE_BINARY ? 2 : outputs;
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

/* The stride of `responses` is RT_BLOCK_ROWS. */
RS_INLINE void rt_respond(double *responses, rt_objective objective, const double *margins,
                          size_t stride, size_t outputs, size_t count, bool system_exp)
{
    if (objective == RT_OBJECTIVE_BINARY)
        rt_logistic(responses, responses + RT_BLOCK_ROWS, margins, count, system_exp);
    else if (objective == RT_OBJECTIVE_MULTICLASS)
        rt_softmax(responses, margins, stride, outputs, count, system_exp);
    else
        memcpy(responses, margins, count * sizeof *margins);
}

RS_INLINE rt_pair rt_weighted_pair(double gradient, double hessian, double weight)
{
    const double floored = hessian > RT_LEAST_HESSIAN ? hessian : RT_LEAST_HESSIAN;
    return rt_unrounded_pair(gradient * weight, floored * weight);
}

/* One output's unrounded pairs. A label is a value, or the code of a class. */
RS_INLINE void rt_differentiate(rt_pair *pairs, rt_objective objective, const double *responses,
                                size_t output, size_t outputs, const double *labels,
                                const double *weights, size_t count)
{
    if (objective == RT_OBJECTIVE_BINARY) {
        for (size_t i = 0; i < count; i++) {
            const double q = responses[i], p = responses[RT_BLOCK_ROWS + i];
            pairs[i] = rt_weighted_pair(labels[i] == 1 ? -q : p, p * q, weights[i]);
        }
    } else if (objective == RT_OBJECTIVE_MULTICLASS) {
        const double factor = (double)outputs / (double)(outputs - 1), code = (double)output;
        for (size_t i = 0; i < count; i++) {
            const double p = responses[output * RT_BLOCK_ROWS + i];
            pairs[i] = rt_weighted_pair(p - (labels[i] == code ? 1 : 0), factor * (p * (1 - p)),
                                        weights[i]);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            pairs[i] = rt_weighted_pair(responses[i] - labels[i], 1, weights[i]);
    }
}

#endif
