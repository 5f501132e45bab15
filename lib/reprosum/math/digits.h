/* The long integer inside an rs_exact. Only integer operations touch it.
 *
 * A digit is kept in [-2^31, 2^31). With signed digits a carry soon dies out, whatever the sum's
 * sign, so every addition carries at once. An all-reduce may leave digits of up to 2^61, which
 * every function here accepts. */
#ifndef RS_MATH_DIGITS_H
#define RS_MATH_DIGITS_H

#include "reprosum/math/kinds.h"
#include "reprosum/math/leading.h"

#include <assert.h>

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

RS_INLINE void rs_deposit_product(rs_exact *sum, double x, double y)
{
    const rs_unpacked a = rs_unpack(x), b = rs_unpack(y);
    if (a.significand && b.significand)
        rs_deposit_wide(sum, (rs_int128)a.significand * b.significand, a.exponent + b.exponent);
}

/* Counts terms whose values are deposited separately. Once one is not finite, the digits no longer
 * matter, and may lack other terms too. */
RS_INLINE void rs_exact_note(rs_exact *sum, int64_t terms, unsigned kinds)
{
    sum->terms += terms;
    for (int k = 0; k < RS_TERM_KINDS; k++)
        sum->seen[k] |= kinds >> k & 1;
}

RS_INLINE unsigned rs_exact_kinds(const rs_exact *sum)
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

enum { RS_DIGIT_STRIDE = 8 }; /* most digits are 0, and are skipped this many at a time */
static_assert(RS_EXACT_DIGITS % RS_DIGIT_STRIDE == 0, "strides cover the digits");

RS_INLINE bool rs_stride_is_zero(const int64_t *digits)
{
    int64_t any = 0;
    for (int d = 0; d < RS_DIGIT_STRIDE; d++)
        any |= digits[d];
    return !any;
}

RS_OUTLINED rs_window rs_exact_window(const rs_exact *sum)
{
    rs_window w = {0, RS_EXACT_DIGITS};
    while (w.end > 0 && rs_stride_is_zero(sum->digits + w.end - RS_DIGIT_STRIDE))
        w.end -= RS_DIGIT_STRIDE;
    if (w.end == 0)
        return w;
    while (rs_stride_is_zero(sum->digits + w.first))
        w.first += RS_DIGIT_STRIDE;
    while (!sum->digits[w.first])
        w.first++;
    while (!sum->digits[w.end - 1])
        w.end--;
    return w;
}

/* Writes sign * sum in two's complement, with one digit more. Returns whether that is negative. */
RS_INLINE bool rs_write_unsigned(uint32_t *out, const rs_exact *sum, rs_window w, int64_t sign)
{
    int64_t carry = 0;
    for (int d = w.first; d < w.end; d++) {
        carry += sign * sum->digits[d];
        out[d] = (uint32_t)carry;
        carry >>= RS_DIGIT_BITS;
    }
    out[w.end] = (uint32_t)carry;
    return carry < 0;
}

/* Writes the magnitude likewise, and returns whether the sum is negative. The top digit has that
 * sign, unless an all-reduce left the digits uncarried. */
RS_INLINE bool rs_write_magnitude(uint32_t *out, const rs_exact *sum, rs_window w)
{
    bool negative = sum->digits[w.end - 1] < 0;
    while (rs_write_unsigned(out, sum, w, negative ? -1 : 1))
        negative = !negative;
    return negative;
}

RS_OUTLINED rs_leading rs_exact_leading(const rs_exact *sum)
{
    const rs_window w = rs_exact_window(sum);
    if (w.end == 0)
        return (rs_leading){0};
    uint32_t magnitude[RS_EXACT_DIGITS + 1];
    rs_leading lead = {.negative = rs_write_magnitude(magnitude, sum, w)};

    int d = w.end;
    for (; d >= w.first && !(lead.bits >> (128 - RS_DIGIT_BITS)); d--)
        lead.bits = lead.bits << RS_DIGIT_BITS | magnitude[d];
    const int exponent = lead.exponent = RS_LOWEST_DIGIT + (d + 1) * RS_DIGIT_BITS;
    lead = rs_leading_normalised(lead);
    if (d >= w.first) {
        const uint64_t straddling = (uint64_t)magnitude[d] << (exponent - lead.exponent);
        lead.bits |= straddling >> RS_DIGIT_BITS;
        lead.inexact = (uint32_t)straddling != 0;
    }
    while (--d >= w.first && !lead.inexact)
        lead.inexact = magnitude[d] != 0;
    return lead;
}

RS_OUTLINED void rs_exact_merge_rule(rs_exact *sum, const rs_exact *other)
{
    int64_t carry = 0;
    for (int d = 0; d < RS_EXACT_DIGITS; d++) {
        carry += sum->digits[d] + other->digits[d];
        sum->digits[d] = (int32_t)carry;
        carry = (carry - sum->digits[d]) >> RS_DIGIT_BITS;
    }
    rs_exact_note(sum, other->terms, rs_exact_kinds(other));
}

RS_OUTLINED double rs_exact_value_rule(const rs_exact *sum, rs_type type, rs_rounding rounding)
{
    const unsigned kinds = rs_exact_kinds(sum);
    if (kinds & RS_SAW_NOT_FINITE)
        return rs_not_finite_sum(kinds);
    const rs_leading lead = rs_exact_leading(sum);
    return lead.bits ? rs_leading_rounded(lead, type, rounding) : rs_zero_sum(kinds, rounding);
}

#endif
