/* The errors of a count of grid steps, and of the elementary functions. */
#include "truth.h"

enum { FUNCTION_BITS = 192 };

double rs_oracle_grid_error(int64_t steps, rs_grid grid, const double *x, size_t count)
{
    RS_ORACLE_ENVIRONMENT();
    rs_oracle totals;
    const bool exact =
        rs_totals_init(&totals, RS_SUM, rs_doubles(x, count), rs_doubles(NULL, 0), false);
    mpfr_mul_2si(totals.sum, totals.sum, -grid.exponent, MPFR_RNDN);
    mpfr_sub_si(totals.sum, totals.sum, steps, MPFR_RNDA);
    const double error = fabs(mpfr_get_d(totals.sum, MPFR_RNDA));
    rs_totals_clear(&totals);
    return exact ? error : NAN;
}

static double ulps_from(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double claimed,
                        double x)
{
    RS_ORACLE_ENVIRONMENT();
    MPFR_DECL_INIT(truth, FUNCTION_BITS);
    MPFR_DECL_INIT(error, FUNCTION_BITS);
    mpfr_set_d(truth, x, MPFR_RNDN);
    function(truth, truth, MPFR_RNDN);
    mpfr_sub_d(error, truth, claimed, MPFR_RNDA);
    return rs_in_ulps(error, truth, RS_DOUBLE);
}

double rs_oracle_exp_ulps(double claimed, double x)
{
    return ulps_from(mpfr_exp, claimed, x);
}

double rs_oracle_log_ulps(double claimed, double x)
{
    return ulps_from(mpfr_log, claimed, x);
}
