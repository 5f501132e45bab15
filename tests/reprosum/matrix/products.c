/* Products and covariances on the worst BLAS that the contract allows, against exact dot products
 * and MPFR. */
#include "problems.h"
#include "reprosum/math/types.h"
#include "support/float_modes.h"

#include <reprosum_matrix.h>
#include <stdlib.h>

/* It adds from left to right, which errs most, and in the float mode that `user` points at. */
static bool plain_multiply(void *user, double *c, const double *a, const double *b, size_t m,
                           size_t n, size_t k, size_t lda, size_t ldb)
{
    set_float_mode(*(const int *)user);
    for (size_t i = 0; i < m * n; i++) {
        double sum = 0;
        for (size_t p = 0; p < k; p++)
            sum += a[i / n * lda + p] * b[i % n * ldb + p];
        c[i] = sum;
    }
    set_float_mode(DEFAULT_FLOAT_MODE);
    return true;
}

static const rs_blas *random_blas(void)
{
    int *mode = ARRAY(int, 1);
    rs_blas *blas = ARRAY(rs_blas, 1);
    *mode = (int)random_below(FLOAT_MODES);
    *blas = (rs_blas){plain_multiply, mode, one_in(2)};
    return one_in(6) ? NULL : blas;
}

/* Lines of numbers of one type. */
typedef struct lines {
    double *at;
    size_t count, length;
    rs_type type;
} lines;

typedef enum kind { NORMAL, POSITIVE, INTEGERS, SPARSE, SPREAD, FAR_OUT, HOSTILE, KINDS } kind;

static double draw(kind what, int scale)
{
    switch (what) {
    case POSITIVE: /* all ones at the end, so that every rounding is large, and of one sign */
        return rs_from_bits(rs_bits_of(1 + fabs(random_normal()) / 8) | (random_bits() >> 40));
    case INTEGERS:
        return round(ldexp(random_normal(), abs(scale) % 30));
    case SPARSE:
        return one_in(8) ? random_normal() : 0 * random_normal();
    case SPREAD:
        return ldexp(random_normal(),
                     (int)random_below((size_t)abs(scale) / 4 + 1) - abs(scale) / 8);
    case FAR_OUT:
        return ldexp(random_normal(), scale);
    default:
        return random_normal();
    }
}

static lines random_lines(size_t count, size_t length, rs_type type, kind what)
{
    const lines made = {ARRAY(double, count *length), count, length, type};
    const int limit = limit_of(type), scale = (int)random_below(2 * (size_t)limit) - limit - 3;
    for (size_t i = 0; i < count; i++) {
        const double *hostile = what == HOSTILE ? random_terms(type, length) : NULL;
        for (size_t p = 0; p < length; p++)
            made.at[i * length + p] = hostile ? hostile[p] : rs_narrow(type, draw(what, scale));
    }
    sprinkle_specials(made.at, count * length);
    return made;
}

/* The second half of each dot product undoes the first, but for a few terms. */
static void make_cancel(lines a, lines b)
{
    const size_t kept = 1 + random_length(a.length);
    for (size_t p = 0; p < a.length / 2; p++) {
        for (size_t i = 0; i < a.count; i++)
            a.at[(i + 1) * a.length - 1 - p] = a.at[i * a.length + p];
        for (size_t j = 0; j < b.count; j++) {
            const double nudge = one_in(kept) ? 1 + ldexp(1, 1 - precision_of(b.type)) : 1;
            b.at[(j + 1) * b.length - 1 - p] = rs_narrow(b.type, -b.at[j * b.length + p] * nudge);
        }
    }
}

/* With the lines as rows, which lie by row or by column. */
static rs_matrix matrix_of(lines l)
{
    const bool by_column = one_in(2);
    double *cells = ARRAY(double, l.count *l.length);
    for (size_t i = 0; i < l.count * l.length; i++)
        cells[by_column ? i % l.length * l.count + i / l.length : i] = l.at[i];
    const rs_array x = laid_out(cells, l.count * l.length, l.type);
    return (rs_matrix){x.data,
                       l.count,
                       l.length,
                       x.stride * (ptrdiff_t)(by_column ? 1 : l.length),
                       x.stride * (ptrdiff_t)(by_column ? l.count : 1),
                       l.type};
}

static rs_options options_for(rs_type type)
{
    return *executed_anyhow(
        (rs_options){.size = sizeof(rs_options),
                     .rounding = (rs_rounding)(one_in(12) ? random_below(4) : 0),
                     .widen = true,
                     .result_type = one_in(4) ? any_type() : type,
                     .ddof = (double)random_below(3)});
}

static void assert_entries(const char *c, rs_operation operation, lines a, lines b,
                           rs_options options)
{
    options.threads = 1;
    for (size_t entry = 0; entry < a.count * b.count; entry++) {
        const problem p = {operation, RS_DOUBLE, a.length, a.at + entry / b.count * a.length,
                           b.at + entry % b.count * b.length};
        const double got =
            rs_load(options.result_type, c + entry * rs_size_of(options.result_type));
        double expected = 0;
        if (one_in(a.count * b.count / 8 + 1))
            expected = true_result(p, &options);
        else if (operate(&expected, operation, rs_doubles(p.x, p.count), rs_doubles(p.y, p.count),
                         &options) != RS_OK)
            cr_assert_fail();
        if (rs_bits_of(got) != rs_bits_of(expected))
            cr_assert_fail("entry %zu of %zu by %zu is %a, not %a (%s)", entry, a.count, b.count,
                           got, expected, described(p, &options));
    }
}

