/* Covariances and correlations, from the product of the variables with themselves:
 *
 *     entry = (x · y - shift(x) shift(y)) scale(x) scale(y)
 *
 * A shift is Σx / √n. A scale is 1 / √(n - ddof), or for a correlation 1 / √Σ(x - mean)². */
#include "reprosum/job/memory.h"
#include "reprosum/math/environment.h"
#include "reprosum/matrix/product.h"
#include "reprosum/statistics/moments.h"

/* ---- Sums of two doubles, whose low one is at most an ulp of the high ---- */

typedef struct twofold {
    double high, low;
} twofold;

/* Into halves of 26 bits (Veltkamp). */
static twofold split(double x)
{
    const double scaled = x * (0x1p27 + 1), high = scaled - (scaled - x);
    return (twofold){high, x - high};
}

/* Exact but for underflow, and NaN for a factor above 2^996 (Dekker). MinGW's fma would not do: it
 * rounds more than once. */
static twofold product_of(double a, double b)
{
    const twofold x = split(a), y = split(b);
    const double high = a * b;
    return (twofold){high,
                     ((x.high * y.high - high) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

/* Within 2^-101 of itself. */
static twofold times(twofold a, twofold b)
{
    twofold product = product_of(a.high, b.high);
    product.high =
        rs_two_sum(&product.low, product.high, product.low + (a.high * b.low + a.low * b.high));
    return product;
}

/* √(dividend / divisor) within 2^-102 of itself, or NaN if that is undefined or beyond 2^±300. */
static twofold root_of_ratio(const rs_big *dividend, const rs_big *divisor)
{
    if (!dividend->count || !divisor->count)
        return (twofold){divisor->count ? 0 : rs_nan(), 0};
    const rs_leading ratio = rs_big_ratio(dividend, divisor);
    if (abs(ratio.exponent + 128) > 600)
        return (twofold){rs_nan(), 0};
    const int cut = 128 - DBL_MANT_DIG;
    const double high = ldexp((double)(uint64_t)(ratio.bits >> cut), ratio.exponent + cut);
    const double low = ldexp((double)(ratio.bits << DBL_MANT_DIG >> DBL_MANT_DIG), ratio.exponent);
    const double guess = rs_sqrt(high); /* and one step of Newton's method */
    const twofold square = product_of(guess, guess);
    twofold root = {0};
    root.high =
        rs_two_sum(&root.low, guess, ((high - square.high) - square.low + low) / (2 * guess));
    return root;
}

/* ---- The finisher ---- */

typedef struct variable {
    twofold shift, scale;
    bool is_constant;
} variable;

typedef struct normaliser {
    rs_finisher finisher;
    rs_operation operation;
    const rs_options *options;
    const rs_lines *lines;
    size_t terms;
    variable *variables;
    double of_constant; /* the entry of a constant and any finite variable */
} normaliser;

/* The shifts, the scales and the steps here each err by a few times 2^-102 of the larger term. */
static rs_estimate estimate(const rs_finisher *self, rs_estimate dot, size_t i, size_t j)
{
    const variable *variables = ((const normaliser *)self)->variables;
    const twofold shift = times(variables[i].shift, variables[j].shift);
    const twofold scale = times(variables[i].scale, variables[j].scale);
    twofold whole = {0}, centred = {0};
    whole.high = rs_two_sum(&whole.low, dot.high, dot.low);
    centred.high = rs_two_sum(&centred.low, whole.high, -shift.high);
    centred.high = rs_two_sum(&centred.low, centred.high, centred.low + (whole.low - shift.low));
    const twofold entry = times(centred, scale);
    const double error = dot.error + (fabs(whole.high) + fabs(shift.high)) * 0x1p-97 + 0x1p-1000;
    return (rs_estimate){entry.high, entry.low, error * scale.high * (1 + 0x1p-40) + 0x1p-1000};
}

static rs_array line_of(const normaliser *n, size_t i)
{
    return rs_doubles(n->lines->values + i * n->lines->stride, n->terms);
}

static double of_pair(const normaliser *n, rs_array x, rs_array y)
{
    double result = 0;
    return rs_reduce(&result, n->operation, x, &y, n->options) == RS_OK ? result : rs_nan();
}

static double exactly(const rs_finisher *self, size_t i, size_t j)
{
    const normaliser *n = (const normaliser *)self;
    const variable *x = &n->variables[i], *y = &n->variables[j];
    if ((x->is_constant || y->is_constant) && !isnan(x->shift.high + y->shift.high))
        return n->of_constant;
    return of_pair(n, line_of(n, i), line_of(n, j));
}

/* ---- The variables ---- */

/* No statistic here changes if a variable is moved. One that is far from 0 would cancel, so it is
 * moved by its first value, if no difference rounds. */
static void move_near_zero(double *x, size_t count)
{
    const double first = count ? x[0] : 0;
    uint64_t errors = 0;
    for (size_t i = 0; i < count; i++) {
        double error = 0;
        rs_two_sum(&error, x[i], -first);
        errors |= rs_bits_of(error) << 1;
    }
    for (size_t i = 0; !errors && i < count; i++)
        x[i] -= first;
}

static variable describe(const normaliser *n, size_t i)
{
    rs_moments m = {0};
    if (rs_moments_add(&m, line_of(n, i), NULL, n->options) != RS_OK ||
        rs_exact_kinds(&m.x) & RS_SAW_NOT_FINITE)
        return (variable){{rs_nan(), 0}, {rs_nan(), 0}, false};
    rs_big count, sum, spread;
    rs_big_of_integer(&count, n->terms, 0);
    rs_big_of_exact(&sum, &m.x);
    const twofold sign = {sum.negative ? -1 : 1, 0};
    rs_big_multiply(&sum, &sum, &sum);
    rs_comoment(&spread, &m.x, &m.x, &m.xx);
    const bool is_constant = !spread.count;
    if (n->operation == RS_COV)
        rs_comoment_divisor(&spread, m.x.terms, n->options->ddof);
    return (variable){times(sign, root_of_ratio(&sum, &count)), root_of_ratio(&count, &spread),
                      is_constant};
}

static rs_status normalised_product(void *c, rs_operation operation, rs_matrix x,
                                    const rs_blas *blas, const rs_options *options)
{
    rs_product p;
    RS_TRY(rs_product_init(&p, c, x, rs_transposed(x), 1, blas, options));
    RS_TRY(rs_check_apart(&p, 1, x));
    RS_SCOPED void *memory = rs_allocate(x.rows, rs_line_room(&p) * sizeof(double));
    RS_SCOPED void *variables = rs_allocate(x.rows, sizeof(variable));
    if (!memory || !variables)
        return RS_ERROR_MEMORY;
    rs_lines lines = rs_lines_in(memory, x.rows, &p);
    normaliser n = {{estimate, exactly}, operation, &p.options, &lines, x.columns, variables, 0};
    const rs_array zeros = {&(double){0}, x.columns, 0, RS_DOUBLE};
    n.of_constant = of_pair(&n, zeros, zeros);
    rs_lines_load(&lines, &p, &x, 0, RS_ALL_LEADING, p.threads);
#pragma omp parallel for schedule(static) num_threads(p.threads)
    for (size_t i = 0; i < x.rows; i++) {
        RS_DEFAULT_ENVIRONMENT();
        move_near_zero(lines.values + i * lines.stride, x.columns);
        n.variables[i] = describe(&n, i);
    }
    p.rows = rs_by_rows(RS_DOUBLE, lines.values, x.rows, lines.stride);
    p.rows.columns = x.columns;
    p.columns = p.rows;
    p.finisher = &n.finisher;
    RS_TRY(rs_multiply(&p));
    for (size_t i = 0; i < x.rows; i++)
        for (size_t j = 0; j < i; j++)
            rs_copy_element(rs_entry_at(&p, i, j), rs_entry_at(&p, j, i), p.type);
    return RS_OK;
}

rs_status rs_cov_matrix(void *c, rs_matrix x, const rs_blas *blas, const rs_options *options)
{
    return normalised_product(c, RS_COV, x, blas, options);
}

rs_status rs_corr_matrix(void *c, rs_matrix x, const rs_blas *blas, const rs_options *options)
{
    return normalised_product(c, RS_CORR, x, blas, options);
}
