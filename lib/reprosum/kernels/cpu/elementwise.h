/* Loops that the compiler vectorises as they stand. */
#ifndef RS_KERNELS_CPU_ELEMENTWISE_H
#define RS_KERNELS_CPU_ELEMENTWISE_H

#include "reprosum/kernels/cpu/vectors.h"
#include "reprosum/math/arguments.h"

static double largest_finite(const double *x, size_t count)
{
    int64_t largest = 0; /* magnitudes order as their bits do */
    for (size_t i = 0; i < count; i++) {
        const int64_t bits = (int64_t)(rs_bits_of(x[i]) & ~RS_SIGN_BIT);
        const int64_t finite = bits & -(int64_t)(bits < (int64_t)RS_INFINITY_BITS);
        largest = finite > largest ? finite : largest;
    }
    return rs_from_bits((uint64_t)largest);
}

RS_INLINE void widen_from(rs_type type, double *out, const char *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = rs_load(type, x + i * rs_size_of(type));
}

static void widen(double *out, const void *x, rs_type type, size_t count)
{
    RS_WITH_TYPE(widen_from, type, out, x, count);
}

static void take_magnitudes(double *out, const double *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = fabs(x[i]);
}

RS_INLINE void multiply_in(rs_type type, double *out, const double *x, const double *y,
                           size_t count, rs_scale scale)
{
    for (size_t i = 0; i < count; i++)
        out[i] = rs_narrow(type, rs_in_steps(x[i], scale) * rs_in_steps(y[i], scale));
}

static void multiply(double *out, const double *x, const double *y, size_t count, rs_scale scale,
                     rs_type type)
{
    RS_WITH_TYPE(multiply_in, type, out, x, y, count, scale);
}

/* A product has at most 106 bits, so from 2^-968 up its low part cannot underflow. */
static bool multiply_exactly(double *high, double *low, const double *x, const double *y,
                             size_t count)
{
#if HAS_FAST_FMA
    uint64_t out_of_range = 0;
    for (size_t i = 0; i < count; i++) {
        const double a = x[i], b = y[i], product = a * b;
        const double least = ((a == 0) | (b == 0)) ? 0 : 0x1p-968;
        high[i] = product;
        low[i] = fma(a, b, -product);
        out_of_range |= ((fabs(product) >= least) & (fabs(product) <= DBL_MAX)) ? 0 : UINT64_MAX;
    }
    return !out_of_range;
#else
    (void)high, (void)low, (void)x, (void)y, (void)count;
    return false;
#endif
}

static size_t part_signs(double *positive, double *negative, bool *finite, const double *x,
                         size_t count)
{
    uint64_t negatives = 0, strays = 0;
    for (size_t i = 0; i < count; i++) {
        const double term = x[i], magnitude = fabs(term) <= DBL_MAX ? fabs(term) : 0;
        const uint64_t below = -(rs_bits_of(term) >> 63); /* a branch here would be mispredicted */
        positive[i] = rs_from_bits(rs_bits_of(magnitude) & ~below);
        negative[i] = rs_from_bits(rs_bits_of(magnitude) & below);
        negatives += term < 0;
        strays |= rs_bits_of(magnitude) ^ rs_bits_of(fabs(term));
    }
    *finite = !strays;
    return negatives;
}

static bool count_steps(int64_t *steps, const double *x, size_t count, rs_grid grid, bool classic)
{
    const rs_scale scale = rs_scale_of(grid);
    const double limit = rs_power_of_two(grid.bits);
    uint64_t strays = 0;
    for (size_t i = 0; i < count; i++) {
        const double rounded = rs_whole_steps(x[i], scale, classic);
        const double kept = fabs(rounded) <= limit ? rounded : 0;
        steps[i] = rs_nearest_integer(kept);
        strays |= rs_bits_of(kept) ^ rs_bits_of(rounded);
    }
    return !strays;
}

/* In halves, as terms that are off their grid could overflow one word. */
static rs_step_totals total_steps(const int64_t *steps, size_t count)
{
    uint64_t positive_low = 0, positive_high = 0, negative_low = 0, negative_high = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t positive = (uint64_t)(steps[i] > 0 ? steps[i] : 0);
        const uint64_t negative = positive - (uint64_t)steps[i];
        positive_low += positive & UINT32_MAX;
        positive_high += positive >> 32;
        negative_low += negative & UINT32_MAX;
        negative_high += negative >> 32;
    }
    return (rs_step_totals){((rs_int128)positive_high << 32) + positive_low,
                            ((rs_int128)negative_high << 32) + negative_low};
}

#endif
