/* Whether a claim is what a method promises. */
#include "bounds.h"

static bool same_result(double a, double b)
{
    return rs_bits_of(a) == rs_bits_of(b) || (isnan(a) && isnan(b));
}

/* Half an ulp, or a whole one in a direction. Past the largest number there is no limit. */
static upper rounding_bound(mpfr_srcptr truth, rs_type type, rs_rounding rounding)
{
    if (compare(truth, two_to(rs_format_of(type).limit)) >= 0)
        return constant(INFINITY);
    return two_to(rs_ulp_exponent(truth, type) - (rounding == RS_NEAREST));
}

/* An infinity stands for every number of its sign that is too large for the type. */
static bool overflow_is_within(upper bound, double infinity, mpfr_srcptr truth, rs_type type)
{
    MPFR_DECL_INIT(gap, RS_TRUTH_BITS);
    mpfr_set_si_2exp(gap, infinity > 0 ? 1 : -1, rs_format_of(type).limit, MPFR_RNDN);
    mpfr_sub(gap, gap, truth, MPFR_RNDA);
    return (mpfr_sgn(gap) > 0) != (infinity > 0) || compare(gap, bound) <= 0;
}

static rs_verdict judge_special(const rs_oracle *oracle, double claim, const rs_options *options,
                                rs_type type)
{
    const bool correct = same_result(claim, rs_oracle_value(oracle, type, RS_NEAREST));
    const bool product_overflows = options->method != RS_EXACT && oracle->operation == RS_DOT &&
                                   isinf(rs_rounded_to(oracle->largest, type, MPFR_RNDN));
    const bool may_be_nan = product_overflows || !rs_method_is_reproducible(options->method);
    const double error = correct ? 0 : INFINITY, bound = may_be_nan && !correct ? INFINITY : 0;
    return (rs_verdict){error, bound,   error,
                        bound, correct, correct || (may_be_nan && isnan(claim))};
}

static rs_verdict judge_finite(const rs_oracle *oracle, double claim, const rs_options *options,
                               rs_type type)
{
    const bool correct = same_result(claim, rs_oracle_value(oracle, type, options->rounding));
    MPFR_DECL_INIT(error, RS_TRUTH_BITS);
    MPFR_DECL_INIT(bound, DBL_MANT_DIG);
    if (isfinite(claim))
        mpfr_sub_d(error, oracle->truth, claim, MPFR_RNDA);
    else
        mpfr_set_d(error, correct ? 0 : INFINITY, MPFR_RNDN);

    bool held = correct;
    if (options->method == RS_EXACT) {
        set_upper(bound, rounding_bound(oracle->truth, type, options->rounding));
    } else {
        const rs_promise promise = rs_promise_of(oracle, options, type);
        const bool void_promise = promise.may_overflow && !isfinite(claim);
        set_upper(bound, void_promise ? constant(INFINITY) : promise.bound);
        held = mpfr_cmpabs(error, bound) <= 0 ||
               (isinf(claim) && overflow_is_within(promise.bound, claim, oracle->truth, type));
    }
    return (rs_verdict){.error = fabs(mpfr_get_d(error, MPFR_RNDA)),
                        .bound = mpfr_get_d(bound, MPFR_RNDU),
                        .ulps = rs_in_ulps(error, oracle->truth, type),
                        .bound_ulps = rs_in_ulps(bound, oracle->truth, type),
                        .correctly_rounded = correct,
                        .bound_held = held};
}

rs_status rs_oracle_judge(rs_verdict *verdict, const rs_oracle *oracle, double claim,
                          const rs_options *options)
{
    if (!verdict || !oracle)
        return RS_ERROR_ARGUMENT;
    const rs_type given = rs_common_type(oracle->x.type, oracle->y.type);
    rs_options chosen;
    RS_TRY(rs_resolve_options(&chosen, options, given));
    const rs_type type = rs_precision_of(given, &chosen);
    if (chosen.method != RS_EXACT && (oracle->operation > RS_DOT || oracle->skips_nan))
        return RS_ERROR_UNSUPPORTED;
    const bool on_grid = chosen.method == RS_GRID || chosen.method == RS_GRID_CLASSIC;
    if (on_grid && oracle->x.count > (size_t)1 << (chosen.grid_bits - 1))
        return RS_ERROR_BITS;

    RS_ORACLE_ENVIRONMENT();
    *verdict = mpfr_number_p(oracle->truth) ? judge_finite(oracle, claim, &chosen, type)
                                            : judge_special(oracle, claim, &chosen, type);
    return RS_OK;
}
