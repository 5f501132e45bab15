#include "reprosum/statistics/big.h"

#include "reprosum/math/digits.h"

static void set(rs_big *big, const uint64_t *limbs, int count, int place, bool negative)
{
    while (count > 0 && !limbs[count - 1])
        count--;
    for (; count > 0 && !*limbs; limbs++, count--)
        place++;
    big->count = count;
    big->place = place;
    big->negative = negative && count;
    memmove(big->limbs, limbs, (size_t)count * sizeof *limbs);
}

void rs_big_of_integer(rs_big *big, rs_uint128 magnitude, int exponent)
{
    const unsigned shift = (unsigned)exponent % 64;
    const rs_uint128 upper = magnitude >> (64 - shift);
    const uint64_t limbs[] = {(uint64_t)magnitude << shift, (uint64_t)upper,
                              (uint64_t)(upper >> 64)};
    set(big, limbs, 3, (exponent - (int)shift) / 64, false);
}

void rs_big_of_double(rs_big *big, double finite)
{
    const rs_unpacked x = rs_unpack(fabs(finite));
    rs_big_of_integer(big, (rs_uint128)x.significand, x.exponent);
    big->negative = finite < 0;
}

void rs_big_of_exact(rs_big *big, const rs_exact *sum)
{
    _Static_assert(RS_LOWEST_DIGIT % 64 == 0, "a limb is two digits");
    uint32_t digits[RS_EXACT_DIGITS + 2];
    rs_window w = rs_exact_window(sum);
    w.first -= w.first % 2;
    const bool negative = w.end && rs_write_magnitude(digits, sum, w);
    const int count = w.end ? (w.end - w.first) / 2 + 1 : 0;
    digits[w.end + 1] = 0;
    for (int i = 0; i < count; i++)
        big->limbs[i] = digits[w.first + 2 * i] | (uint64_t)digits[w.first + 2 * i + 1] << 32;
    set(big, big->limbs, count, RS_LOWEST_DIGIT / 64 + w.first / 2, negative);
}

void rs_big_multiply(rs_big *product, const rs_big *a, const rs_big *b)
{
    uint64_t limbs[RS_BIG_LIMBS];
    assert(a->count + b->count <= RS_BIG_LIMBS);
    memset(limbs, 0, (size_t)b->count * sizeof *limbs);
    for (int i = 0; i < a->count; i++) {
        rs_uint128 carry = 0;
        for (int j = 0; j < b->count; j++, carry >>= 64) {
            carry += (rs_uint128)a->limbs[i] * b->limbs[j] + limbs[i + j];
            limbs[i + j] = (uint64_t)carry;
        }
        limbs[i + b->count] = (uint64_t)carry;
    }
    set(product, limbs, a->count + b->count, a->place + b->place, a->negative != b->negative);
}

static uint64_t limb_at(const rs_big *big, int place)
{
    return place >= big->place && place < big->place + big->count ? big->limbs[place - big->place]
                                                                  : 0;
}

/* In two's complement, which is then made a magnitude. */
static void combine(rs_big *result, const rs_big *a, const rs_big *b, bool b_negative)
{
    if (!a->count || !b->count) {
        const rs_big *only = a->count ? a : b;
        set(result, only->limbs, only->count, only->place, a->count ? a->negative : b_negative);
        return;
    }
    const int a_end = a->place + a->count, b_end = b->place + b->count;
    const int place = a->place < b->place ? a->place : b->place;
    const int count = (a_end > b_end ? a_end : b_end) + 1 - place;
    uint64_t limbs[RS_BIG_LIMBS];
    assert(count <= RS_BIG_LIMBS);
    rs_int128 carry = 0;
    for (int i = 0; i < count; i++, carry >>= 64) {
        const rs_int128 other = limb_at(b, place + i);
        carry += limb_at(a, place + i) + (a->negative == b_negative ? other : -other);
        limbs[i] = (uint64_t)carry;
    }
    const bool overtaken = carry < 0;
    carry = 0;
    for (int i = 0; overtaken && i < count; i++, carry >>= 64) {
        carry -= limbs[i];
        limbs[i] = (uint64_t)carry;
    }
    set(result, limbs, count, place, a->negative != overtaken);
}

void rs_big_add(rs_big *sum, const rs_big *a, const rs_big *b)
{
    combine(sum, a, b, b->negative);
}

void rs_big_subtract(rs_big *difference, const rs_big *a, const rs_big *b)
{
    combine(difference, a, b, !b->negative);
}

/* The top 128 bits of a magnitude that is not 0. */
static rs_leading top_of(const rs_big *big)
{
    const int top = big->place + big->count - 1, zeros = rs_leading_zeros(limb_at(big, top));
    const rs_uint128 bits = (rs_uint128)limb_at(big, top) << 64 | limb_at(big, top - 1);
    return (rs_leading){.bits = bits << zeros | (rs_uint128)limb_at(big, top - 2) >> (64 - zeros),
                        .exponent = 64 * (top - 1) - zeros};
}

/* Each step takes away a multiple of the divisor that cannot be too large, and gains some 62 bits.
 * The last ones try single units. */
rs_leading rs_big_ratio(const rs_big *dividend, const rs_big *divisor)
{
    const rs_leading by = top_of(divisor);
    rs_leading ratio = {.exponent = top_of(dividend).exponent - by.exponent - 126,
                        .negative = dividend->negative != divisor->negative};
    rs_big rest, taken;
    set(&rest, dividend->limbs, dividend->count, dividend->place, false);
    while (rest.count && !rest.negative) {
        const rs_leading top = top_of(&rest);
        const int shift = top.exponent - (by.exponent + 64) - ratio.exponent;
        const rs_uint128 estimate = top.bits / ((by.bits >> 64) + 1);
        rs_uint128 units = shift >= 0 ? estimate << shift : shift > -128 ? estimate >> -shift : 0;
        units += !units;
        rs_big_of_integer(&taken, units, ratio.exponent);
        rs_big_multiply(&taken, &taken, divisor);
        combine(&rest, &rest, &taken, true);
        ratio.bits += rest.negative ? 0 : units;
    }
    ratio.inexact = rest.negative;
    return rs_leading_normalised(ratio);
}
