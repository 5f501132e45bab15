/* Rounding terms to a grid. */
#ifndef RS_MATH_GRID_RULE_H
#define RS_MATH_GRID_RULE_H

#include "reprosum/math/ieee.h"

#include <math.h>
#include <reprosum.h>

enum { RS_HIGHEST_STEP = 970 };

/* Adding this to a term of at most 2^(step + 51) rounds it to a multiple of 2^step. The sum's bits
 * are this number's plus the count of steps, so they can be totalled as integers. The step is from
 * RS_LEAST_EXPONENT to RS_HIGHEST_STEP. */
RS_INLINE double rs_shifter_for(int step)
{
    return 1.5 * rs_power_of_two(step + 52);
}

/* The integer nearest to x, with ties to even, for |x| < 2^63. Only AVX-512 could vectorise a cast.
 * What a multiple of 2^32 leaves of x is exact, and an even part does not move a tie. */
RS_INLINE int64_t rs_nearest_integer(double x)
{
    const double high = x + rs_shifter_for(32);
    const double low = x - (high - rs_shifter_for(32)) + rs_shifter_for(0);
    return (int64_t)((rs_bits_of(high) << 32) + rs_bits_of(low) - rs_bits_of(rs_shifter_for(0)));
}

/* Steps per unit can be 2^1074, which no double holds, so it is kept as two factors. */
typedef struct rs_scale {
    double first, second;
} rs_scale;

RS_INLINE rs_scale rs_scale_of(rs_grid grid)
{
    const int half = -grid.exponent / 2;
    const rs_scale scale = {rs_power_of_two(half), rs_power_of_two(-grid.exponent - half)};
    return scale;
}

/* x in steps, not yet rounded. Exact, except far below one step. */
RS_INLINE double rs_in_steps(double x, rs_scale scale)
{
    return x * scale.first * scale.second;
}

/* The classic (M + x) - M, with M a power of two, rounds a positive term to two steps. */
RS_INLINE double rs_whole_steps(double x, rs_scale scale, bool classic)
{
    const double steps = rs_in_steps(x, scale);
    return classic && x > 0 ? 2 * rint(0.5 * steps) : rint(steps);
}

RS_INLINE double rs_value_of_steps(double steps, rs_grid grid)
{
    grid.exponent = -grid.exponent;
    return rs_in_steps(steps, rs_scale_of(grid));
}

RS_INLINE int64_t rs_nearest_step(double x, rs_scale scale)
{
    return rs_nearest_integer(rs_in_steps(x, scale));
}

/* For weights and hessians, x >= 0: a positive one stays positive. */
RS_INLINE int64_t rs_nearest_positive_step(double x, rs_scale scale)
{
    const double steps = rs_in_steps(x, scale), least = x > 0 ? 1.0 : 0.0;
    return rs_nearest_integer(steps > least ? steps : least);
}

#endif
