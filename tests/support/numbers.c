#include "support/numbers.h"

#include "reprosum/math/ieee.h"
#include "runtime/loops.h"

enum { TOP_BINADE = 2046 };

bool one_in(size_t chances)
{
    return random_below(chances) == 0;
}

size_t random_length(size_t most)
{
    const size_t power = (size_t)1 << random_below(65 - (size_t)__builtin_clzll(most | 1));
    const size_t length = one_in(3) ? power - 1 + random_below(3) : power / 2 + random_below(power);
    return length <= most ? length : random_below(most + 1);
}

uint32_t *identity_order(size_t count)
{
    uint32_t *order = ARRAY(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    return order;
}

uint32_t *random_order(size_t count)
{
    uint32_t *order = identity_order(count);
    shuffle(order, count, sizeof *order);
    return order;
}

bool *random_flags(size_t count)
{
    bool *flags = ARRAY(bool, count);
    const double share = random_uniform();
    for (size_t i = 0; i < count; i++)
        flags[i] = random_uniform() < share;
    return flags;
}

size_t *random_boundaries(size_t count, size_t parts)
{
    size_t *boundaries = ARRAY(size_t, parts + 1);
    for (size_t p = 1; p < parts; p++) {
        const size_t left = count - boundaries[p - 1];
        const size_t length = one_in(5) ? 0 : random_below(2 * left / (parts - p + 1) + 2);
        boundaries[p] = boundaries[p - 1] + (one_in(4 * parts) ? left : rt_min(length, left));
    }
    boundaries[parts] = count;
    return boundaries;
}

static uint64_t random_fraction(void)
{
    switch (random_below(6)) {
    case 0:
        return RS_FRACTION_MASK;
    case 1:
        return UINT64_C(1) << random_below(53) >> 1;
    default:
        return random_bits() & RS_FRACTION_MASK;
    }
}

double random_in_binades(int least, int most)
{
    const uint64_t biased = (uint64_t)least + random_below((size_t)(most - least) + 1);
    const uint64_t sign = random_bits() & RS_SIGN_BIT;
    return rs_from_bits(sign | biased << 52 | random_fraction());
}

static int random_lowest_binade(int spread)
{
    const int highest = TOP_BINADE - spread;
    const int choices[] = {0, highest, highest / 2, (int)random_below((size_t)highest + 1)};
    return choices[random_below(RT_COUNT_OF(choices))];
}

double *hostile_terms(size_t count)
{
    const int spread = (int)(one_in(2) ? random_below(130) : random_length(TOP_BINADE));
    const int least = random_lowest_binade(spread);
    const bool cancels = one_in(3), has_zeros = one_in(3), has_outliers = one_in(4);
    const bool constant = one_in(12), one_sign = one_in(3);
    const double sign = one_in(2) ? 1 : -1;

    double *x = ARRAY(double, count);
    for (size_t i = 0; i < count; i++) {
        x[i] = random_in_binades(least, least + spread);
        if (has_outliers && one_in(count / 2 + 1))
            x[i] = random_in_binades(0, TOP_BINADE);
        if (has_zeros && one_in(4))
            x[i] = copysign(0, x[i]);
        if (one_sign)
            x[i] = copysign(x[i], sign);
        if (constant)
            x[i] = x[0];
        if (cancels && i % 2 && !one_in(count / 4 + 2))
            x[i] = -x[i - 1];
    }
    if (cancels && one_in(2))
        shuffle(x, count, sizeof *x);
    return x;
}
