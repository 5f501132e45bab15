/* The true result, and the ways to read it. */
#include "truth.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif
#include <stdlib.h>

rs_mpfr_state rs_mpfr_enter(void)
{
    const rs_mpfr_state callers = {mpfr_get_emin(), mpfr_get_emax(), mpfr_flags_save()};
    mpfr_set_emin(MPFR_EMIN_DEFAULT);
    mpfr_set_emax(MPFR_EMAX_DEFAULT);
    return callers;
}

void rs_mpfr_leave(const rs_mpfr_state *callers)
{
    mpfr_set_emin(callers->least);
    mpfr_set_emax(callers->greatest);
    mpfr_flags_restore(callers->flags, MPFR_FLAGS_ALL);
}

/* MPFR makes subnormals only at the bottom of its own range. So this rounds to an integer number of
 * ulps instead, and lets MPFR's range decide an overflow. */
double rs_rounded_to(mpfr_srcptr x, rs_type type, mpfr_rnd_t direction)
{
    const rs_format format = rs_format_of(type);
    const long ulp = rs_ulp_exponent(x, type);
    mpfr_t ulps, rounded;
    mpfr_init2(ulps, mpfr_get_prec(x));
    mpfr_init2(rounded, format.precision);
    mpfr_mul_2si(ulps, x, -ulp, MPFR_RNDN);
    mpfr_rint(rounded, ulps, direction);
    mpfr_mul_2si(rounded, rounded, ulp, MPFR_RNDN);
    mpfr_set_emax(format.limit);
    mpfr_check_range(rounded, 0, direction);
    mpfr_set_emax(MPFR_EMAX_DEFAULT);
    const double value = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clears(ulps, rounded, (mpfr_ptr)NULL);
    return value;
}

static void init_truth(rs_oracle *oracle, double ddof)
{
    mpfr_init2(oracle->truth, RS_TRUTH_BITS);
    int truncated;
    if (oracle->operation > RS_DOT)
        truncated = rs_true_statistic(oracle->truth, oracle, ddof);
    else if (oracle->operation == RS_MEAN)
        truncated = mpfr_div_ui(oracle->truth, oracle->sum, oracle->rows, MPFR_RNDZ);
    else if (oracle->operation == RS_NORM)
        truncated = mpfr_sqrt(oracle->truth, oracle->sum, MPFR_RNDZ);
    else
        truncated = mpfr_set(oracle->truth, oracle->sum, MPFR_RNDZ);

    /* One more bit, set if anything was cut off, keeps it away from every tie. */
    mpfr_prec_round(oracle->truth, RS_TRUTH_BITS + 1, MPFR_RNDZ);
    if (truncated && mpfr_sgn(oracle->truth) > 0)
        mpfr_nextabove(oracle->truth);
    else if (truncated)
        mpfr_nextbelow(oracle->truth);
}

rs_status rs_oracle_create(rs_oracle **oracle, rs_operation operation, rs_array x,
                           const rs_array *y)
{
    return rs_oracle_create_with(oracle, operation, x, y, NULL);
}

rs_status rs_oracle_create_with(rs_oracle **oracle, rs_operation operation, rs_array x,
                                const rs_array *y, const rs_options *options)
{
    const bool has_y = rs_takes_pairs(operation);
    if (!oracle || !rs_operation_name(operation) || (has_y && !y))
        return RS_ERROR_ARGUMENT;
    rs_options chosen;
    RS_TRY(rs_resolve_options(&chosen, options, x.type));
    if (chosen.parts > 1)
        return RS_ERROR_UNSUPPORTED;
    RS_TRY(rs_check_array(x));
    if (has_y)
        RS_TRY(rs_check_array(*y));
    if (has_y && y->count != x.count)
        return RS_ERROR_LENGTH;
    rs_oracle *made = malloc(sizeof *made);
    if (!made)
        return RS_ERROR_MEMORY;

    RS_ORACLE_ENVIRONMENT();
    const bool exact = rs_totals_init(made,
                                      has_y                ? RS_DOT
                                      : operation > RS_DOT ? RS_NORM
                                                           : operation,
                                      x, has_y ? *y : (rs_array){.type = x.type}, chosen.skip_nan);
    made->operation = operation;
    init_truth(made, chosen.ddof);
    if (!exact) { /* RS_TRUTH_BITS rules this out, and an oracle that rounded must not judge */
        rs_oracle_free(made);
        return RS_ERROR_UNSUPPORTED;
    }
    *oracle = made;
    return RS_OK;
}

void rs_oracle_free(rs_oracle *oracle)
{
    if (!oracle)
        return;
    rs_totals_clear(oracle);
    mpfr_clear(oracle->truth);
    free(oracle);
}

double rs_oracle_value(const rs_oracle *oracle, rs_type type, rs_rounding rounding)
{
    static const mpfr_rnd_t directions[] = {[RS_NEAREST] = MPFR_RNDN,
                                            [RS_DOWNWARD] = MPFR_RNDD,
                                            [RS_UPWARD] = MPFR_RNDU,
                                            [RS_TOWARD_ZERO] = MPFR_RNDZ};
    RS_ORACLE_ENVIRONMENT();
    if (mpfr_nan_p(oracle->truth) || !rs_type_name(type) || (unsigned)rounding > RS_TOWARD_ZERO)
        return rs_nan();
    if (mpfr_zero_p(oracle->truth) && rounding == RS_DOWNWARD && oracle->operation <= RS_DOT)
        return oracle->only_positive_zeros ? 0.0 : -0.0;
    return rs_rounded_to(oracle->truth, type, directions[rounding]);
}

size_t rs_oracle_text(char *text, size_t capacity, const rs_oracle *oracle)
{
    RS_ORACLE_ENVIRONMENT();
    /* A number has no more decimal digits than it spans bits, and %g drops the trailing zeros. */
    const bool terminates = oracle->operation <= RS_ABS_SUM || oracle->operation == RS_DOT;
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), hosts = uselocale(plain);
    const int length =
        mpfr_snprintf(text, capacity, "%.*Rg", terminates ? RS_TRUTH_BITS : 40, oracle->truth);
    uselocale(hosts);
    if (plain)
        freelocale(plain);
    return (size_t)length;
}

double rs_oracle_condition(const rs_oracle *oracle)
{
    RS_ORACLE_ENVIRONMENT();
    if (!mpfr_number_p(oracle->sum) || oracle->operation > RS_DOT)
        return rs_nan();
    if (mpfr_zero_p(oracle->largest))
        return 1;
    MPFR_DECL_INIT(magnitudes, RS_TRUTH_BITS);
    MPFR_DECL_INIT(condition, DBL_MANT_DIG);
    mpfr_add(magnitudes, oracle->positive, oracle->negative, MPFR_RNDN);
    mpfr_div(condition, magnitudes, oracle->sum, MPFR_RNDN);
    return fabs(mpfr_get_d(condition, MPFR_RNDN));
}

long rs_ulp_exponent(mpfr_srcptr truth, rs_type type)
{
    const rs_format format = rs_format_of(type);
    if (mpfr_regular_p(truth) && mpfr_get_exp(truth) - format.precision > format.least)
        return mpfr_get_exp(truth) - format.precision;
    return format.least;
}

double rs_in_ulps(mpfr_srcptr distance, mpfr_srcptr truth, rs_type type)
{
    MPFR_DECL_INIT(ulps, DBL_MANT_DIG);
    mpfr_mul_2si(ulps, distance, -rs_ulp_exponent(truth, type), MPFR_RNDA);
    return fabs(mpfr_get_d(ulps, MPFR_RNDA));
}
