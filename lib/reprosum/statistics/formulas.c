/* From totals to statistics. The textbook formulas cancel, which costs nothing where every step but
 * the last is exact. */
#include "reprosum/math/environment.h"
#include "reprosum/statistics/moments.h"

/* ab - cd */
static void cross(rs_big *result, const rs_big *a, const rs_big *b, const rs_big *c,
                  const rs_big *d)
{
    rs_big other;
    rs_big_multiply(&other, c, d);
    rs_big_multiply(result, a, b);
    rs_big_subtract(result, result, &other);
}

void rs_comoment(rs_big *result, const rs_exact *x, const rs_exact *y, const rs_exact *xy)
{
    rs_big n, of_x, of_y;
    rs_big_of_integer(&n, (rs_uint128)xy->terms, 0);
    rs_big_of_exact(result, xy);
    rs_big_of_exact(&of_x, x);
    rs_big_of_exact(&of_y, y);
    cross(result, result, &n, &of_x, &of_y);
}

static void make_not_negative(rs_big *big)
{
    if (big->negative)
        rs_big_of_integer(big, 0, 0);
}

void rs_comoment_divisor(rs_big *result, int64_t terms, double ddof)
{
    rs_big n;
    rs_big_of_integer(&n, (rs_uint128)terms, 0);
    rs_big_of_double(result, ddof);
    cross(result, &n, &n, &n, result);
    make_not_negative(result);
}

double rs_rounded_ratio(const rs_big *dividend, const rs_big *divisor, bool root, const rs_job *job)
{
    if (!divisor->count)
        return !dividend->count ? rs_nan() : dividend->negative ? -INFINITY : INFINITY;
    if (!dividend->count)
        return 0;
    const rs_leading ratio = rs_big_ratio(dividend, divisor);
    return rs_leading_rounded(root ? rs_leading_root(ratio) : ratio, job->precision,
                              job->options.rounding);
}

static bool is_finite(const rs_exact *total)
{
    return !(rs_exact_kinds(total) & RS_SAW_NOT_FINITE);
}

static double covariance(const rs_exact *x, const rs_exact *y, const rs_exact *xy,
                         const rs_job *job)
{
    if (!is_finite(xy))
        return rs_nan();
    rs_big comoment, divisor;
    rs_comoment(&comoment, x, y, xy);
    rs_comoment_divisor(&divisor, xy->terms, job->options.ddof);
    return rs_rounded_ratio(&comoment, &divisor, job->operation == RS_STD, job);
}

/* The root of its square, with its sign. */
static double correlation(const rs_moments *m, const rs_job *job)
{
    if (!is_finite(&m->xy))
        return rs_nan();
    rs_big both, of_x, of_y;
    rs_comoment(&both, &m->x, &m->y, &m->xy);
    rs_comoment(&of_x, &m->x, &m->x, &m->xx);
    rs_comoment(&of_y, &m->y, &m->y, &m->yy);
    const bool negative = both.negative;
    rs_big_multiply(&both, &both, &both);
    rs_big_multiply(&of_x, &of_x, &of_y);
    both.negative = negative;
    return rs_rounded_ratio(&both, &of_x, true, job);
}

/* 1 or -1 for a total that is finite and not 0, and otherwise its value. */
static double sign_or_special(const rs_exact *total, const rs_big *big)
{
    if (is_finite(total) && big->count)
        return big->negative ? -1 : 1;
    return rs_exact_value(total, RS_DOUBLE, RS_NEAREST);
}

static double weighted_mean(const rs_moments *m, const rs_job *job)
{
    rs_big products, weights;
    rs_big_of_exact(&products, &m->xy);
    rs_big_of_exact(&weights, &m->y);
    const double special = sign_or_special(&m->xy, &products) / sign_or_special(&m->y, &weights);
    if (fabs(special) == 1)
        return rs_rounded_ratio(&products, &weights, false, job);
    return isnan(special) ? rs_nan() : special;
}

double rs_statistic_of(const rs_moments *m, const rs_job *job)
{
    switch (job->operation) {
    case RS_VAR:
    case RS_STD:
        return covariance(&m->x, &m->x, &m->xx, job);
    case RS_COV:
        return covariance(&m->x, &m->y, &m->xy, job);
    case RS_CORR:
        return correlation(m, job);
    case RS_WEIGHTED_MEAN:
        return weighted_mean(m, job);
    case RS_NORM:
        return rs_finish_total(&m->xx, job);
    case RS_DOT:
        return rs_finish_total(&m->xy, job);
    default:
        return rs_finish_total(&m->x, job);
    }
}

/* ---- With weights, a product has too many factors for an rs_exact ---- */

enum { OF_W, OF_WA, OF_WX, OF_WY, OF_WXY, WEIGHTED_TOTALS };

static void add_product(rs_big *total, const rs_big *a, const rs_big *b)
{
    rs_big product;
    rs_big_multiply(&product, a, b);
    rs_big_add(total, total, &product);
}

/* Fails if a number is not finite. */
static bool add_weighted_row(rs_big totals[WEIGHTED_TOTALS], const rs_array arrays[4], size_t row)
{
    rs_big x, y, a, w, *const numbers[] = {&x, &y, &w, &a};
    for (size_t i = 0; i < 4; i++) {
        const double value = rs_element(&arrays[i], row);
        if (!isfinite(value))
            return false;
        rs_big_of_double(numbers[i], value);
    }
    rs_big_multiply(&w, &w, &a);
    rs_big_multiply(&x, &w, &x);
    rs_big_add(&totals[OF_W], &totals[OF_W], &w);
    rs_big_add(&totals[OF_WX], &totals[OF_WX], &x);
    add_product(&totals[OF_WA], &w, &a);
    add_product(&totals[OF_WY], &w, &y);
    add_product(&totals[OF_WXY], &x, &y);
    return true;
}

rs_status rs_weighted_cov(double *result, rs_array x, rs_array y, const rs_array *frequencies,
                          const rs_array *weights, const rs_options *options)
{
    static const double one = 1;
    const rs_array ones = rs_doubles_by(&one, x.count, 0);
    const rs_array arrays[] = {x, y, frequencies ? *frequencies : ones, weights ? *weights : ones};
    rs_job job;
    RS_TRY(rs_job_for(&job, RS_COV, &arrays[2], &arrays[3], options)); /* to check those */
    RS_TRY(rs_job_for(&job, RS_COV, &x, &y, options));
    if (!result)
        return RS_ERROR_ARGUMENT;
    if (arrays[2].count != x.count)
        return RS_ERROR_LENGTH;
    if (job.options.skip_nan || job.options.parts > 1)
        return RS_ERROR_UNSUPPORTED;

    RS_DEFAULT_ENVIRONMENT();
    rs_big totals[WEIGHTED_TOTALS] = {0}, dividend, divisor;
    bool finite = true;
    for (size_t row = 0; finite && row < x.count; row++)
        finite = add_weighted_row(totals, arrays, row);
    cross(&dividend, &totals[OF_W], &totals[OF_WXY], &totals[OF_WX], &totals[OF_WY]);
    rs_big_of_double(&divisor, job.options.ddof);
    cross(&divisor, &totals[OF_W], &totals[OF_W], &divisor, &totals[OF_WA]);
    make_not_negative(&divisor);
    *result = finite ? rs_rounded_ratio(&dividend, &divisor, false, &job) : rs_nan();
    return RS_OK;
}
