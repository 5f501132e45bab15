#include "reprosum/leading.h"

#include "reprosum/arguments.h"

#include <math.h>

rs_leading rs_leading_normalised(rs_leading x)
{
    if (x.bits) {
        const uint64_t high = (uint64_t)(x.bits >> 64);
        const int zeros = high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)x.bits);
        x.bits <<= zeros;
        x.exponent -= zeros;
    }
    return x;
}

/* The fraction cannot change an integer quotient or root, only make it inexact. Both keep at least
 * 64 bits. */

rs_leading rs_leading_quotient(rs_leading x, uint64_t divisor)
{
    x.inexact |= x.bits % divisor != 0;
    x.bits /= divisor;
    return rs_leading_normalised(x);
}

rs_leading rs_leading_root(rs_leading x)
{
    if (x.exponent % 2) {
        x.inexact |= x.bits & 1;
        x.bits >>= 1;
        x.exponent++;
    }
    /* From 52 good bits, one step of Newton's method lands on the floor or just above it. */
    rs_uint128 root = (rs_uint128)sqrt((double)x.bits);
    root = (root + x.bits / root) / 2;
    while (root > UINT64_MAX || root * root > x.bits)
        root--;
    return rs_leading_normalised(
        (rs_leading){root, x.exponent / 2, x.inexact || root * root != x.bits, false});
}

/* The bits of significand * 2^exponent, which a double holds exactly or else overflows. */
static uint64_t encode(uint64_t significand, int exponent)
{
    if (!significand)
        return 0;
    const int room = __builtin_clzll(significand) - 11, above_least = exponent - RS_LEAST_EXPONENT;
    const int shift = room < above_least ? room : above_least;
    /* NOLINTNEXTLINE(clang-analyzer-core.*): `room` is from -1 to 52 */
    const uint64_t aligned = shift < 0 ? significand >> 1 : significand << shift;
    return ((uint64_t)(above_least - shift) << 52) + aligned; /* its leading bit adds one more */
}

double rs_leading_rounded(rs_leading x, rs_type type, rs_rounding rounding)
{
    const int precision = rs_significand_bits(type);
    const int most = (type == RS_FLOAT ? FLT_MAX_EXP : DBL_MAX_EXP) - precision;
    const int least = (type == RS_FLOAT ? FLT_MIN_EXP : DBL_MIN_EXP) - precision;
    const bool away = rounding == (x.negative ? RS_DOWNWARD : RS_UPWARD);

    const int normal = x.exponent + 128 - precision;
    const int ulp = normal > least ? normal : least, dropped = ulp - x.exponent;
    uint64_t significand = dropped < 128 ? (uint64_t)(x.bits >> dropped) : 0;
    const rs_uint128 half = (rs_uint128)1 << 127;
    const rs_uint128 rest = (dropped <= 128 ? x.bits << (128 - dropped) : 1) | x.inexact;
    significand += rounding == RS_NEAREST ? rest > half || (rest == half && significand % 2)
                                          : away && rest != 0;

    uint64_t bits = RS_INFINITY_BITS;
    if (ulp + (int)(significand >> precision) <= most)
        bits = encode(significand, ulp);
    else if (rounding != RS_NEAREST && !away)
        bits = encode((UINT64_C(1) << precision) - 1, most);
    return rs_from_bits(bits | (x.negative ? RS_SIGN_BIT : 0));
}
