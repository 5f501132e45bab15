/* Gain, leaf steps and the order of splits ("Splits" in docs/numerics.md). All in grid steps. */
#ifndef RT_SPLIT_GAIN_RULE_H
#define RT_SPLIT_GAIN_RULE_H

#include "hist/gradients/pair_rule.h"

#include <math.h>
#include <reprotree/split.h>

typedef struct rt_penalties {
    double lambda, alpha, gamma;
    double least_hessian; /* above 0 */
} rt_penalties;

/* What all of a node's splits share. */
typedef struct rt_parent {
    double gradient, clipped; /* what shrinking leaves of it, and what it takes */
    double shrinkage, scale;
} rt_parent;

/* The gradient moved towards 0 by alpha. */
RS_INLINE double rt_shrink(double gradient, double alpha)
{
    const double magnitude = fabs(gradient) - alpha;
    return copysign(magnitude > 0 ? magnitude : 0, gradient);
}

RS_INLINE double rt_clip(double gradient, double alpha)
{
    return copysign(fabs(gradient) < alpha ? fabs(gradient) : alpha, gradient);
}

RS_INLINE rt_parent rt_parent_of(rt_penalties p, double gradient, double hessian)
{
    const double t = rt_shrink(gradient, p.alpha);
    const rt_parent parent = {t, rt_clip(gradient, p.alpha),
                              t * t * (p.lambda / (hessian + p.lambda)),
                              1 / (hessian + 2 * p.lambda)};
    return parent;
}

/* With a = HL + lambda and b = HR + lambda, the textbook GL^2/a + GR^2/b - G^2/(H + lambda) is
 *
 *     (a b (GL/a - GR/b)^2 - G^2 lambda/(H + lambda)) / (H + 2 lambda),
 *
 * in which nothing cancels when the labels share a large offset. It takes one division, swapping
 * the sides changes no bit, and with sums within 2^62 no product comes near overflow. With alpha,
 * the shrunk gradients no longer add up, which leaves one more term; their mismatch is taken
 * from the parts clipped off, where it does not cancel. */
RS_INLINE double rt_free_gain(rt_penalties p, bool has_alpha, rt_parent parent,
                              double left_gradient, double left_hessian, double right_gradient,
                              double right_hessian)
{
    const double left = has_alpha ? rt_shrink(left_gradient, p.alpha) : left_gradient;
    const double right = has_alpha ? rt_shrink(right_gradient, p.alpha) : right_gradient;
    const double a = left_hessian + p.lambda, b = right_hessian + p.lambda;
    const double difference = left * b - right * a;
    double spread = difference * difference / (a * b);
    if (has_alpha) {
        const double clipped = rt_clip(left_gradient, p.alpha) + rt_clip(right_gradient, p.alpha);
        spread += (parent.clipped - clipped) * (left + right + parent.gradient);
    }
    return (spread - parent.shrinkage) * parent.scale;
}

/* The gain, or 0 unless the split is allowed. */
RS_INLINE double rt_if_allowed(rt_penalties p, double gain, double left_hessian,
                               double right_hessian)
{
    const double lighter = left_hessian < right_hessian ? left_hessian : right_hessian;
    return ((lighter >= p.least_hessian) & (gain > p.gamma) & (gain <= DBL_MAX)) ? gain : 0;
}

RS_INLINE double rt_gain(rt_penalties p, bool has_alpha, rt_parent parent, double left_gradient,
                         double left_hessian, double right_gradient, double right_hessian)
{
    const double gain = rt_free_gain(p, has_alpha, parent, left_gradient, left_hessian,
                                     right_gradient, right_hessian);
    return rt_if_allowed(p, gain, left_hessian, right_hessian);
}

RS_INLINE double rt_newton_step(rt_penalties p, double gradient, double hessian)
{
    return hessian > 0 ? -rt_shrink(gradient, p.alpha) / (hessian + p.lambda) : 0;
}

RS_INLINE double rt_within(rt_bounds bounds, double step)
{
    return step < bounds.lower ? bounds.lower : step > bounds.upper ? bounds.upper : step;
}

/* A step within bounds, and how much worse it is than the Newton step: exactly 0 if it is that. */
typedef struct rt_held_step {
    double step, loss;
} rt_held_step;

RS_INLINE rt_held_step rt_hold(rt_penalties p, rt_bounds bounds, double gradient, double hessian)
{
    const double newton = rt_newton_step(p, gradient, hessian), step = rt_within(bounds, newton);
    const double penalty = rt_clip(gradient, p.alpha) * step + p.alpha * fabs(step);
    const rt_held_step held = {step, (hessian + p.lambda) * (step - newton) * (step - newton) +
                                         2 * penalty};
    return held;
}

/* rt_gain when every step is held within bounds, as the parent's is in `own`. The children's steps
 * must differ, and in the direction given unless that is 0. */
RS_INLINE double rt_held_gain(rt_penalties p, rt_parent parent, rt_bounds bounds, int direction,
                              rt_held_step own, double left_gradient, double left_hessian,
                              double right_gradient, double right_hessian)
{
    const double free_gain = rt_free_gain(p, p.alpha > 0, parent, left_gradient, left_hessian,
                                          right_gradient, right_hessian);
    const rt_held_step left = rt_hold(p, bounds, left_gradient, left_hessian);
    const rt_held_step right = rt_hold(p, bounds, right_gradient, right_hessian);
    const bool rises = (right.step > left.step) & (direction >= 0),
               falls = (right.step < left.step) & (direction <= 0);
    const double gain = (rises | falls) ? free_gain - (left.loss + right.loss - own.loss) : 0;
    return rt_if_allowed(p, gain, left_hessian, right_hessian);
}

RS_INLINE rt_charge rt_charge_in_steps(rt_charge charge, double noise)
{
    const rt_charge scaled = {charge.per_split > 0 ? charge.per_split * noise : 0,
                              charge.per_level > 0 ? charge.per_level * noise : 0};
    return scaled;
}

RS_INLINE bool rt_is_free(rt_charge charge)
{
    return charge.per_split == 0 && charge.per_level == 0;
}

/* What a split pays, with so many of the node's seen bins on its left. `charge` is in steps. */
RS_INLINE double rt_charge_for(rt_charge charge, uint32_t left, uint32_t seen)
{
    return charge.per_split + charge.per_level * (double)(left < seen - left ? left : seen - left);
}

/* What is left of an allowed gain once it has paid, or 0 if that is no longer allowed. */
RS_INLINE double rt_charged_gain(rt_penalties p, double gain, double charge)
{
    return gain - charge > p.gamma ? gain - charge : 0;
}

/* Rows are counted in steps of their own grid. */
RS_INLINE bool rt_sides_have_rows(int64_t left, int64_t all, double least)
{
    return (double)(left < all - left ? left : all - left) >= least;
}

/* Where missing values go from a node that saw none. */
RS_INLINE bool rt_left_is_heavier(double left_hessian, double right_hessian)
{
    return left_hessian >= right_hessian;
}

RS_INLINE bool rt_split_beats(const rt_split *a, const rt_split *b)
{
    if (a->gain != b->gain)
        return a->gain > b->gain;
    if (a->segment != b->segment)
        return a->segment < b->segment;
    if (a->bin != b->bin)
        return a->bin < b->bin;
    return a->missing_left && !b->missing_left;
}

#endif
