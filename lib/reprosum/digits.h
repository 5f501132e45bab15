/* The long integer inside an rs_exact. Only integer operations touch it.
 *
 * A digit is kept in [-2^31, 2^31). With signed digits a carry soon dies out, whatever the sum's
 * sign, so every addition carries at once. An all-reduce may leave digits of up to 2^61, which
 * every function here accepts. */
#ifndef RS_DIGITS_H
#define RS_DIGITS_H

#include "reprosum/kinds.h"
#include "reprosum/leading.h"

enum { RS_DIGIT_BITS = 32, RS_LOWEST_DIGIT = -2176 };

/* Adds value * 2^exponent, for an exponent within that of a product of two doubles. */
RS_INLINE void rs_deposit(rs_exact *sum, int64_t value, int exponent)
{
    const unsigned position = (unsigned)(exponent - RS_LOWEST_DIGIT);
    const size_t first = position / RS_DIGIT_BITS;
    rs_int128 carry = (rs_int128)value * (INT64_C(1) << position % RS_DIGIT_BITS);
    for (size_t d = first; d < first + 3 || (carry && d < RS_EXACT_DIGITS); d++) {
        carry += sum->digits[d];
        sum->digits[d] = (int32_t)carry;
        carry = (carry + INT32_MAX + 1) >> RS_DIGIT_BITS;
    }
}

/* The same for |value| < 2^125. */
RS_INLINE void rs_deposit_wide(rs_exact *sum, rs_int128 value, int exponent)
{
    rs_deposit(sum, (int64_t)(value & ((INT64_C(1) << 62) - 1)), exponent);
    rs_deposit(sum, (int64_t)(value >> 62), exponent + 62);
}

/* A finite double as significand * 2^exponent. */
typedef struct rs_unpacked {
    int64_t significand;
    int exponent;
} rs_unpacked;

RS_INLINE rs_unpacked rs_unpack(double x)
{
    const uint64_t bits = rs_bits_of(x), biased = (bits & ~RS_SIGN_BIT) >> 52, normal = biased != 0;
    const int64_t magnitude = (int64_t)((bits & RS_FRACTION_MASK) | normal << 52);
    return (rs_unpacked){bits >> 63 ? -magnitude : magnitude,
                         (int)(biased - normal) + RS_LEAST_EXPONENT};
}

RS_INLINE void rs_deposit_double(rs_exact *sum, double x)
{
    const rs_unpacked term = rs_unpack(x);
    rs_deposit(sum, term.significand, term.exponent);
}

/* Counts terms whose values are deposited separately. Once one is not finite, the digits no longer
 * matter, and may lack other terms too. */
static inline void rs_exact_note(rs_exact *sum, int64_t terms, unsigned kinds)
{
    sum->terms += terms;
    for (int k = 0; k < RS_TERM_KINDS; k++)
        sum->seen[k] |= kinds >> k & 1;
}

static inline unsigned rs_exact_kinds(const rs_exact *sum)
{
    unsigned kinds = 0;
    for (int k = 0; k < RS_TERM_KINDS; k++)
        kinds |= (unsigned)(sum->seen[k] != 0) << k;
    return kinds;
}

/* The digits from `first` to just before `end` include all that are not 0. */
typedef struct rs_window {
    int first, end;
} rs_window;

rs_window rs_exact_window(const rs_exact *sum);
rs_leading rs_exact_leading(const rs_exact *sum);

#endif
