#include <reprosum_oracle.h>

#include "reprosum/environment.h"
#include "reprosum/ieee.h"

#include <math.h>
#include <mpfr.h>

enum {
    SUM_BITS = 1074 + 1024 + 64, /* holds any sum of 2^64 doubles, so no addition rounds */
    FUNCTION_BITS = 192
};

static void init_exact_sum(mpfr_t sum, const double *x, size_t count)
{
    mpfr_t term;
    mpfr_init2(term, DBL_MANT_DIG);
    mpfr_init2(sum, SUM_BITS);
    mpfr_set_zero(sum, count ? -1 : 1); /* -0 is the identity of addition */
    for (size_t i = 0; i < count; i++) {
        mpfr_set_d(term, x[i], MPFR_RNDN);
        if (mpfr_add(sum, sum, term, MPFR_RNDN) != 0)
            mpfr_set_nan(sum); /* an oracle that rounded must agree with nothing */
    }
    mpfr_clear(term);
}

double rs_oracle_sum(const double *x, size_t count)
{
    RS_DEFAULT_ENVIRONMENT();
    mpfr_t sum;
    init_exact_sum(sum, x, count);
    const double value = mpfr_nan_p(sum) ? rs_from_bits(RS_NAN_BITS) : mpfr_get_d(sum, MPFR_RNDN);
    mpfr_clear(sum);
    return value;
}

double rs_oracle_grid_error(int64_t steps, rs_grid grid, const double *x, size_t count)
{
    RS_DEFAULT_ENVIRONMENT();
    mpfr_t error;
    init_exact_sum(error, x, count);
    mpfr_mul_2si(error, error, -grid.exponent, MPFR_RNDN);
    mpfr_sub_si(error, error, steps, MPFR_RNDA);
    const double magnitude = fabs(mpfr_get_d(error, MPFR_RNDA));
    mpfr_clear(error);
    return magnitude;
}

static double ulps_from(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double claimed,
                        double x)
{
    RS_DEFAULT_ENVIRONMENT();
    mpfr_t truth;
    mpfr_init2(truth, FUNCTION_BITS);
    mpfr_set_d(truth, x, MPFR_RNDN);
    function(truth, truth, MPFR_RNDN);
    long ulp = RS_LEAST_EXPONENT;
    if (mpfr_regular_p(truth) && mpfr_get_exp(truth) - DBL_MANT_DIG > ulp)
        ulp = mpfr_get_exp(truth) - DBL_MANT_DIG;
    mpfr_sub_d(truth, truth, claimed, MPFR_RNDA);
    mpfr_mul_2si(truth, truth, -ulp, MPFR_RNDA);
    const double ulps = fabs(mpfr_get_d(truth, MPFR_RNDA));
    mpfr_clear(truth);
    return ulps;
}

double rs_oracle_exp_ulps(double claimed, double x)
{
    return ulps_from(mpfr_exp, claimed, x);
}

double rs_oracle_log_ulps(double claimed, double x)
{
    return ulps_from(mpfr_log, claimed, x);
}