static void assert_multiplies(size_t m, size_t n, size_t k)
{
    const rs_type type = any_type();
    const kind what = (kind)random_below(KINDS);
    const lines a = random_lines(m, k, type, what);
    const lines b = random_lines(n, k, one_in(6) ? any_type() : type,
                                 one_in(3) ? (kind)random_below(KINDS) : what);
    if (one_in(3))
        make_cancel(a, b);
    const rs_options options = options_for(type);
    const rs_matrix left = matrix_of(a), right = rs_transposed(matrix_of(b));
    const rs_blas *blas = random_blas();
    char *c = ARRAY(char, m *n *rs_size_of(options.result_type));
    set_float_mode((int)random_below(FLOAT_MODES));
    const rs_status status = rs_matmul(c, left, right, blas, &options);
    set_float_mode(DEFAULT_FLOAT_MODE);
    assert_done(status);
    assert_entries(c, RS_DOT, a, b, options);
}

Test(products, have_the_bits_of_exact_dot_products)
{
    for_each_trial(400)
        assert_multiplies(random_length(20), random_length(20), random_length(100));
    for_each_trial(500)
        assert_multiplies(16 + random_below(9), 16 + random_below(9), 1 + random_length(300));
}

Test(products, have_them_over_several_panels)
{
    for_each_trial(50)
        assert_multiplies(16 + random_below(5), 16 + random_below(5), 1000 + random_below(2200));
}

Test(products, have_them_over_several_blocks_and_bands)
{
    for_each_trial(6) {
        assert_multiplies(500 + random_below(700), 8 + random_below(30), 1 + random_below(40));
        assert_multiplies(8 + random_below(20), 2040 + random_below(100), 1 + random_below(40));
    }
}

static void assert_normalises(size_t variables, size_t length)
{
    const lines x = random_lines(variables, length, any_type(), (kind)random_below(KINDS));
    for (size_t i = 1; i < variables; i++) {
        const double centre = ldexp(random_normal(), (int)random_below(40));
        const size_t change = random_below(8);
        for (double *cell = x.at + i * length; change < 3 && cell < x.at + (i + 1) * length; cell++)
            *cell =
                rs_narrow(x.type, (double[]){centre, centre + *cell, -*(cell - length)}[change]);
    }
    const rs_options options = options_for(RS_DOUBLE);
    const bool is_corr = one_in(2);
    char *c = ARRAY(char, variables *variables *rs_size_of(options.result_type));
    assert_done(
        (is_corr ? rs_corr_matrix : rs_cov_matrix)(c, matrix_of(x), random_blas(), &options));
    assert_entries(c, is_corr ? RS_CORR : RS_COV, x, x, options);
}

Test(products, make_covariances_and_correlations)
{
    for_each_trial(300)
        assert_normalises(one_in(2) ? 16 + random_below(6) : random_length(9),
                          random_length(one_in(20) ? 2500 : 200));
    for_each_trial(2)
        assert_normalises(260 + random_below(300), 2 + random_below(12));
}

Test(products, come_in_batches_and_by_vectors)
{
    for_each_trial(30) {
        const size_t count = random_length(one_in(3) ? 300 : 9), m = 1 + random_below(20), k = 40;
        const lines a = random_lines(count * m, k, RS_DOUBLE, NORMAL);
        const lines b = random_lines(one_in(2) ? 1 : 20, k, RS_DOUBLE, NORMAL);
        ptrdiff_t *offsets = ARRAY(ptrdiff_t, count);
        for (size_t i = 0; i < count; i++)
            offsets[i] = (ptrdiff_t)(i * m * k * sizeof(double));
        const rs_options options = options_for(RS_DOUBLE);
        char *c = ARRAY(char, a.count *b.count *rs_size_of(options.result_type));
        if (b.count == 1)
            assert_done(rs_matvec(c, matrix_of(a), laid_out(b.at, k, b.type), &options));
        else
            assert_done(rs_batched_matmul(c, rs_by_rows(RS_DOUBLE, a.at, m, k), offsets,
                                          rs_transposed(matrix_of(b)), ARRAY(ptrdiff_t, count),
                                          count, random_blas(), &options));
        assert_entries(c, RS_DOT, a, b, options);
    }
}

static bool fail(void *user, double *c, const double *a, const double *b, size_t m, size_t n,
                 size_t k, size_t lda, size_t ldb)
{
    return !plain_multiply(user, c, a, b, m, n, k, lda, ldb);
}

Test(products, refuse_bad_arguments_and_report_a_failed_blas)
{
    enum { N = 20 };
    const lines l = random_lines(N, N, RS_DOUBLE, NORMAL);
    const rs_matrix a = rs_by_rows(RS_DOUBLE, l.at, N, N);
    double *c = ARRAY(double, N *N);
    rs_matrix in_elements = a;
    in_elements.column_stride = 1;
    assert_status(rs_matmul(c, a, rs_by_rows(RS_DOUBLE, l.at, N - 1, N), NULL, NULL),
                  RS_ERROR_LENGTH);
    assert_status(rs_matmul(c, a, in_elements, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_matmul(NULL, a, a, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_matmul(l.at, a, a, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_cov_matrix(l.at, a, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_matmul(c, a, a, NULL, RS_OPTIONS(.method = RS_PLAIN)), RS_ERROR_UNSUPPORTED);
    assert_status(rs_matmul(c, a, a, NULL, RS_OPTIONS(.skip_nan = true)), RS_ERROR_UNSUPPORTED);
    assert_status(rs_matmul(c, a, a, &(rs_blas){fail, &(int){0}, false}, NULL), RS_ERROR_BLAS);
}
