/* The true statistics. Every step before the last division or root is exact. */
#include "truth.h"

/* For the square of n Σxy - Σx Σy, and for a quotient whose root is to have RS_TRUTH_BITS. */
enum { WIDE_BITS = 2 * RS_TRUTH_BITS + 64 };

/* Over the oracle's rows: the sum of x, or of its squares. `other` decides only which are skipped.
 */
static void total_of(mpfr_ptr total, rs_operation operation, rs_array x, rs_array other,
                     const rs_oracle *oracle)
{
    rs_oracle own;
    rs_totals_init(&own, operation, x, other, oracle->skips_nan);
    mpfr_set(total, own.sum, MPFR_RNDN);
    rs_totals_clear(&own);
}

/* Turns Σxy into n Σxy - Σx Σy. */
static void centre(mpfr_ptr products, mpfr_srcptr x, mpfr_srcptr y, size_t rows)
{
    mpfr_mul_ui(products, products, rows, MPFR_RNDN);
    mpfr_fms(products, x, y, products, MPFR_RNDN);
    mpfr_ui_sub(products, 0, products, MPFR_RNDN);
    if (mpfr_zero_p(products))
        mpfr_set_zero(products, 1);
}

static bool root_of_quotient(mpfr_ptr root, mpfr_ptr dividend, mpfr_srcptr divisor)
{
    const bool cut = mpfr_div(dividend, dividend, divisor, MPFR_RNDZ);
    return mpfr_sqrt(root, dividend, MPFR_RNDZ) || cut;
}

static bool correlation(mpfr_ptr truth, mpfr_ptr comoment, mpfr_srcptr x, mpfr_srcptr y,
                        const rs_oracle *oracle)
{
    MPFR_DECL_INIT(of_x, WIDE_BITS);
    MPFR_DECL_INIT(of_y, WIDE_BITS);
    total_of(of_x, RS_NORM, oracle->x, oracle->y, oracle);
    total_of(of_y, RS_NORM, oracle->y, oracle->x, oracle);
    centre(of_x, x, x, oracle->rows);
    centre(of_y, y, y, oracle->rows);
    mpfr_mul(of_x, of_x, of_y, MPFR_RNDN);
    mpfr_sqr(of_y, comoment, MPFR_RNDN);
    const bool cut = root_of_quotient(truth, of_y, of_x);
    mpfr_copysign(truth, truth, comoment, MPFR_RNDN);
    return cut;
}

bool rs_true_statistic(mpfr_ptr truth, const rs_oracle *oracle, double ddof)
{
    MPFR_DECL_INIT(x, RS_TRUTH_BITS);
    MPFR_DECL_INIT(y, RS_TRUTH_BITS);
    total_of(x, RS_SUM, oracle->x, oracle->y, oracle);
    if (rs_takes_pairs(oracle->operation))
        total_of(y, RS_SUM, oracle->y, oracle->x, oracle);
    else
        mpfr_set(y, x, MPFR_RNDN);
    if (oracle->operation == RS_WEIGHTED_MEAN)
        return mpfr_div(truth, oracle->sum, y, MPFR_RNDZ);
    if (!mpfr_number_p(oracle->sum)) {
        mpfr_set_nan(truth);
        return false;
    }

    MPFR_DECL_INIT(comoment, WIDE_BITS);
    MPFR_DECL_INIT(divisor, RS_TRUTH_BITS);
    mpfr_set(comoment, oracle->sum, MPFR_RNDN);
    centre(comoment, x, y, oracle->rows);
    if (oracle->operation == RS_CORR)
        return correlation(truth, comoment, x, y, oracle);
    mpfr_set_ui(divisor, oracle->rows, MPFR_RNDN);
    mpfr_sub_d(divisor, divisor, ddof, MPFR_RNDN);
    mpfr_mul_ui(divisor, divisor, oracle->rows, MPFR_RNDN);
    if (mpfr_sgn(divisor) <= 0)
        mpfr_set_zero(divisor, 1);
    return oracle->operation == RS_STD ? root_of_quotient(truth, comoment, divisor)
                                       : mpfr_div(truth, comoment, divisor, MPFR_RNDZ) != 0;
}
