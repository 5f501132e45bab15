/* The kinds of term that decide a special result, as a set of flags that merges by OR. */
#ifndef RS_MATH_KINDS_H
#define RS_MATH_KINDS_H

#include "reprosum/math/ieee.h"

#include <math.h>
#include <reprosum.h>

/* Saved states hold these values. */
enum {
    RS_SAW_NAN = 1,
    RS_SAW_PLUS_INFINITY = 2,
    RS_SAW_MINUS_INFINITY = 4,
    RS_SAW_NOT_MINUS_ZERO = 8,
    RS_SAW_NOT_PLUS_ZERO = 16,
    RS_SAW_NOT_FINITE = RS_SAW_NAN | RS_SAW_PLUS_INFINITY | RS_SAW_MINUS_INFINITY,
    RS_SAW_NOT_ZERO = RS_SAW_NOT_MINUS_ZERO | RS_SAW_NOT_PLUS_ZERO
};

RS_INLINE unsigned rs_kinds_of_finite(double x)
{
    return (rs_bits_of(x) != RS_SIGN_BIT ? RS_SAW_NOT_MINUS_ZERO : 0) |
           (rs_bits_of(x) != 0 ? RS_SAW_NOT_PLUS_ZERO : 0);
}

RS_INLINE unsigned rs_kinds_of(double x)
{
    const uint64_t bits = rs_bits_of(x);
    return rs_kinds_of_finite(x) | ((bits & ~RS_SIGN_BIT) > RS_INFINITY_BITS ? RS_SAW_NAN : 0) |
           (bits == RS_INFINITY_BITS ? RS_SAW_PLUS_INFINITY : 0) |
           (bits == (RS_INFINITY_BITS | RS_SIGN_BIT) ? RS_SAW_MINUS_INFINITY : 0);
}

/* Of the exact product, which neither overflows nor underflows. */
RS_INLINE unsigned rs_kinds_of_product(double x, double y)
{
    const bool is_ordinary = x != 0 && y != 0 && fabs(x) <= DBL_MAX && fabs(y) <= DBL_MAX;
    return is_ordinary ? (unsigned)RS_SAW_NOT_ZERO : rs_kinds_of(x * y);
}

/* Of terms known to be finite, the first that is not zero tells all. */
static inline unsigned rs_kinds_in(const double *x, size_t count, bool finite)
{
    if (finite && count && rs_kinds_of_finite(x[0]) == RS_SAW_NOT_ZERO)
        return RS_SAW_NOT_ZERO;
    uint64_t any = 0, any_flipped = 0;
    for (size_t i = 0; i < count; i++) {
        any |= rs_bits_of(x[i]);
        any_flipped |= rs_bits_of(x[i]) ^ RS_SIGN_BIT;
    }
    unsigned kinds = (any_flipped ? RS_SAW_NOT_MINUS_ZERO : 0) | (any ? RS_SAW_NOT_PLUS_ZERO : 0);
    for (size_t i = 0; !finite && i < count; i++)
        kinds |= rs_kinds_of(x[i]);
    return kinds;
}

/* The sum of terms of which some are not finite. */
RS_INLINE double rs_not_finite_sum(unsigned kinds)
{
    kinds &= RS_SAW_NOT_FINITE;
    return rs_from_bits(kinds == RS_SAW_PLUS_INFINITY    ? RS_INFINITY_BITS
                        : kinds == RS_SAW_MINUS_INFINITY ? RS_INFINITY_BITS | RS_SIGN_BIT
                                                         : RS_NAN_BITS);
}

/* The zero that IEEE 754 additions would leave. */
RS_INLINE double rs_zero_sum(unsigned kinds, rs_rounding rounding)
{
    const bool minus = rounding == RS_DOWNWARD ? (kinds & RS_SAW_NOT_PLUS_ZERO) != 0
                                               : kinds == RS_SAW_NOT_PLUS_ZERO;
    return rs_from_bits(minus ? RS_SIGN_BIT : 0);
}

#endif
