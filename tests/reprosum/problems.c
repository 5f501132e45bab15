#include "problems.h"

#include "reprosum/math/types.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>

void check_status(rs_status got, rs_status expected, const char *file, int line)
{
    cr_assert_eq(got, expected, "%s:%d: \"%s\", not \"%s\" (%s)", file, line, rs_status_text(got),
                 rs_status_text(expected), replay());
}

int precision_of(rs_type type)
{
    return (int[]){DBL_MANT_DIG, FLT_MANT_DIG, 11, 8}[type];
}

int limit_of(rs_type type)
{
    return (int[]){DBL_MAX_EXP, FLT_MAX_EXP, 16, FLT_MAX_EXP}[type];
}

/* By MPFR's own subnormals, which neither the library nor the oracle uses. */
double rounded_by_mpfr(mpfr_srcptr x, rs_type type, mpfr_rnd_t direction)
{
    mpfr_t rounded;
    mpfr_init2(rounded, precision_of(type));
    const int side = mpfr_set(rounded, x, direction);
    mpfr_set_emin(4 - limit_of(type) - precision_of(type));
    mpfr_set_emax(limit_of(type));
    mpfr_subnormalize(rounded, mpfr_check_range(rounded, side, direction), direction);
    const double value = mpfr_get_d(rounded, direction);
    mpfr_set_emin(MPFR_EMIN_DEFAULT);
    mpfr_set_emax(MPFR_EMAX_DEFAULT);
    mpfr_clear(rounded);
    return value;
}

double fitted(double x, rs_type type)
{
    if (type <= RS_FLOAT || isnan(x))
        return type == RS_FLOAT ? (float)x : x;
    MPFR_DECL_INIT(exact, DBL_MANT_DIG);
    mpfr_set_d(exact, x, MPFR_RNDN);
    return rounded_by_mpfr(exact, type, MPFR_RNDN);
}

rs_type random_type(void)
{
    return one_in(3) ? RS_FLOAT : RS_DOUBLE;
}

rs_type any_type(void)
{
    return one_in(3) ? RS_DOUBLE : (rs_type)random_below(RS_BFLOAT16 + 1);
}

static int top_binade(rs_type type)
{
    return 2 * limit_of(type) - 2;
}

static int random_between(int least, int most)
{
    return least + (int)random_below((size_t)(most - least) + 1);
}

static int clamped(int x, int most)
{
    return (int)rt_min((size_t)(x < 0 ? 0 : x), (size_t)most);
}

/* random_in_binades for any type. A narrow one takes the top of a double's fraction. */
static double random_number(rs_type type, int least, int most)
{
    const double x = random_in_binades(least, most);
    if (type == RS_DOUBLE)
        return x;
    const int p = precision_of(type), binade = (int)(rs_bits_of(x) << 1 >> 53);
    const uint64_t fraction = (rs_bits_of(x) & RS_FRACTION_MASK) >> (DBL_MANT_DIG - p);
    const uint64_t significand = fraction | (uint64_t)(binade > 0) << (p - 1);
    return copysign(ldexp((double)significand, binade + !binade - limit_of(type) + 2 - p), x);
}

/* Often near a multiple of 52, where the kernels change their algorithm. */
static int random_spread(int most)
{
    const int spreads[] = {random_between(0, 30),
                           52 * random_between(0, 8) + random_between(-14, 3),
                           random_between(0, 450), (int)random_length((size_t)most)};
    return clamped(spreads[random_below(RT_COUNT_OF(spreads))], most);
}

static double *changing_terms(rs_type type, size_t count)
{
    const int most = top_binade(type), tops[] = {most / 2, most / 2, most, random_between(0, most)};
    const size_t stretch = count > BLOCK && !one_in(4) ? BLOCK : 1 + random_below(count + 1);
    const int drift = (int)random_length(60);
    const bool jumps = one_in(3), one_sign = one_in(4), has_zeros = one_in(4);
    int top = tops[random_below(RT_COUNT_OF(tops))], spread = random_spread(most);

    double *x = ARRAY(double, count);
    for (size_t i = 0; i < count; i++) {
        if (i % stretch == 0) {
            top =
                jumps && one_in(2) ? random_between(0, most) : top + random_between(-drift, drift);
            top = clamped(top, most);
            spread = one_in(3) ? random_spread(most) : spread;
        }
        x[i] = random_number(type, clamped(top - spread, most), top);
        x[i] = has_zeros && one_in(3) ? copysign(0, x[i]) : x[i];
        x[i] = one_sign ? fabs(x[i]) : x[i];
    }
    while (count && one_in(3)) { /* a lone outlier: subnormal, huge or anything */
        const int binades[] = {0, most, random_between(0, most)}, binade = binades[random_below(3)];
        const size_t place = random_below(count);
        x[place] = random_number(type, binade, binade);
    }
    if (count && one_in(8)) {
        const size_t first = random_below(count);
        memset(x + first, 0, rt_min(2 * stretch, count - first) * sizeof *x);
    }
    return x;
}

