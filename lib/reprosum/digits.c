#include "reprosum/digits.h"

enum { STRIDE = 8 }; /* most digits are 0, and are skipped this many at a time */
_Static_assert(RS_EXACT_DIGITS % STRIDE == 0, "strides cover the digits");

static bool all_zero(const int64_t *digits)
{
    int64_t any = 0;
    for (int d = 0; d < STRIDE; d++)
        any |= digits[d];
    return !any;
}

rs_window rs_exact_window(const rs_exact *sum)
{
    rs_window w = {0, RS_EXACT_DIGITS};
    while (w.end > 0 && all_zero(sum->digits + w.end - STRIDE))
        w.end -= STRIDE;
    if (w.end == 0)
        return w;
    while (all_zero(sum->digits + w.first))
        w.first += STRIDE;
    while (!sum->digits[w.first])
        w.first++;
    while (!sum->digits[w.end - 1])
        w.end--;
    return w;
}

/* Writes sign * sum in two's complement, with one digit more. Returns whether that is negative. */
static bool write_unsigned(uint32_t *out, const rs_exact *sum, rs_window w, int64_t sign)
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

rs_leading rs_exact_leading(const rs_exact *sum)
{
    const rs_window w = rs_exact_window(sum);
    if (w.end == 0)
        return (rs_leading){0};
    /* The top digit has the sum's sign, unless an all-reduce left the digits uncarried. */
    uint32_t magnitude[RS_EXACT_DIGITS + 1];
    rs_leading lead = {.negative = sum->digits[w.end - 1] < 0};
    while (write_unsigned(magnitude, sum, w, lead.negative ? -1 : 1))
        lead.negative = !lead.negative;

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

void rs_exact_merge(rs_exact *sum, const rs_exact *other)
{
    int64_t carry = 0;
    for (int d = 0; d < RS_EXACT_DIGITS; d++) {
        carry += sum->digits[d] + other->digits[d];
        sum->digits[d] = (int32_t)carry;
        carry = (carry - sum->digits[d]) >> RS_DIGIT_BITS;
    }
    rs_exact_note(sum, other->terms, rs_exact_kinds(other));
}

double rs_exact_value(const rs_exact *sum, rs_type type, rs_rounding rounding)
{
    if ((unsigned)type > RS_FLOAT || (unsigned)rounding > RS_TOWARD_ZERO)
        return rs_from_bits(RS_NAN_BITS);
    const unsigned kinds = rs_exact_kinds(sum);
    if (kinds & RS_SAW_NOT_FINITE)
        return rs_not_finite_sum(kinds);
    const rs_leading lead = rs_exact_leading(sum);
    return lead.bits ? rs_leading_rounded(lead, type, rounding) : rs_zero_sum(kinds, rounding);
}
