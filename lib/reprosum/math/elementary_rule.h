/* exp and log as docs/numerics.md specifies them. Neither branches or reads a table, so loops over
 * them vectorise. */
#ifndef RS_MATH_ELEMENTARY_RULE_H
#define RS_MATH_ELEMENTARY_RULE_H

#include "reprosum/math/ieee.h"

/* ln 2 in two parts. The first has 32 bits, so its product with any exponent is exact. */
#define RS_LN2_HIGH 0x1.62e42feep-1
#define RS_LN2_LOW 0x1.a39ef35793c76p-33

/* Adding this rounds a number below 2^51 to an integer, and leaves it in the sum's low bits. */
#define RS_INTEGER_SHIFT 0x1.8p52

/* exp(x) = 2^k exp(r) with |r| <= (ln 2)/2, where Taylor's series to r^13 is off by under 2^-57. */
RS_INLINE double rs_exp_rule(double x)
{
    /* Past these, the result is 0 or infinite anyway. NaN passes through. */
    x = x < -750.0 ? -750.0 : x;
    x = x > 710.0 ? 710.0 : x;
    const double shifted = x * 0x1.71547652b82fep+0 + RS_INTEGER_SHIFT;
    const double k = shifted - RS_INTEGER_SHIFT;
    const double high = x - k * RS_LN2_HIGH, low = k * RS_LN2_LOW, r = high - low;

    double q = 0x1.6124613a86d09p-33; /* 1/13!, and on down to 1/2! */
    q = q * r + 0x1.1eed8eff8d898p-29;
    q = q * r + 0x1.ae64567f544e4p-26;
    q = q * r + 0x1.27e4fb7789f5cp-22;
    q = q * r + 0x1.71de3a556c734p-19;
    q = q * r + 0x1.a01a01a01a01ap-16;
    q = q * r + 0x1.a01a01a01a01ap-13;
    q = q * r + 0x1.6c16c16c16c17p-10;
    q = q * r + 0x1.1111111111111p-7;
    q = q * r + 0x1.5555555555555p-5;
    q = q * r + 0x1.5555555555555p-3;
    q = q * r + 0x1p-1;
    const double fraction = 1.0 + (high + (r * r * q - low));

    /* 2^k as two normal factors, so that only the last product can round. */
    const uint64_t biased = rs_bits_of(shifted) - rs_bits_of(RS_INTEGER_SHIFT) + 2 * 1023;
    const uint64_t half = biased >> 1;
    return fraction * rs_from_bits(half << 52) * rs_from_bits((biased - half) << 52);
}

/* log(x) = k ln 2 + log(1 + f) with sqrt(1/2) <= 1 + f < sqrt(2), and log(1 + f) = 2 atanh(s) for
 * s = f / (2 + f). The series to s^23 is off by under 2^-65. Its first term 2s is rewritten as
 * f - f^2/2 + s f^2/2, which keeps the rounding error of s out of the leading digits. */
RS_INLINE double rs_log_rule(double x)
{
    const int subnormal = x < 0x1p-1022;
    const uint64_t root_half = rs_bits_of(0x1.6a09e667f3bcdp-1);
    const uint64_t moved = rs_bits_of(subnormal ? x * 0x1p54 : x) + (rs_bits_of(1.0) - root_half);
    const double k = (double)((int)(moved >> 52) - 1023 - (subnormal ? 54 : 0));
    const double f = rs_from_bits((moved & RS_FRACTION_MASK) + root_half) - 1.0;
    const double s = f / (2.0 + f), z = s * s, half_square = 0.5 * f * f;

    double q = 0x1.642c8590b2164p-4; /* 2/23, and on down to 2/3 */
    q = q * z + 0x1.8618618618618p-4;
    q = q * z + 0x1.af286bca1af28p-4;
    q = q * z + 0x1.e1e1e1e1e1e1ep-4;
    q = q * z + 0x1.1111111111111p-3;
    q = q * z + 0x1.3b13b13b13b14p-3;
    q = q * z + 0x1.745d1745d1746p-3;
    q = q * z + 0x1.c71c71c71c71cp-3;
    q = q * z + 0x1.2492492492492p-2;
    q = q * z + 0x1.999999999999ap-2;
    q = q * z + 0x1.5555555555555p-1;
    const double tail = s * (half_square + z * q) + k * RS_LN2_LOW;
    const double result = k * RS_LN2_HIGH + (f - (half_square - tail));

    const double infinity = rs_from_bits(RS_INFINITY_BITS);
    const double outside = x == 0 ? -infinity : rs_nan();
    const double inside = x < infinity ? result : infinity;
    return x > 0 ? inside : outside;
}

#endif
