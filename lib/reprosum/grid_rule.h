/* Rounding terms to a grid. */
#ifndef RS_GRID_RULE_H
#define RS_GRID_RULE_H

#include "reprosum/ieee.h"

#include <math.h>
#include <reprosum.h>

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

RS_INLINE int64_t rs_nearest_step(double x, rs_scale scale)
{
    return (int64_t)rint(rs_in_steps(x, scale));
}

/* For weights and hessians, x >= 0: a positive one stays positive. */
RS_INLINE int64_t rs_nearest_positive_step(double x, rs_scale scale)
{
    const double steps = rint(rs_in_steps(x, scale)), least = x > 0 ? 1.0 : 0.0;
    return (int64_t)(steps > least ? steps : least);
}

#endif