/* The later terms undo the earlier ones but for a few, so that the result shows the lowest bits. */
static void cancel_most(double *x, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        if (!one_in(count / 2 + 1))
            x[count - 1 - i] = -x[i];
    if (one_in(2))
        shuffle(x + count / 2, count - count / 2, sizeof *x);
}

/* Few bits, at distances that put sums on ties or a speck away from them. */
static double *tying_terms(rs_type type, size_t count)
{
    const int p = precision_of(type), top = random_between(-20, type == RS_FLOAT16 ? 14 : 20);
    const int depths[] = {0, 0, p - 1, p, p, p + 1, 2 * p, 2 * p + 1, 3 * p + 9, 4 * p};
    double *x = ARRAY(double, count);
    for (size_t i = 0; i < count; i++) {
        const double digit = random_between(-2, 2);
        x[i] = fitted(ldexp(digit, top - depths[random_below(RT_COUNT_OF(depths))]), type);
    }
    return x;
}

double *random_terms(rs_type type, size_t count)
{
    if (one_in(8))
        return tying_terms(type, count);
    if (type == RS_DOUBLE && one_in(5))
        return hostile_terms(count);
    double *x = changing_terms(type, count);
    if (one_in(2))
        cancel_most(x, count);
    return x;
}

void sprinkle_specials(double *x, size_t count)
{
    static const double specials[] = {INFINITY, INFINITY, -INFINITY, -INFINITY, NAN, -NAN};
    for (bool more = count && one_in(10); more; more = one_in(3)) {
        const size_t place = random_below(count);
        x[place] = specials[random_below(RT_COUNT_OF(specials))];
    }
}

/* Mostly modest, so that products stay in range, and often mirrored as cancelling terms are. */
static double *random_factors(rs_type type, size_t count)
{
    if (one_in(3))
        return random_terms(type, count);
    const int middle = top_binade(type) / 2, spread = clamped((int)random_length(40), middle);
    const bool mirrored = one_in(2);
    double *y = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        y[i] = mirrored && i > count / 2 ? y[count - 1 - i]
                                         : random_number(type, middle - spread, middle);
    return y;
}

problem random_problem(rs_operation operation, size_t count)
{
    return problem_in(random_type(), operation, count);
}

problem problem_in(rs_type type, rs_operation operation, size_t count)
{
    problem p = {operation, type, count, NULL, NULL};
    p.x = random_terms(p.type, count);
    sprinkle_specials(p.x, count);
    if (rs_takes_pairs(operation)) {
        p.y = random_factors(p.type, count);
        sprinkle_specials(p.y, count);
    }
    return p;
}

problem sum_problem(rs_type type, const double *x, size_t count)
{
    problem p = {RS_SUM, type, count, ARRAY(double, count), NULL};
    for (size_t i = 0; i < count; i++)
        p.x[i] = x[i];
    return p;
}

static double *permuted(const double *x, const uint32_t *order, size_t count)
{
    double *copy = x ? ARRAY(double, count) : NULL;
    for (size_t i = 0; x && i < count; i++)
        copy[i] = x[order[i]];
    return copy;
}

problem shuffled(problem p)
{
    const uint32_t *order = random_order(p.count);
    p.x = permuted(p.x, order, p.count);
    p.y = permuted(p.y, order, p.count);
    return p;
}

rs_array laid_out(const double *x, size_t count, rs_type type)
{
    const ptrdiff_t width = (ptrdiff_t)rs_size_of(type);
    const ptrdiff_t strides[] = {-width, 2 * width, -3 * width, width + 1, width + 4};
    const ptrdiff_t stride = one_in(3) ? strides[random_below(RT_COUNT_OF(strides))] : width;
    const size_t margin = one_in(3) ? 8 + random_below(64) : (size_t)width * random_below(17);
    const size_t span = (count ? count - 1 : 0) * (size_t)labs(stride);
    const size_t bytes = margin + span + (size_t)width + (one_in(2) ? margin : 0);
    char *first =
        (char *)memset(ARRAY(char, bytes), 0xFF, bytes) + margin + (stride < 0 ? span : 0);
    for (size_t i = 0; i < count; i++)
        rs_store(type, first + (ptrdiff_t)i * stride, x[i]);
    return (rs_array){first, count, stride, type};
}

rs_options random_options(rs_method method, rs_type type, size_t count)
{
    rs_options options = {.size = sizeof options, .method = method};
    options.widen = one_in(4);
    if (method == RS_EXACT && one_in(2))
        options.rounding = (rs_rounding)random_between(RS_DOWNWARD, RS_TOWARD_ZERO);
    if (method == RS_BINNED && one_in(2))
        options.folds = random_between(RS_MIN_FOLDS, RS_MAX_FOLDS);
    if (method == RS_GRID || method == RS_GRID_CLASSIC) {
        int least = RS_MIN_GRID_BITS;
        while (count > (size_t)1 << (least - 1))
            least++;
        const int widths[] = {0,
                              0,
                              least,
                              precision_of(type) + 1,
                              RS_MAX_GRID_BITS,
                              random_between(least, RS_MAX_GRID_BITS)};
        options.grid_bits = widths[random_below(RT_COUNT_OF(widths))];
        options.bound = (rs_grid_bound)random_between(RS_BOUND_SIGNS, RS_BOUND_LARGEST);
    }
    return options;
}

