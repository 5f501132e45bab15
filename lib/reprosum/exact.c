#include "reprosum/digits.h"

void rs_exact_carry(rs_exact *sum)
{
    int64_t carry = 0;
    for (int d = 0; d < RS_EXACT_DIGITS - 1; d++) {
        carry += sum->digits[d];
        sum->digits[d] = (uint32_t)carry;
        carry >>= RS_DIGIT_BITS;
    }
    sum->digits[RS_EXACT_DIGITS - 1] += carry;
}

void rs_exact_add(rs_exact *sum, const double *x, size_t count, ptrdiff_t stride)
{
    rs_exact_carry(sum);
    for (size_t i = 0; i < count;) {
        const size_t end = count - i > RS_TERMS_PER_CARRY ? i + RS_TERMS_PER_CARRY : count;
        for (; i < end; i++)
            rs_exact_deposit(sum, rs_bits_of(x[(ptrdiff_t)i * stride]));
        rs_exact_carry(sum);
    }
    sum->terms += (int64_t)count;
}

void rs_exact_merge(rs_exact *sum, const rs_exact *other)
{
    for (int d = 0; d < RS_EXACT_DIGITS; d++)
        sum->digits[d] += other->digits[d];
    rs_exact_carry(sum);
    sum->terms += other->terms;
    sum->negative_zeros += other->negative_zeros;
    sum->nans += other->nans;
    sum->positive_infinities += other->positive_infinities;
    sum->negative_infinities += other->negative_infinities;
}

rs_leading_bits rs_exact_leading_bits(const rs_exact *sum)
{
    rs_exact magnitude = *sum;
    int64_t *digits = magnitude.digits;
    rs_exact_carry(&magnitude);
    rs_leading_bits lead = {.negative = digits[RS_EXACT_DIGITS - 1] < 0};
    if (lead.negative) {
        for (int d = 0; d < RS_EXACT_DIGITS; d++)
            digits[d] = -digits[d];
        rs_exact_carry(&magnitude);
    }

    int d = RS_EXACT_DIGITS - 1;
    while (d >= 0 && digits[d] == 0)
        d--;
    if (d < 0)
        return lead;
    const int zeros = __builtin_clz((uint32_t)digits[d]);
    const uint64_t second = d >= 1 ? (uint64_t)digits[d - 1] : 0;
    const uint64_t third = (d >= 2 ? (uint64_t)digits[d - 2] : 0) << zeros;
    lead.top = ((uint64_t)digits[d] << RS_DIGIT_BITS | second) << zeros | third >> RS_DIGIT_BITS;
    lead.exponent = (d - 1) * RS_DIGIT_BITS - zeros + RS_LEAST_EXPONENT;
    lead.inexact = (uint32_t)third != 0;
    for (int below = 0; below < d - 2; below++)
        lead.inexact |= digits[below] != 0;
    return lead;
}

/* The bits of the nearest double. A sum is a multiple of 2^-1074, so a subnormal one is exact. */
static uint64_t round_to_nearest(rs_leading_bits lead)
{
    const int biased = lead.exponent + 63 + 1023;
    if (biased >= 0x7FF)
        return RS_INFINITY_BITS;
    if (biased <= 0)
        return lead.top >> (12 - biased);
    const uint64_t significand = lead.top >> 11, rest = lead.top & 0x7FF;
    const bool up = rest > 0x400 || (rest == 0x400 && (lead.inexact || (significand & 1)));
    /* The significand's leading bit, and any carry out of it, add to the exponent. */
    return ((uint64_t)(biased - 1) << 52) + significand + up;
}

double rs_exact_value(const rs_exact *sum)
{
    if (sum->nans || (sum->positive_infinities && sum->negative_infinities))
        return rs_from_bits(RS_NAN_BITS);
    if (!rs_exact_is_finite(sum))
        return rs_from_bits(RS_INFINITY_BITS | (sum->negative_infinities ? RS_SIGN_BIT : 0));
    const rs_leading_bits lead = rs_exact_leading_bits(sum);
    if (lead.top == 0)
        return rs_from_bits(sum->terms && sum->terms == sum->negative_zeros ? RS_SIGN_BIT : 0);
    return rs_from_bits(round_to_nearest(lead) | (lead.negative ? RS_SIGN_BIT : 0));
}
