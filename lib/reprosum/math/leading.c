#include "reprosum/math/leading.h"

#include <math.h>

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
        (rs_leading){root, x.exponent / 2, x.inexact || root * root != x.bits, x.negative});
}
