/* Exact arithmetic on a few totals, to finish a statistic. */
#ifndef RS_STATISTICS_BIG_H
#define RS_STATISTICS_BIG_H

#include "reprosum/math/leading.h"

enum { RS_BIG_LIMBS = 208 }; /* for sums of 2^63 products of six doubles, with room to carry */

/* The limbs are in base 2^64, from 2^(64 place) up. Neither end is 0, and the number 0 has none. */
typedef struct rs_big {
    int count, place;
    bool negative;
    uint64_t limbs[RS_BIG_LIMBS];
} rs_big;

void rs_big_of_integer(rs_big *big, rs_uint128 magnitude, int exponent);
void rs_big_of_double(rs_big *big, double finite);
void rs_big_of_exact(rs_big *big, const rs_exact *sum);

/* A result may take the place of an operand. */
void rs_big_multiply(rs_big *product, const rs_big *a, const rs_big *b);
void rs_big_add(rs_big *sum, const rs_big *a, const rs_big *b);
void rs_big_subtract(rs_big *difference, const rs_big *a, const rs_big *b);

/* For numbers that are not 0. At least 125 of its bits are known, which is enough for a root. */
rs_leading rs_big_ratio(const rs_big *dividend, const rs_big *divisor);

#endif