rs_method random_reproducible_method(void)
{
    return (rs_method)random_between(RS_EXACT, RS_GRID_CLASSIC);
}

rs_method random_specified_method(void)
{
    const int method = random_between(RS_EXACT, RS_METHOD_COUNT - 2);
    return (rs_method)(method + (method >= RS_VECTOR));
}

const rs_options *executed_anyhow(rs_options options)
{
    do
        options.isa = (rs_isa)random_below(RS_ISA_COUNT);
    while (!rs_isa_available(options.isa));
    if (rs_method_is_reproducible(options.method))
        options.threads = (int)random_length(9);
    return memcpy(ARRAY(rs_options, 1), &options, sizeof options);
}

rs_type working_type(problem p, const rs_options *options)
{
    return options->widen ? options->result_type : p.type;
}

rs_status operate(double *result, rs_operation operation, rs_array x, rs_array y,
                  const rs_options *options)
{
    static rs_status (*const unary[RS_OPERATION_COUNT])(double *, rs_array, const rs_options *) = {
        [RS_SUM] = rs_sum,   [RS_ABS_SUM] = rs_abs_sum, [RS_MEAN] = rs_mean,
        [RS_NORM] = rs_norm, [RS_VAR] = rs_var,         [RS_STD] = rs_std};
    static rs_status (*const binary[RS_OPERATION_COUNT])(
        double *, rs_array, rs_array, const rs_options *) = {[RS_DOT] = rs_dot,
                                                             [RS_COV] = rs_cov,
                                                             [RS_CORR] = rs_corr,
                                                             [RS_WEIGHTED_MEAN] = rs_weighted_mean};
    return binary[operation] ? binary[operation](result, x, y, options)
                             : unary[operation](result, x, options);
}

double solve(problem p, const rs_options *options)
{
    const rs_array x = laid_out(p.x, p.count, p.type), y = p.y ? laid_out(p.y, p.count, p.type) : x;
    double result = 0;
    assert_done(operate(&result, p.operation, x, y, options));
    return result;
}

rs_oracle *oracle_of(problem p)
{
    const rs_array x = laid_out(p.x, p.count, p.type), y = p.y ? laid_out(p.y, p.count, p.type) : x;
    rs_oracle *oracle = NULL;
    assert_done(rs_oracle_create(&oracle, p.operation, x, &y));
    return oracle;
}

double true_value(problem p, rs_type type, rs_rounding rounding)
{
    rs_oracle *oracle = oracle_of(p);
    const double value = rs_oracle_value(oracle, type, rounding);
    rs_oracle_free(oracle);
    return value;
}

double true_result(problem p, const rs_options *options)
{
    const rs_array x = rs_doubles(p.x, p.count), y = rs_doubles(p.y, p.count);
    rs_oracle *oracle = NULL;
    assert_done(rs_oracle_create_with(&oracle, p.operation, x, &y, options));
    const double value = rs_oracle_value(oracle, working_type(p, options), options->rounding);
    rs_oracle_free(oracle);
    return value;
}

rs_options random_exact_options(void)
{
    rs_options options = random_options(RS_EXACT, RS_DOUBLE, 0);
    options.result_type = options.widen ? any_type() : RS_DOUBLE;
    options.skip_nan = one_in(3);
    options.ddof = (double[]){0, 0, 1, 1, 1, 5, 1.5, -0x1p-200}[random_below(8)];
    return options;
}

rs_verdict verdict_on(problem p, double claim, const rs_options *options)
{
    rs_oracle *oracle = oracle_of(p);
    rs_verdict verdict = {0};
    assert_done(rs_oracle_judge(&verdict, oracle, claim, options));
    rs_oracle_free(oracle);
    return verdict;
}

const char *described(problem p, const rs_options *options)
{
    static char text[512];
    snprintf(text, sizeof text,
             "%s %s of %zu %s from %a to %a; rounding %d, folds %d, bound %d, bits %d, widen %d, "
             "%d threads, %s; %s",
             rs_method_name(options->method), rs_operation_name(p.operation), p.count,
             rs_type_name(p.type), p.count ? p.x[0] : 0, p.count ? p.x[p.count - 1] : 0,
             options->rounding, options->folds, options->bound, options->grid_bits, options->widen,
             options->threads, rs_isa_name(options->isa), replay());
    return text;
}

void check_solution(problem p, const rs_options *options, double expected, const char *file,
                    int line)
{
    const double got = solve(p, options);
    if (rs_bits_of(got) != rs_bits_of(expected))
        cr_assert_fail("%s:%d: %a, not %a (%s)", file, line, got, expected, described(p, options));
}
