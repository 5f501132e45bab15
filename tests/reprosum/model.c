#include "model.h"

#include "big_sum.h"

static double largest_finite(const double *x, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = isfinite(x[i]) && fabs(x[i]) > largest ? fabs(x[i]) : largest;
    return largest;
}

int model_grid_exponent(const double *x, size_t count, rs_type type, const rs_options *options)
{
    MPFR_DECL_INIT(bound, BIG_BITS);
    MPFR_DECL_INIT(negative, BIG_BITS);
    big_sum(bound, POSITIVE_TERMS, x, count);
    big_sum(negative, NEGATIVE_MAGNITUDES, x, count);
    if (options->bound == RS_BOUND_SIGNS) {
        mpfr_max(bound, bound, negative, MPFR_RNDN);
    } else if (options->bound == RS_BOUND_ABSOLUTE) {
        mpfr_add(bound, bound, negative, MPFR_RNDN);
    } else {
        mpfr_set_d(bound, largest_finite(x, count), MPFR_RNDN);
        mpfr_mul_ui(bound, bound, count, MPFR_RNDN);
    }
    const int bits = options->grid_bits ? options->grid_bits : precision_of(type);
    int exponent = -1074;
    while (mpfr_cmp_ui_2exp(bound, (1UL << bits) - count, exponent) > 0)
        exponent++;
    return exponent;
}

static int lowest_bin_exponent(const double *x, size_t count, int folds)
{
    const double largest = largest_finite(x, count);
    int top = folds - 1;
    while (largest >= ldexp(1, 40 * top - 1035))
        top++;
    return 40 * (top - (folds - 1)) - 1074;
}

static void round_to_steps(mpfr_t steps, double x, int exponent)
{
    mpfr_set_d(steps, x, MPFR_RNDN);
    mpfr_mul_2si(steps, steps, -exponent, MPFR_RNDN);
    mpfr_rint(steps, steps, MPFR_RNDN);
}

int64_t model_steps(double x, int exponent)
{
    MPFR_DECL_INIT(steps, DBL_MANT_DIG);
    round_to_steps(steps, x, exponent);
    return mpfr_get_si(steps, MPFR_RNDN);
}

/* The exact sum of the terms, each rounded to its step. */
static void rounded_total(mpfr_t total, problem terms, int grid_exponent, const rs_options *options)
{
    const int exponent =
        options->method == RS_BINNED
            ? lowest_bin_exponent(terms.x, terms.count, options->folds ? options->folds : 3)
            : grid_exponent;
    MPFR_DECL_INIT(steps, DBL_MANT_DIG);
    MPFR_DECL_INIT(all_steps, 384);
    int rounded = 0;
    mpfr_set_zero(all_steps, terms.count ? -1 : 1);
    for (size_t i = 0; i < terms.count; i++) {
        const bool coarser = options->method == RS_GRID_CLASSIC && terms.x[i] > 0;
        round_to_steps(steps, terms.x[i], exponent + coarser);
        mpfr_mul_2si(steps, steps, coarser, MPFR_RNDN);
        if (mpfr_zero_p(steps) && terms.x[i] != 0)
            mpfr_set_zero(steps, 1); /* only -0 terms make a sum -0 */
        rounded |= mpfr_add(all_steps, all_steps, steps, MPFR_RNDN);
    }
    assert_that(!rounded);
    mpfr_mul_2si(total, all_steps, exponent, MPFR_RNDN);
}

/* A float operation is a double one rounded again: 53 bits are over twice 24, so that is exact. */

static double plain(const double *t, size_t n, rs_type type)
{
    double s = t[0];
    for (size_t i = 1; i < n; i++)
        s = fitted(s + t[i], type);
    return s;
}

static double pairwise(const double *t, size_t n, rs_type type)
{
    size_t half = 1;
    while (2 * half < n)
        half *= 2;
    return n == 1 ? t[0]
                  : fitted(pairwise(t, half, type) + pairwise(t + half, n - half, type), type);
}

