/* Running sums in two doubles.
 *
 * Rounding a long accumulator takes tens of nanoseconds, which is too long for every term of a scan
 * or for a handful of terms. Those keep a running sum, with a bound on what it has lost. That
 * nearly always proves the correctly rounded result, and the accumulator catches up when it does
 * not. */
#ifndef RS_MATH_RUNNING_RULE_H
#define RS_MATH_RUNNING_RULE_H

#include "reprosum/math/digits.h"
#include "reprosum/math/grid_rule.h"

/* The sum is within 2 `lost` of high + low; the 2 covers the rounding of `lost` itself. After an
 * overflow, `lost` is NaN and proves nothing. */
typedef struct rs_running {
    double high, low, lost;
    unsigned kinds;
} rs_running;

/* Knuth's TwoSum: a + b is exactly the result plus `*error`. */
RS_INLINE double rs_two_sum(double *error, double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    *error = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

RS_INLINE void rs_advance(rs_running *r, double term)
{
    double error = 0;
    r->high = rs_two_sum(&error, r->high, term);
    r->low = rs_two_sum(&error, r->low, error);
    r->lost += fabs(error);
}

/* Between `nearest` and its neighbour on the side of `beyond` lies no value of any type, and no tie
 * of a narrower one, so any point there rounds as the sum does. */
RS_OUTLINED double rs_round_beside(double nearest, double beyond, rs_type type,
                                   rs_rounding rounding)
{
    const rs_unpacked x = rs_unpack(fabs(nearest));
    const int side = beyond == 0 ? 0 : (beyond < 0) == (nearest < 0) ? 1 : -1;
    const rs_leading lead = {(rs_uint128)(4 * x.significand + side), x.exponent - 2, false,
                             nearest < 0};
    return rs_leading_rounded(rs_leading_normalised(lead), type, rounding);
}

RS_INLINE bool rs_try_to_round(double *result, rs_running r, rs_type type, rs_rounding rounding)
{
    double beyond = 0;
    const double nearest = rs_two_sum(&beyond, r.high, r.low);
    if (r.lost != 0) {
        /* If both ends of the range round to `nearest`, so does all of it. */
        const double reach = (fabs(beyond) + 2 * r.lost) * (1 + 0x1p-50);
        if (!(nearest + reach == nearest && nearest - reach == nearest))
            return false;
    }
    if (!(fabs(beyond) <= DBL_MAX))
        return false;
    if (nearest == 0)
        *result = rs_zero_sum(r.kinds, rounding);
    else if (rounding == RS_NEAREST && (type == RS_DOUBLE || (beyond == 0 && r.lost == 0)))
        *result = rs_narrow(type, nearest);
    else if (r.lost == 0 || fabs(beyond) > 2 * r.lost)
        *result = rs_round_beside(nearest, beyond, type, rounding);
    else
        return false;
    return true;
}

/* It uses up `rest`, which starts as the exact total. */
RS_OUTLINED rs_running rs_running_from(rs_exact *rest)
{
    rs_running r = {.kinds = rs_exact_kinds(rest)};
    if (rest->terms == 0 || r.kinds & RS_SAW_NOT_FINITE)
        return r;
    r.high = rs_exact_value_rule(rest, RS_DOUBLE, RS_TOWARD_ZERO);
    rs_deposit_double(rest, -r.high);
    r.low = rs_exact_value_rule(rest, RS_DOUBLE, RS_TOWARD_ZERO);
    rs_deposit_double(rest, -r.low);
    r.lost = fabs(rs_exact_value_rule(rest, RS_DOUBLE, RS_NEAREST));
    return r;
}

/* How a state would round more terms before it adds them exactly, as long as their magnitudes are
 * below `limit`. Each sign has a power of two whose ulp is its step, or 0 not to round. */
typedef struct rs_intake {
    double positive, negative, limit;
} rs_intake;

RS_INLINE rs_intake rs_intake_of(int positive_step, int negative_step, double limit)
{
    if (positive_step > RS_HIGHEST_STEP)
        return (rs_intake){0}; /* which takes no term */
    return (rs_intake){rs_power_of_two(positive_step + 52), rs_power_of_two(negative_step + 52),
                       limit};
}

RS_INLINE double rs_as_taken(double term, const rs_intake *intake)
{
    const uint64_t negative = 0 - (rs_bits_of(term) >> 63); /* a mask, as signs defeat a branch */
    const double shifter = rs_from_bits((rs_bits_of(intake->negative) & negative) |
                                        (rs_bits_of(intake->positive) & ~negative));
    const double magnitude = fabs(term);
    return magnitude < shifter ? copysign(magnitude + shifter - shifter, term) : term;
}

/* Returns how many prefixes it could prove. */
RS_INLINE size_t rs_scan_on(double *sums, rs_running r, rs_intake intake, rs_array x, rs_span span,
                            rs_type type, rs_rounding rounding)
{
    size_t done = 0;
    for (; done < span.count && !(r.kinds & RS_SAW_NOT_FINITE); done++) {
        const double term = rs_element(&x, span.first + done);
        if (!(fabs(term) < intake.limit))
            return done;
        rs_advance(&r, rs_as_taken(term, &intake));
        r.kinds |= rs_kinds_of_finite(term);
        if (!rs_try_to_round(&sums[done], r, type, rounding))
            return done;
    }
    for (; done < span.count; done++) {
        r.kinds |= rs_kinds_of(rs_element(&x, span.first + done));
        sums[done] = rs_not_finite_sum(r.kinds);
    }
    return done;
}

#endif
