/* Totals in fixed point, which are small enough to keep for each of a million groups and quick
 * enough to round at each step of a window.
 *
 * The exponents of most data lie within some 50 of each other. Each term is then an integer number
 * of one unit, any sum fits 128 bits, and n times the sum of squares fits 256. A *stray* term,
 * which is out of that range, is only counted. Its result comes from the long accumulators instead.
 */
#ifndef RS_STATISTICS_FIXED_H
#define RS_STATISTICS_FIXED_H

#include "reprosum/job/job.h"

/* A term is its significand, shifted by up to `most_shift`, times 2^unit. */
typedef struct rs_fixing {
    int unit;
    unsigned most_shift;
} rs_fixing;

typedef struct rs_fixed_sum {
    rs_uint128 units; /* in two's complement */
    uint32_t rows, minus_zeros, nans, strays;
} rs_fixed_sum;

typedef struct rs_wide {
    rs_uint128 low, high;
} rs_wide;

/* `squares` need not be there for a sum or a mean. */
typedef struct rs_fixed {
    rs_fixed_sum sum;
    rs_wide squares;
} rs_fixed;

/* Whether the job's results can come from here, if each is of at most so many terms. */
bool rs_can_fix(const rs_job *job, size_t most_terms);

static inline bool rs_needs_squares(const rs_job *job)
{
    return job->operation == RS_VAR || job->operation == RS_STD;
}

/* By a sample of the span. */
rs_fixing rs_fixing_for(const rs_job *job, rs_span span, size_t most_terms);

/* Fails if there are strays, or the sign of a zero is not known. */
bool rs_fixed_result(double *result, const rs_fixed_sum *sum, const rs_wide *squares,
                     rs_fixing fixing, const rs_job *job);

/* The summer's short way. */
bool rs_fixed_few(double *result, const rs_job *job, rs_span span);

/* ---- Modulo 2^256 ---- */

RS_INLINE rs_wide rs_wide_sum(rs_wide a, rs_wide b)
{
    const rs_uint128 low = a.low + b.low;
    return (rs_wide){low, a.high + b.high + (low < b.low)};
}

RS_INLINE rs_wide rs_wide_difference(rs_wide a, rs_wide b)
{
    return (rs_wide){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

/* For x < 2^126. */
RS_INLINE rs_wide rs_wide_square(rs_uint128 x)
{
    const uint64_t low = (uint64_t)x, high = (uint64_t)(x >> 64);
    const rs_uint128 least = (rs_uint128)low * low;
    const rs_uint128 middle = (rs_uint128)low * (2 * high) + (uint64_t)(least >> 64);
    return (rs_wide){middle << 64 | (uint64_t)least,
                     (rs_uint128)high * high + (uint64_t)(middle >> 64)};
}

/* Adds a term, or with a `sign` of -1 takes it out again. `squares` may be NULL. */
RS_INLINE void rs_fixed_change(rs_fixed_sum *sum, rs_wide *squares, double x, rs_fixing fixing,
                               int sign)
{
    const uint64_t bits = rs_bits_of(x), unless_zero = -(uint64_t)(bits != 0);
    const int exponent = (int)(bits << 1 >> 53) + RS_LEAST_EXPONENT - 1; /* if it is normal */
    const unsigned shift = (unsigned)(exponent - fixing.unit) & (unsigned)unless_zero;
    sum->rows += (uint32_t)sign;
    if (__builtin_expect(shift > fixing.most_shift, false)) {
        sum->minus_zeros += x == 0 ? (uint32_t)sign : 0;
        sum->nans += isnan(x) ? (uint32_t)sign : 0;
        sum->strays += fabs(x) > 0 ? (uint32_t)sign : 0;
        return;
    }
    const uint64_t significand = ((bits & RS_FRACTION_MASK) | (RS_FRACTION_MASK + 1)) & unless_zero;
    const int64_t power = INT64_C(1) << shift, flip = (int64_t)(sign > 0 ? bits : ~bits) >> 63;
    const rs_uint128 magnitude = (rs_uint128)significand * (uint64_t)power;
    sum->units += (rs_uint128)((rs_int128)(((int64_t)significand ^ flip) - flip) * power);
    if (squares)
        *squares = sign > 0 ? rs_wide_sum(*squares, rs_wide_square(magnitude))
                            : rs_wide_difference(*squares, rs_wide_square(magnitude));
}

#endif