static double kahan(const double *t, size_t n, rs_type type)
{
    double s = -0.0, c = 0;
    for (size_t i = 0; i < n; i++) {
        const double y = fitted(t[i] - c, type), z = fitted(s + y, type);
        c = fitted(fitted(z - s, type) - y, type);
        s = z;
    }
    return s;
}

static double neumaier(const double *t, size_t n, rs_type type)
{
    double s = -0.0, c = 0;
    for (size_t i = 0; i < n; i++) {
        const double z = fitted(s + t[i], type);
        const double larger = fabs(s) >= fabs(t[i]) ? s : t[i];
        const double smaller = fabs(s) >= fabs(t[i]) ? t[i] : s;
        c = fitted(c + fitted(fitted(larger - z, type) + smaller, type), type);
        s = z;
    }
    return fitted(s + c, type);
}

static double control_sum(problem terms, const rs_options *options)
{
    static double (*const controls[RS_METHOD_COUNT])(const double *, size_t, rs_type) = {
        [RS_PLAIN] = plain, [RS_PAIRWISE] = pairwise, [RS_KAHAN] = kahan, [RS_NEUMAIER] = neumaier};
    if (!terms.count)
        return 0;
    const size_t parts = options->threads ? (size_t)options->threads : 1,
                 each = terms.count / parts;
    assert_that(each * parts == terms.count);
    double *sums = ARRAY(double, parts);
    for (size_t p = 0; p < parts; p++)
        sums[p] = controls[options->method](terms.x + p * each, each, terms.type);
    return plain(sums, parts, terms.type);
}

/* What the method adds, for elements scaled by 2^-scale. */
static problem terms_of(problem p, rs_type type, int scale)
{
    const problem terms = sum_problem(type, p.x, p.count);
    for (size_t i = 0; i < p.count; i++) {
        if (p.operation == RS_ABS_SUM)
            terms.x[i] = fabs(p.x[i]);
        if (p.operation == RS_DOT)
            terms.x[i] = fitted(p.x[i] * p.y[i], type);
        if (p.operation == RS_NORM) {
            const double scaled = fitted(ldexp(p.x[i], -scale), type);
            terms.x[i] = fitted(scaled * scaled, type);
        }
    }
    return terms;
}

static double finished(problem terms, rs_operation operation, int scale, int grid_exponent,
                       const rs_options *options)
{
    MPFR_DECL_INIT(total, BIG_BITS);
    if (rs_method_is_reproducible(options->method))
        rounded_total(total, terms, grid_exponent, options);
    else
        mpfr_set_d(total, control_sum(terms, options), MPFR_RNDN);
    if (operation == RS_MEAN)
        mpfr_div_ui(total, total, terms.count, MPFR_RNDN);
    if (operation == RS_NORM)
        mpfr_sqrt(total, total, MPFR_RNDN);
    if (operation == RS_NORM && !rs_method_is_reproducible(options->method)) /* before scaling */
        mpfr_set_d(total, fitted(mpfr_get_d(total, MPFR_RNDN), terms.type), MPFR_RNDN);
    mpfr_mul_2si(total, total, scale, MPFR_RNDN);
    if (mpfr_nan_p(total))
        return NAN;
    return rounded_by_mpfr(total, terms.type, MPFR_RNDN);
}

double model_result(problem p, const rs_options *options)
{
    const rs_type type = working_type(p, options);
    if (options->method == RS_EXACT)
        return true_value(p, type, options->rounding);
    const double largest = largest_finite(p.x, p.count);
    const int scale = p.operation == RS_NORM && largest > 0 ? ilogb(largest) : 0;
    const problem terms = terms_of(p, type, scale);
    const bool on_grid = options->method == RS_GRID || options->method == RS_GRID_CLASSIC;
    const int exponent = on_grid ? model_grid_exponent(terms.x, p.count, type, options) : 0;
    return finished(terms, p.operation, scale, exponent, options);
}

double model_piece(problem piece, int grid_exponent, const rs_options *options)
{
    piece.type = working_type(piece, options);
    if (options->method == RS_EXACT)
        return true_value(piece, piece.type, options->rounding);
    return finished(piece, RS_SUM, 0, grid_exponent, options);
}
