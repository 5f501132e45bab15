#include "problems.h"

#include "reprosum/math/ieee.h"

#include <stdio.h>
#include <stdlib.h>

void check_status(rs_status got, rs_status expected, const char *file, int line)
{
    cr_assert_eq(got, expected, "%s:%d: \"%s\", not \"%s\" (%s)", file, line, rs_status_text(got),
                 rs_status_text(expected), replay());
}

double fitted(double x, rs_type type)
{
    return type == RS_FLOAT ? (float)x : x;
}

int precision_of(rs_type type)
{
    return type == RS_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG;
}

rs_type random_type(void)
{
    return one_in(3) ? RS_FLOAT : RS_DOUBLE;
}

static int top_binade(rs_type type)
{
    return type == RS_FLOAT ? 254 : 2046;
}

static int random_between(int least, int most)
{
    return least + (int)random_below((size_t)(most - least) + 1);
}

static int clamped(int x, int most)
{
    return (int)rt_min((size_t)(x < 0 ? 0 : x), (size_t)most);
}

/* random_in_binades for either type. A float takes the top of a double's fraction. */
static double random_number(rs_type type, int least, int most)
{
    const double x = random_in_binades(least, most);
    if (type == RS_DOUBLE)
        return x;
    const uint64_t bits = rs_bits_of(x);
    const uint32_t narrow = (uint32_t)(bits >> 63 << 31 | (bits & ~RS_SIGN_BIT) >> 29);
    float result;
    memcpy(&result, &narrow, sizeof result);
    return result;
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
    const int p = precision_of(type), top = random_between(-20, 20);
    const int depths[] = {0, 0, p - 1, p, p, p + 1, 2 * p, 2 * p + 1, 3 * p + 9, 4 * p};
    double *x = ARRAY(double, count);
    for (size_t i = 0; i < count; i++) {
        const double digit = random_between(-2, 2);
        x[i] = ldexp(digit, top - depths[random_below(RT_COUNT_OF(depths))]);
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
    const int middle = top_binade(type) / 2, spread = (int)random_length(40);
    const bool mirrored = one_in(2);
    double *y = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        y[i] = mirrored && i > count / 2 ? y[count - 1 - i]
                                         : random_number(type, middle - spread, middle);
    return y;
}

problem random_problem(rs_operation operation, size_t count)
{
    problem p = {operation, random_type(), count, NULL, NULL};
    p.x = random_terms(p.type, count);
    sprinkle_specials(p.x, count);
    if (operation == RS_DOT) {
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
    const ptrdiff_t width = type == RS_FLOAT ? sizeof(float) : sizeof(double);
    const ptrdiff_t strides[] = {-width, 2 * width, -3 * width, width + 1, width + 4};
    const ptrdiff_t stride = one_in(3) ? strides[random_below(RT_COUNT_OF(strides))] : width;
    const size_t margin = one_in(3) ? 8 + random_below(64) : (size_t)width * random_below(17);
    const size_t span = (count ? count - 1 : 0) * (size_t)labs(stride);
    const size_t bytes = margin + span + (size_t)width + (one_in(2) ? margin : 0);
    char *first =
        (char *)memset(ARRAY(char, bytes), 0xFF, bytes) + margin + (stride < 0 ? span : 0);
    for (size_t i = 0; i < count; i++) {
        if (type == RS_FLOAT)
            memcpy(first + (ptrdiff_t)i * stride, &(float){(float)x[i]}, sizeof(float));
        else
            memcpy(first + (ptrdiff_t)i * stride, &x[i], sizeof(double));
    }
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
    return options->widen ? RS_DOUBLE : p.type;
}

rs_status operate(double *result, rs_operation operation, rs_array x, rs_array y,
                  const rs_options *options)
{
    static rs_status (*const unary[])(double *, rs_array, const rs_options *) = {
        [RS_SUM] = rs_sum, [RS_ABS_SUM] = rs_abs_sum, [RS_MEAN] = rs_mean, [RS_NORM] = rs_norm};
    return operation == RS_DOT ? rs_dot(result, x, y, options)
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
    static const char *const names[] = {"sum", "absolute sum", "mean", "norm", "dot product"};
    static char text[512];
    snprintf(text, sizeof text,
             "%s %s of %zu %s from %a to %a; rounding %d, folds %d, bound %d, bits %d, widen %d, "
             "%d threads, %s; %s",
             rs_method_name(options->method), names[p.operation], p.count,
             p.type == RS_FLOAT ? "floats" : "doubles", p.count ? p.x[0] : 0,
             p.count ? p.x[p.count - 1] : 0, options->rounding, options->folds, options->bound,
             options->grid_bits, options->widen, options->threads, rs_isa_name(options->isa),
             replay());
    return text;
}

void check_solution(problem p, const rs_options *options, double expected, const char *file,
                    int line)
{
    const double got = solve(p, options);
    if (rs_bits_of(got) != rs_bits_of(expected))
        cr_assert_fail("%s:%d: %a, not %a (%s)", file, line, got, expected, described(p, options));
}
