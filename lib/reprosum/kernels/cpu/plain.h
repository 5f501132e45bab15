/* The ordinary vectorised sum: the limit of speed, and a control. */
#ifndef RS_KERNELS_CPU_PLAIN_H
#define RS_KERNELS_CPU_PLAIN_H

#include "reprosum/kernels/cpu/vectors.h"

enum { REGISTERS = 8 }; /* enough to hide the latency of an addition */

RS_INLINE doubles add_as(rs_type type, doubles a, doubles b)
{
    return type == RS_FLOAT ? (doubles)((floats)a + (floats)b) : a + b;
}

RS_INLINE doubles add_vectors(rs_type type, const char *x, size_t vectors)
{
    doubles sums[REGISTERS];
    for (size_t r = 0; r < REGISTERS; r++)
        sums[r] = type == RS_FLOAT ? (doubles)(-(floats){0}) : -(doubles){0};
    for (; vectors >= REGISTERS; vectors -= REGISTERS) {
#pragma GCC unroll 8
        for (size_t r = 0; r < REGISTERS; r++, x += VECTOR_BYTES) {
            if (r * VECTOR_BYTES % LINE_BYTES == 0)
                prefetch_beyond(x);
            sums[r] = add_as(type, sums[r], load(x));
        }
    }
    for (; vectors > 0; vectors--, x += VECTOR_BYTES)
        sums[0] = add_as(type, sums[0], load(x));
    for (size_t r = 1; r < REGISTERS; r++)
        sums[0] = add_as(type, sums[0], sums[r]);
    return sums[0];
}

static double add_doubles(const double *x, size_t count)
{
    const doubles lanes = add_vectors(RS_DOUBLE, (const char *)x, count / LANES);
    double sum = -0.0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    for (size_t i = count - count % LANES; i < count; i++)
        sum += x[i];
    return sum;
}

static float add_floats(const float *x, size_t count)
{
    enum { FLOAT_LANES = 2 * LANES };
    const floats lanes = (floats)add_vectors(RS_FLOAT, (const char *)x, count / FLOAT_LANES);
    float sum = -0.0F;
    for (size_t lane = 0; lane < FLOAT_LANES; lane++)
        sum += lanes[lane];
    for (size_t i = count - count % FLOAT_LANES; i < count; i++)
        sum += x[i];
    return sum;
}

#endif
