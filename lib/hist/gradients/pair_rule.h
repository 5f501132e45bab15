/* Arithmetic on sums. A kernel that inlines these with a constant type has no branch on it. */
#ifndef RT_HIST_GRADIENTS_PAIR_RULE_H
#define RT_HIST_GRADIENTS_PAIR_RULE_H

#include "reprosum/math/grid_rule.h"

#include <reprotree/hist.h>

/* Calls rule(type, ...) with `type` as a constant. */
#define RT_WITH_SUM_TYPE(type, rule, ...)                                                          \
    ((type) == RT_SUMS_EXACT     ? rule(RT_SUMS_EXACT, __VA_ARGS__)                                \
     : (type) == RT_SUMS_FLOAT64 ? rule(RT_SUMS_FLOAT64, __VA_ARGS__)                              \
                                 : rule(RT_SUMS_FLOAT32, __VA_ARGS__))

/* A sum in steps, as the nearest double. */
RS_INLINE double rt_sum_value(rt_sum_type type, int64_t sum)
{
    if (type == RT_SUMS_EXACT)
        return (double)sum;
    if (type == RT_SUMS_FLOAT64)
        return rs_from_bits((uint64_t)sum);
    const uint32_t bits = (uint32_t)sum;
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    return narrow;
}

/* A value as a sum of one of the float types. */
RS_INLINE int64_t rt_float_sum(rt_sum_type type, double value)
{
    if (type == RT_SUMS_FLOAT64)
        return (int64_t)rs_bits_of(value);
    const float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

/* Exact sums cannot overflow, as each is over a subset of the rows and so within 2^62. Floats
 * that are added as doubles and then narrowed get the bits of a float addition. */
RS_INLINE int64_t rt_sum_add(rt_sum_type type, int64_t a, int64_t b)
{
    return type == RT_SUMS_EXACT
               ? a + b
               : rt_float_sum(type, rt_sum_value(type, a) + rt_sum_value(type, b));
}

RS_INLINE int64_t rt_sum_subtract(rt_sum_type type, int64_t a, int64_t b)
{
    return type == RT_SUMS_EXACT
               ? a - b
               : rt_float_sum(type, rt_sum_value(type, a) - rt_sum_value(type, b));
}

RS_INLINE rt_pair rt_pair_add(rt_sum_type type, rt_pair a, rt_pair b)
{
    const rt_pair sum = {rt_sum_add(type, a.gradient, b.gradient),
                         rt_sum_add(type, a.hessian, b.hessian)};
    return sum;
}

RS_INLINE rt_pair rt_pair_subtract(rt_sum_type type, rt_pair a, rt_pair b)
{
    const rt_pair difference = {rt_sum_subtract(type, a.gradient, b.gradient),
                                rt_sum_subtract(type, a.hessian, b.hessian)};
    return difference;
}

/* A row's terms as they await rounding. */
RS_INLINE rt_pair rt_unrounded_pair(double gradient, double hessian)
{
    const rt_pair pair = {rt_float_sum(RT_SUMS_FLOAT64, gradient),
                          rt_float_sum(RT_SUMS_FLOAT64, hessian)};
    return pair;
}

/* A term as a whole number of steps, in a sum's type. A float type gets there by adding 1.5 x 2^52,
 * which leaves no bit below the units for either sign, and taking it away again. That holds up to
 * 2^51 steps, which only the few largest terms of the widest grids can pass. */
RS_INLINE int64_t rt_rounded_term(rt_sum_type type, double x, rs_scale scale, bool stays_positive)
{
    if (type == RT_SUMS_EXACT)
        return stays_positive ? rs_nearest_positive_step(x, scale) : rs_nearest_step(x, scale);
    const double steps = rs_in_steps(x, scale), shift = 0x1.8p52;
    const double whole = fabs(steps) < 0x1p51 ? (steps + shift) - shift : rint(steps);
    return rt_float_sum(type, stays_positive && x > 0 && whole == 0 ? 1 : whole);
}

/* Whether a term is not 0, and yet is smaller than one step. */
RS_INLINE int64_t rt_is_faint(double term, rs_scale scale)
{
    return (term != 0) & (fabs(rs_in_steps(term, scale)) < 1);
}

/* How a round's terms become sums. A control has no grids. */
typedef struct rt_pair_grids {
    bool exist;
    rs_scale gradient, hessian;
    double per_square; /* a squared gradient's steps, for each square step */
} rt_pair_grids;

/* On a grid of b bits, gradients are within 2^b and their magnitudes add up to at most 2^(b + 1).
 * So their squares add up to at most 2^(2b + 1), which `per_square` turns into 2^62. */
RS_INLINE rt_pair_grids rt_grids_of(const rt_gradient_summary *summary, bool exist)
{
    const int bits = summary->gradient_grid.bits;
    const rt_pair_grids grids = {exist, rs_scale_of(summary->gradient_grid),
                                 rs_scale_of(summary->hessian_grid),
                                 exist ? rs_power_of_two(61 - 2 * bits) : 1};
    return grids;
}

/* Adds the faint terms to the counts in `faint`. */
RS_INLINE rt_pair rt_rounded_pair(rt_sum_type type, rt_pair *faint, rt_pair unrounded,
                                  rt_pair_grids grids)
{
    const double g = rt_sum_value(RT_SUMS_FLOAT64, unrounded.gradient);
    const double h = rt_sum_value(RT_SUMS_FLOAT64, unrounded.hessian);
    if (type != RT_SUMS_EXACT && !grids.exist) {
        const rt_pair plain = {rt_float_sum(type, g), rt_float_sum(type, h)};
        return plain;
    }
    faint->gradient += rt_is_faint(g, grids.gradient);
    faint->hessian += rt_is_faint(h, grids.hessian);
    const rt_pair rounded = {rt_rounded_term(type, g, grids.gradient, false),
                             rt_rounded_term(type, h, grids.hessian, true)};
    return rounded;
}

RS_INLINE rt_sum_type rt_type_of_squares(rt_sum_type type, rt_pair_grids grids)
{
    return type == RT_SUMS_EXACT || grids.exist ? RT_SUMS_EXACT : RT_SUMS_FLOAT64;
}

/* A share of an unrounded gradient's square, as a sum of rt_type_of_squares. */
RS_INLINE int64_t rt_square_term(rt_sum_type type, int64_t gradient, double share,
                                 rt_pair_grids grids)
{
    const double steps = rs_in_steps(rt_sum_value(RT_SUMS_FLOAT64, gradient), grids.gradient);
    const double square = steps * steps * grids.per_square * share;
    return type == RT_SUMS_EXACT ? rs_nearest_integer(square) : rt_float_sum(type, square);
}

/* Magnitudes order as their bits do. */
RS_INLINE int64_t rt_larger_magnitude(int64_t largest, int64_t bits)
{
    return (bits & INT64_MAX) > largest ? bits & INT64_MAX : largest;
}

RS_INLINE bool rt_pair_is_empty(rt_pair pair)
{
    return (pair.gradient | pair.hessian) == 0;
}

#endif
