/* A number's leading bits, which are enough to round it, its mean or its root correctly. */
#ifndef RS_MATH_LEADING_H
#define RS_MATH_LEADING_H

#include "reprosum/math/arguments.h"

__extension__ typedef __int128 rs_int128;
__extension__ typedef unsigned __int128 rs_uint128;

/* The magnitude is (bits + a fraction) * 2^exponent. */
typedef struct rs_leading {
    rs_uint128 bits; /* the top bit is set, unless the number is 0 */
    int exponent;
    bool inexact; /* the fraction is not 0 */
    bool negative;
} rs_leading;

/* Shifts the top bit into place. If it is inexact, the bits shifted in are unknown, so at least 55
 * must be there already. */
RS_INLINE rs_leading rs_leading_normalised(rs_leading x)
{
    if (x.bits) {
        const uint64_t high = (uint64_t)(x.bits >> 64);
        const int zeros = high ? rs_leading_zeros(high) : 64 + rs_leading_zeros((uint64_t)x.bits);
        x.bits <<= zeros;
        x.exponent -= zeros;
    }
    return x;
}

/* The rest take a number that is not 0. */
rs_leading rs_leading_quotient(rs_leading x, uint64_t divisor);
rs_leading rs_leading_root(rs_leading x); /* of the magnitude, and with its sign */

/* The bits of significand * 2^exponent, which a double holds exactly or else overflows. */
RS_INLINE uint64_t rs_encode(uint64_t significand, int exponent)
{
    if (!significand)
        return 0;
    const int room = rs_leading_zeros(significand) - 11, above_least = exponent - RS_LEAST_EXPONENT;
    const int shift = room < above_least ? room : above_least;
    /* NOLINTNEXTLINE(clang-analyzer-core.*): `room` is from -1 to 52 */
    const uint64_t aligned = shift < 0 ? significand >> 1 : significand << shift;
    return ((uint64_t)(above_least - shift) << 52) + aligned; /* its leading bit adds one more */
}

/* In any environment. */
RS_OUTLINED double rs_leading_rounded(rs_leading x, rs_type type, rs_rounding rounding)
{
    const rs_format format = rs_format_of(type);
    const int precision = format.precision, most = format.limit - precision, least = format.least;
    const bool away = rounding == (x.negative ? RS_DOWNWARD : RS_UPWARD);

    const int normal = x.exponent + 128 - precision;
    const int ulp = normal > least ? normal : least, dropped = ulp - x.exponent;
    /* NOLINTNEXTLINE(clang-analyzer-core.*): `dropped` is at least 128 - 53 */
    uint64_t significand = dropped < 128 ? (uint64_t)(x.bits >> dropped) : 0;
    const rs_uint128 half = (rs_uint128)1 << 127;
    const rs_uint128 rest = (dropped <= 128 ? x.bits << (128 - dropped) : 1) | x.inexact;
    significand += rounding == RS_NEAREST ? rest > half || (rest == half && significand % 2)
                                          : away && rest != 0;

    uint64_t bits = RS_INFINITY_BITS;
    if (ulp + (int)(significand >> precision) <= most)
        bits = rs_encode(significand, ulp);
    else if (rounding != RS_NEAREST && !away)
        bits = rs_encode((UINT64_C(1) << precision) - 1, most);
    return rs_from_bits(bits | (x.negative ? RS_SIGN_BIT : 0));
}

#endif
