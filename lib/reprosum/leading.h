/* A number's leading bits, which are enough to round it, its mean or its root correctly. */
#ifndef RS_LEADING_H
#define RS_LEADING_H

#include <reprosum.h>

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
rs_leading rs_leading_normalised(rs_leading x);

/* These three take a number that is not 0. */
rs_leading rs_leading_quotient(rs_leading x, uint64_t divisor);
rs_leading rs_leading_root(rs_leading x);
double rs_leading_rounded(rs_leading x, rs_type type,
                          rs_rounding rounding); /* in any environment */

#endif
