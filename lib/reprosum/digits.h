/* The long integer inside an rs_exact. Only integer operations touch it. */
#ifndef RS_DIGITS_H
#define RS_DIGITS_H

#include "reprosum/ieee.h"

#include <reprosum.h>
#include <stdbool.h>

enum {
    RS_DIGIT_BITS = 32,
    RS_TERMS_PER_CARRY = 1024 /* each adds under 2^52 to a digit that starts under 2^32 */
};

/* Adds one term without carrying, and without counting it in `terms`. */
RS_INLINE void rs_exact_deposit(rs_exact *sum, uint64_t bits)
{
    const uint64_t biased = (bits & ~RS_SIGN_BIT) >> 52, fraction = bits & RS_FRACTION_MASK;
    const bool negative = bits >> 63;
    if (__builtin_expect(biased == 0x7FF || bits == RS_SIGN_BIT, 0)) {
        sum->negative_zeros += biased == 0;
        sum->nans += fraction != 0;
        sum->positive_infinities += bits == RS_INFINITY_BITS;
        sum->negative_infinities += bits == (RS_INFINITY_BITS | RS_SIGN_BIT);
        return;
    }
    const uint64_t normal = biased != 0, significand = fraction | normal << 52;
    const uint64_t position = biased - normal, shift = position % RS_DIGIT_BITS;
    const int64_t low = (uint32_t)(significand << shift);
    const int64_t high = (int64_t)(significand >> (RS_DIGIT_BITS - shift));
    const int64_t sign = negative ? -1 : 1;
    sum->digits[position / RS_DIGIT_BITS] += sign * low;
    sum->digits[position / RS_DIGIT_BITS + 1] += sign * high;
}

/* Leaves every digit but the top one in [0, 2^32). The top one has the sign. */
void rs_exact_carry(rs_exact *sum);

/* |sum| = (top + a fraction) * 2^exponent, where top has its bit 63 set unless the sum is 0. */
typedef struct rs_leading_bits {
    uint64_t top;
    int exponent;
    bool inexact; /* the fraction is not 0 */
    bool negative;
} rs_leading_bits;

rs_leading_bits rs_exact_leading_bits(const rs_exact *sum);

static inline bool rs_exact_is_finite(const rs_exact *sum)
{
    return !sum->nans && !sum->positive_infinities && !sum->negative_infinities;
}

#endif
