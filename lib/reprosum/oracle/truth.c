/* The true result, and the ways to read it. */
#include "truth.h"

#include <locale.h>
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

static void init_truth(rs_oracle *oracle)
{
    mpfr_init2(oracle->truth, RS_TRUTH_BITS);
    int truncated;
    if (oracle->operation == RS_MEAN)
        truncated = mpfr_div_ui(oracle->truth, oracle->sum, oracle->x.count, MPFR_RNDZ);
    else if (oracle->operation == RS_NORM)
        truncated = mpfr_sqrt(oracle->truth, oracle->sum, MPFR_RNDZ);
    else
        truncated = mpfr_set(oracle->truth, oracle->sum, MPFR_RNDZ);

    /* One more bit, set if anything was cut off, keeps it away from every tie. */
    mpfr_prec_round(oracle->truth, RS_TRUTH_BITS + 1, MPFR_RNDZ);
    if (truncated < 0)
        mpfr_nextabove(oracle->truth);
    else if (truncated > 0)
        mpfr_nextbelow(oracle->truth);
}

rs_status rs_oracle_create(rs_oracle **oracle, rs_operation operation, rs_array x,
                           const rs_array *y)
{
    const bool has_y = operation == RS_DOT;
    if (!oracle || (unsigned)operation > RS_DOT || (has_y && !y))
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_check_array(x));
    if (has_y)
        RS_TRY(rs_check_array(*y));
    if (has_y && y->count != x.count)
        return RS_ERROR_LENGTH;
    rs_oracle *made = malloc(sizeof *made);
    if (!made)
        return RS_ERROR_MEMORY;

    RS_ORACLE_ENVIRONMENT();
    const bool exact = rs_totals_init(made, operation, x, has_y ? *y : (rs_array){.type = x.type});
    init_truth(made);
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
    if (mpfr_nan_p(oracle->truth) || (unsigned)rounding > RS_TOWARD_ZERO)
        return rs_from_bits(RS_NAN_BITS);
    if (mpfr_zero_p(oracle->truth) && rounding == RS_DOWNWARD)
        return oracle->only_positive_zeros ? 0.0 : -0.0;
    return rs_rounded_to(oracle->truth, type, directions[rounding]);
}

size_t rs_oracle_text(char *text, size_t capacity, const rs_oracle *oracle)
{
    RS_ORACLE_ENVIRONMENT();
    /* A number has no more decimal digits than it spans bits, and %g drops the trailing zeros. */
    const bool terminates = oracle->operation != RS_MEAN && oracle->operation != RS_NORM;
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
    if (!mpfr_number_p(oracle->sum))
        return rs_from_bits(RS_NAN_BITS);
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
