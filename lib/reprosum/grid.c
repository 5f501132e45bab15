#include "reprosum/digits.h"
#include "reprosum/environment.h"
#include "reprosum/grid_rule.h"

void rs_bound_add(rs_bound *bound, const double *x, size_t count, ptrdiff_t stride)
{
    rs_exact *const sides[2] = {&bound->positive, &bound->negative};
    size_t negatives = 0;
    for (size_t i = 0; i < count;) {
        const size_t end = count - i > RS_TERMS_PER_CARRY ? i + RS_TERMS_PER_CARRY : count;
        for (; i < end; i++) {
            const uint64_t bits = rs_bits_of(x[(ptrdiff_t)i * stride]);
            const bool negative = bits > RS_SIGN_BIT;
            rs_exact_deposit(sides[negative], bits & ~RS_SIGN_BIT);
            negatives += negative;
        }
        rs_exact_carry(&bound->positive);
        rs_exact_carry(&bound->negative);
    }
    bound->positive.terms += (int64_t)(count - negatives);
    bound->negative.terms += (int64_t)negatives;
}

void rs_bound_merge(rs_bound *bound, const rs_bound *other)
{
    rs_exact_merge(&bound->positive, &other->positive);
    rs_exact_merge(&bound->negative, &other->negative);
}

/* The least e >= -1074 with magnitude <= capacity * 2^e. */
static int least_exponent(const rs_exact *magnitude, uint64_t capacity)
{
    const rs_leading_bits lead = rs_exact_leading_bits(magnitude);
    if (lead.top == 0)
        return RS_LEAST_EXPONENT;
    const int zeros = __builtin_clzll(capacity);
    const uint64_t aligned = capacity << zeros;
    const bool exceeds = lead.top > aligned || (lead.top == aligned && lead.inexact);
    const int exponent = lead.exponent + zeros + exceeds;
    return exponent > RS_LEAST_EXPONENT ? exponent : RS_LEAST_EXPONENT;
}

rs_status rs_grid_choose(rs_grid *grid, const rs_bound *bound, int bits)
{
    const int64_t terms = bound->positive.terms + bound->negative.terms;
    if (bits < RS_MIN_GRID_BITS || bits > RS_MAX_GRID_BITS || terms > INT64_C(1) << (bits - 1))
        return RS_ERROR_BITS;
    if (!rs_exact_is_finite(&bound->positive) || !rs_exact_is_finite(&bound->negative))
        return RS_ERROR_NOT_FINITE;
    /* Rounding moves a term by at most a step, so one is set aside for each. */
    const uint64_t capacity = (UINT64_C(1) << bits) - (uint64_t)terms;
    const int positive = least_exponent(&bound->positive, capacity);
    const int negative = least_exponent(&bound->negative, capacity);
    *grid = (rs_grid){.exponent = positive > negative ? positive : negative, .bits = bits};
    return RS_OK;
}

rs_status rs_grid_round(int64_t *steps, rs_grid grid, const double *x, size_t count)
{
    if (grid.bits < RS_MIN_GRID_BITS || grid.bits > RS_MAX_GRID_BITS)
        return RS_ERROR_BITS;
    const fenv_t callers = rs_environment_enter();
    const rs_scale scale = rs_scale_of(grid);
    const double limit = rs_power_of_two(grid.bits);
    rs_status status = RS_OK;
    for (size_t i = 0; i < count && status == RS_OK; i++) {
        if (fabs(rs_in_steps(x[i], scale)) <= limit)
            steps[i] = rs_nearest_step(x[i], scale);
        else
            status = isfinite(x[i]) ? RS_ERROR_OFF_GRID : RS_ERROR_NOT_FINITE;
    }
    rs_environment_leave(&callers);
    return status;
}
