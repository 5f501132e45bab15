/* Dot products in several levels, each of which takes what the one above rounded away. A level's
 * sums start at a shifter so large that they never leave its binade, so what an addition took is
 * the exact difference of two sums. */
#ifndef RS_MATRIX_CPU_DOTS_H
#define RS_MATRIX_CPU_DOTS_H

#include "reprosum/kernels/cpu/vectors.h"
#include "reprosum/matrix/kernels.h"

enum { CHAINS = 4 }; /* of additions that do not wait for each other */
_Static_assert(RS_LINE_STEP % (CHAINS * LANES) == 0, "no line has a tail");

RS_INLINE double add_lanes(const doubles *sums, size_t count)
{
    doubles all = sums[0];
    for (size_t c = 1; c < count; c++)
        all += sums[c];
    double lanes[LANES];
    memcpy(lanes, &all, sizeof all);
#pragma GCC unroll 4
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    return lanes[0];
}

RS_INLINE doubles magnitudes_of(doubles x)
{
    return (doubles)((words)x & ~RS_SIGN_BIT);
}

static double magnitude(const double *x, const double *y, size_t count)
{
    doubles sums[CHAINS] = {0};
    for (size_t i = 0; i < count; i += CHAINS * LANES)
#pragma GCC unroll 4
        for (size_t c = 0; c < CHAINS; c++)
            sums[c] += magnitudes_of(load(x + i + c * LANES) * load(y + i + c * LANES));
    return add_lanes(sums, CHAINS);
}

#if HAS_FAST_FMA

/* Adds to a level, and returns what it did not take. */
RS_INLINE doubles pass_down(doubles *sum, doubles term)
{
    const doubles before = *sum;
    *sum += term;
    return term + (before - *sum);
}

RS_INLINE void take_products(doubles sums[][CHAINS], size_t c, int levels, doubles a, doubles b)
{
    if (levels == 2) { /* the rest of a product is rounded, which the bound allows for */
        const doubles before = sums[0][c];
        sums[0][c] = fused(a, b, before);
        sums[1][c] += fused(a, b, before - sums[0][c]);
        return;
    }
    const doubles product = a * b;
    doubles high = pass_down(&sums[0][c], product), low = fused(a, b, -product);
#pragma GCC unroll 2
    for (int l = 1; l < levels - 1; l++) {
        high = pass_down(&sums[l][c], high);
        low = pass_down(&sums[l][c], low);
    }
    sums[levels - 1][c] += high + low;
}

RS_INLINE void dot_in(int levels, double *results, const double *x, const double *y, size_t count,
                      const double *shifters)
{
    const size_t chains = levels == 2 || VECTOR_BYTES == 64 ? CHAINS : CHAINS / 2; /* registers */
    doubles sums[RS_MOST_LEVELS][CHAINS] = {0};
    for (int l = 0; l < levels - 1; l++)
        for (size_t c = 0; c < chains; c++)
            sums[l][c] += shifters[l];
    for (size_t i = 0; i < count; i += chains * LANES) {
#pragma GCC unroll 4
        for (size_t c = 0; c < chains; c++)
            take_products(sums, c, levels, load(x + i + c * LANES), load(y + i + c * LANES));
    }
#pragma GCC unroll 4
    for (int l = 0; l < levels; l++) {
        for (size_t c = 0; l < levels - 1 && c < chains; c++)
            sums[l][c] -= shifters[l];
        results[l] = add_lanes(sums[l], chains);
    }
}

static void dot(double *sums, const double *x, const double *y, size_t count,
                const double *shifters, int levels)
{
    if (levels == 2)
        dot_in(2, sums, x, y, count, shifters);
    else if (levels == 3)
        dot_in(3, sums, x, y, count, shifters);
    else
        dot_in(4, sums, x, y, count, shifters);
}

#endif
#endif
