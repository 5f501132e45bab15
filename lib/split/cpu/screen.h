/* Ruling out candidates without their gains. The top 32 bits of the running sums give a bound on
 * each, in single precision, and only those few that may beat the best so far are scored exactly.
 *
 * With W = H + 2 lambda, a = HL + lambda, b = HR + lambda and m = G / W, the gain is at most
 *
 *     W (GL - m a)^2 / (a b) - offset,
 *
 * where the offset is the node's own. The *bound* is the quotient, with its numerator raised and
 * its divisor lowered by all that truncating and rounding can have cost. */
#ifndef RT_SPLIT_CPU_SCREEN_H
#define RT_SPLIT_CPU_SCREEN_H

#include "split/splitter.h"

/* Covers every relative error of a bound, and of the exact gain, many times over. */
#define RT_SCREEN_MARGIN 0x1p-14

/* Its sums are in units of 2^32 steps. */
typedef struct rt_screen {
    bool works; /* for exact sums, unless lambda is vast */
    float mean, lambda, error;
    float least_hessian;
    int32_t hessian; /* no more than any HR, once the top bits of HL are taken from it */
    double offset, scale;
} rt_screen;

/* `own_loss` is what the node's bounds cost its own step. */
rt_screen rt_screen_of(rt_sum_type type, rt_penalties penalties, rt_pair total, double own_loss);

/* No split has at least this gain unless its bound reaches the result, which is above 0. */
static inline float rt_least_bound(const rt_screen *screen, double gain)
{
    const double least = (gain * (1 - RT_SCREEN_MARGIN) + screen->offset) * screen->scale;
    return least > FLT_MIN ? (float)least : FLT_MIN;
}

rt_bound_gains rt_bound_gains_portable, rt_bound_gains_avx2, rt_bound_gains_avx512;

#endif
