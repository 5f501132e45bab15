#include "reprosum/statistics/fixed.h"

enum {
    SUM_BITS = 126,
    WIDEST_SHIFT = 62, /* so that shifting is one multiplication */
    SAMPLE_TERMS = 256,
    FEW_TERMS = 128,
    HIGHEST_EXPONENT = DBL_MAX_EXP - DBL_MANT_DIG /* of a finite term's significand */
};

bool rs_can_fix(const rs_job *job, size_t most_terms)
{
    const rs_options *o = &job->options;
    const bool has_divisor = o->ddof >= 0 && o->ddof <= UINT32_MAX && o->ddof == floor(o->ddof);
    return o->method == RS_EXACT && o->parts == 1 && most_terms <= UINT32_MAX &&
           (rs_needs_squares(job) ? has_divisor
                                  : job->operation == RS_SUM || job->operation == RS_MEAN);
}

/* The range is centred on the sample's, unless an outlier has drawn that far from the mean. It
 * leaves out the exponents of the subnormals and of infinity. */
rs_fixing rs_fixing_for(const rs_job *job, rs_span span, size_t most_terms)
{
    const int room = SUM_BITS - DBL_MANT_DIG - (64 - rs_leading_zeros(most_terms | 1));
    const int width = room < WIDEST_SHIFT ? room : WIDEST_SHIFT;
    int least = INT32_MAX, most = INT32_MIN, total = 0, count = 0;
    for (size_t i = 0; i < span.count; i += span.count / SAMPLE_TERMS + 1) {
        const double x = rs_element(&job->x, span.first + i);
        const int exponent = rs_unpack(x).exponent;
        if (x == 0 || !isfinite(x))
            continue;
        least = exponent < least ? exponent : least;
        most = exponent > most ? exponent : most;
        total += exponent;
        count++;
    }
    const int mean = count ? total / count : -DBL_MANT_DIG,
              middle = count ? (least + most) / 2 : mean;
    const int centre = rs_clamp(middle, mean - width / 4, mean + width / 4);
    return (rs_fixing){
        rs_clamp(centre - width / 2, RS_LEAST_EXPONENT + 1, HIGHEST_EXPONENT - width),
        (unsigned)width};
}

static rs_wide wide_product(rs_wide x, uint32_t factor)
{
    const rs_uint128 upper = (x.low >> 64) * factor + ((rs_uint128)(uint64_t)x.low * factor >> 64);
    return (rs_wide){x.low * factor, x.high * factor + (upper >> 64)};
}

/* A step of long division gives 63 bits or more, and two give enough for a root. */
static rs_leading wide_quotient(rs_wide x, int exponent, uint64_t divisor, bool for_root)
{
    if (!x.high) {
        x = (rs_wide){0, x.low};
        exponent -= 128;
    }
    const rs_leading top = rs_leading_normalised((rs_leading){.bits = x.high});
    const int shift = -top.exponent, divisor_shift = rs_leading_zeros(divisor);
    const rs_uint128 high = top.bits | x.low >> 1 >> (127 - shift), low = x.low << shift;
    divisor <<= divisor_shift;

    const rs_uint128 first = high >> 1; /* so that its quotient fits a word */
    const uint64_t upper = (uint64_t)(first / divisor);
    const rs_uint128 second = (rs_uint128)((uint64_t)first - upper * divisor) << 64 |
                              (uint64_t)high << 63 | (uint64_t)(low >> 65);
    const uint64_t lower = for_root ? (uint64_t)(second / divisor) : 0;
    return rs_leading_normalised(
        (rs_leading){(rs_uint128)upper << 64 | lower, exponent - shift + 65 + divisor_shift,
                     second != (rs_uint128)lower * divisor || low << 63, false});
}

static double variance(rs_uint128 magnitude, rs_wide squares, uint32_t terms, rs_fixing fixing,
                       const rs_job *job)
{
    const uint32_t ddof = (uint32_t)job->options.ddof;
    const rs_wide comoment =
        rs_wide_difference(wide_product(squares, terms), rs_wide_square(magnitude));
    if (!(comoment.low | comoment.high))
        return terms > ddof ? 0 : rs_nan();
    if (terms <= ddof)
        return INFINITY;
    const rs_leading lead = wide_quotient(
        comoment, 2 * fixing.unit, (uint64_t)terms * (terms - ddof), job->operation == RS_STD);
    return rs_leading_rounded(job->operation == RS_STD ? rs_leading_root(lead) : lead,
                              job->precision, job->options.rounding);
}

bool rs_fixed_result(double *result, const rs_fixed_sum *sum, const rs_wide *squares,
                     rs_fixing fixing, const rs_job *job)
{
    const uint32_t terms = sum->rows - sum->nans;
    const bool negative = sum->units >> 127;
    const rs_uint128 flip = -(rs_uint128)negative, magnitude = (sum->units ^ flip) - flip;
    if ((sum->nans && !job->options.skip_nan) || (!terms && job->operation != RS_SUM)) {
        *result = rs_nan();
    } else if (sum->strays) {
        return false;
    } else if (rs_needs_squares(job)) {
        *result = variance(magnitude, *squares, terms, fixing, job);
    } else if (!magnitude) {
        *result = terms && sum->minus_zeros == terms ? -0.0 : 0.0;
        return job->options.rounding != RS_DOWNWARD;
    } else {
        const rs_leading total =
            rs_leading_normalised((rs_leading){magnitude, fixing.unit, false, negative});
        *result = rs_leading_rounded(job->operation == RS_MEAN ? rs_leading_quotient(total, terms)
                                                               : total,
                                     job->precision, job->options.rounding);
    }
    return true;
}

bool rs_fixed_few(double *result, const rs_job *job, rs_span span)
{
    if (span.count > FEW_TERMS || !rs_can_fix(job, span.count))
        return false;
    const rs_fixing fixing = rs_fixing_for(job, span, span.count);
    rs_fixed totals = {0};
    for (size_t i = span.first; i < span.first + span.count; i++)
        rs_fixed_change(&totals.sum, &totals.squares, rs_element(&job->x, i), fixing, 1);
    return rs_fixed_result(result, &totals.sum, &totals.squares, fixing, job);
}
