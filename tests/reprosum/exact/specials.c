/* Each row of the table of special values, for the library and for the oracle. */
#include "problems.h"

#include <string.h>

/* Short, and among enough -0s to reach the vector kernels. Those change no reproducible sum, unless
 * it is a zero that is rounded downward. */
static void assert_gives(double expected, rs_options options, problem p)
{
    const bool pads = p.count && p.operation == RS_SUM && options.rounding != RS_DOWNWARD &&
                      options.method <= RS_BINNED;
    const problem padded = {RS_SUM, p.type, 3 * BLOCK, ARRAY(double, 3 * BLOCK), NULL};
    for (size_t i = 0; i < padded.count; i++)
        padded.x[i] = i < p.count ? p.x[i] : -0.0;
    for_each_isa(isa) {
        options.isa = isa;
        assert_solves(p, &options, expected);
        if (pads)
            assert_solves(shuffled(padded), &options, expected);
    }
    assert_that(verdict_on(p, expected, &options).bound_held);
}

static problem of(rs_operation operation, rs_type type, const double *x, size_t count)
{
    problem p = sum_problem(type, x, count);
    p.operation = operation;
    return p;
}

/* The factors come in pairs. */
static problem products(rs_type type, const double *factors, size_t count)
{
    const problem p = {RS_DOT, type, count / 2, ARRAY(double, count), ARRAY(double, count)};
    for (size_t i = 0; i < p.count; i++) {
        p.x[i] = factors[2 * i];
        p.y[i] = factors[2 * i + 1];
    }
    return p;
}

static void for_methods(rs_method first, rs_method last, void (*check)(rs_options, rs_type))
{
    for (rs_method method = first; method <= last; method++)
        for (rs_type type = RS_DOUBLE; type <= RS_FLOAT; type++)
            check(*RS_OPTIONS(.method = method), type);
}

static double greatest(rs_type type)
{
    return type == RS_FLOAT ? FLT_MAX : DBL_MAX;
}

static double least(rs_type type)
{
    return type == RS_FLOAT ? FLT_TRUE_MIN : DBL_TRUE_MIN;
}

static rs_options rounding(rs_rounding direction)
{
    return *RS_OPTIONS(.rounding = direction);
}

static void check_no_terms(rs_options options, rs_type type)
{
    for (rs_operation operation = RS_SUM; operation < RS_DOT; operation++)
        assert_gives(operation == RS_MEAN ? NAN : 0.0, options, of(operation, type, NULL, 0));
    assert_gives(0.0, options, products(type, NULL, 0));
    assert_gives(0.0, rounding(RS_DOWNWARD), of(RS_SUM, type, NULL, 0));
    double sum = 1;
    assert_done(rs_sum(&sum, rs_doubles(NULL, 0), &options));
    assert_same_bits(sum, 0.0);
}

Test(specials, no_terms)
{
    for_methods(RS_EXACT, RS_NEUMAIER, check_no_terms);
}

static void check_nan(rs_options options, rs_type type)
{
    for (rs_operation operation = RS_SUM; operation < RS_DOT; operation++) {
        assert_gives(NAN, options, of(operation, type, DOUBLES(1, -NAN)));
        assert_gives(NAN, options, of(operation, type, DOUBLES(INFINITY, nan("0x12300000000"))));
    }
    assert_gives(NAN, options, of(RS_SUM, type, DOUBLES(INFINITY, 1, -INFINITY)));
    assert_gives(NAN, options, products(type, DOUBLES(1, 1, 0, INFINITY)));
    assert_gives(NAN, options, products(type, DOUBLES(-1, INFINITY, -1, -INFINITY)));
}

Test(specials, nan_has_one_pattern_of_bits)
{
    for_methods(RS_EXACT, RS_NEUMAIER, check_nan);
}

static void check_infinities(rs_options options, rs_type type)
{
    assert_gives(INFINITY, options, of(RS_SUM, type, DOUBLES(INFINITY, -1, INFINITY)));
    assert_gives(-INFINITY, options, of(RS_MEAN, type, DOUBLES(1, -INFINITY)));
    assert_gives(INFINITY, options, of(RS_ABS_SUM, type, DOUBLES(INFINITY, -INFINITY)));
    assert_gives(INFINITY, options, of(RS_NORM, type, DOUBLES(1, -INFINITY)));
    assert_gives(-INFINITY, options, products(type, DOUBLES(-least(type), INFINITY, 1, 1)));
}

static void check_subtracted_infinities(rs_options options, rs_type type)
{
    assert_gives(NAN, options, of(RS_SUM, type, DOUBLES(1, INFINITY, 1)));
}

Test(specials, infinities_of_one_sign)
{
    for_methods(RS_EXACT, RS_PAIRWISE, check_infinities);
    for_methods(RS_KAHAN, RS_NEUMAIER, check_subtracted_infinities);
}

static void check_zeros(rs_options options, rs_type type)
{
    assert_gives(-0.0, options, of(RS_SUM, type, DOUBLES(-0.0, -0.0)));
    assert_gives(0.0, options, of(RS_SUM, type, DOUBLES(-0.0, 0.0)));
    assert_gives(0.0, options, of(RS_SUM, type, DOUBLES(-1, -0.0, 1)));
    assert_gives(-0.0, options, of(RS_MEAN, type, DOUBLES(-0.0)));
    assert_gives(0.0, options, of(RS_ABS_SUM, type, DOUBLES(-0.0)));
    assert_gives(0.0, options, of(RS_NORM, type, DOUBLES(-0.0)));
    assert_gives(-0.0, options, products(type, DOUBLES(-1, 0.0, -0.0, 0.0)));
    assert_gives(0.0, options, products(type, DOUBLES(-1, -0.0)));
}

Test(specials, zero_is_negative_only_if_every_term_is)
{
    for_methods(RS_EXACT, RS_PAIRWISE, check_zeros);
}

Test(specials, rounding_downward_zero_is_positive_only_if_every_term_is)
{
    const rs_options down = rounding(RS_DOWNWARD);
    for (size_t count = 2; count < 4 * BLOCK; count *= 3) {
        const problem p = sum_problem(random_type(), ARRAY(double, count), count);
        assert_gives(0.0, down, p);
        p.x[random_below(count)] = -0.0;
        assert_gives(-0.0, down, p);
        assert_gives(0.0, down, of(RS_ABS_SUM, p.type, p.x, count));
        assert_gives(0.0, down, of(RS_NORM, p.type, p.x, count));
        memset(p.x, 0, count * sizeof *p.x);
        p.x[0] = 1;
        p.x[count - 1] = -1;
        assert_gives(-0.0, down, p);
    }
}

static void check_subnormals(rs_options options, rs_type type)
{
    const double tiny = least(type);
    assert_gives(3 * tiny, options, of(RS_SUM, type, DOUBLES(6 * tiny, -3 * tiny)));
    assert_gives(5 * tiny, options, of(RS_NORM, type, DOUBLES(3 * tiny, -4 * tiny)));
    assert_gives(-0.0, options, of(RS_MEAN, type, DOUBLES(-tiny, 0, 0)));
}

Test(specials, subnormals_are_ordinary_and_what_rounds_to_zero_keeps_its_sign)
{
    for_methods(RS_EXACT, RS_NEUMAIER, check_subnormals);
    for (rs_type type = RS_DOUBLE; type <= RS_FLOAT; type++) {
        const problem speck = products(type, DOUBLES(least(type), -least(type)));
        assert_gives(-0.0, rounding(RS_NEAREST), speck);
        assert_gives(-0.0, rounding(RS_UPWARD), speck);
        assert_gives(-least(type), rounding(RS_DOWNWARD), speck);
    }
}

static void check_overflow_midway(rs_options options, rs_type type)
{
    const double half = ldexp(1, ilogb(greatest(type)));
    assert_gives(half, options, of(RS_SUM, type, DOUBLES(half, half, half, -half, -half)));
    assert_gives(half, options, of(RS_MEAN, type, DOUBLES(half, half, half)));
    assert_gives(1.25 * half, options, of(RS_NORM, type, DOUBLES(0.75 * half, half)));
}

static void check_control_overflows_midway(rs_options options, rs_type type)
{
    const double most = greatest(type);
    const problem p = of(RS_SUM, type, DOUBLES(most, most, -most));
    const double result = solve(p, &options);
    const rs_verdict verdict = verdict_on(p, result, &options);
    assert_that(verdict.bound_held && isinf(verdict.bound) == !isfinite(result));
    assert_that(!isfinite(result) || options.method == RS_VECTOR);
}

Test(specials, partial_sums_that_overflow_harm_only_the_controls)
{
    for_methods(RS_EXACT, RS_GRID_CLASSIC, check_overflow_midway);
    for_methods(RS_PLAIN, RS_NEUMAIER, check_control_overflows_midway);
    assert_gives(1, rounding(RS_NEAREST),
                 products(RS_DOUBLE, DOUBLES(DBL_MAX, DBL_MAX, 1, 1, DBL_MAX, -DBL_MAX)));
}

static void check_total_overflows(rs_options options, rs_type type)
{
    const double most = greatest(type);
    assert_gives(INFINITY, options, of(RS_SUM, type, DOUBLES(most, most)));
    assert_gives(-INFINITY, options, of(RS_SUM, type, DOUBLES(-most, -most)));
    assert_gives(INFINITY, options, of(RS_NORM, type, DOUBLES(most, most)));
    assert_gives(INFINITY, options, products(type, DOUBLES(most, most)));
}

Test(specials, a_total_that_overflows)
{
    for_methods(RS_EXACT, RS_PAIRWISE, check_total_overflows);
    for (rs_type type = RS_DOUBLE; type <= RS_FLOAT; type++) {
        const double most = greatest(type);
        const problem above = of(RS_SUM, type, DOUBLES(most, most));
        const problem below = of(RS_SUM, type, DOUBLES(-most, -least(type)));
        assert_gives(most, rounding(RS_DOWNWARD), above);
        assert_gives(most, rounding(RS_TOWARD_ZERO), above);
        assert_gives(INFINITY, rounding(RS_UPWARD), above);
        assert_gives(-INFINITY, rounding(RS_DOWNWARD), below);
        assert_gives(-most, rounding(RS_UPWARD), below);
    }
}

Test(specials, a_grid_can_round_the_greatest_number_up_to_infinity)
{
    assert_gives(INFINITY, *RS_OPTIONS(.method = RS_GRID),
                 of(RS_SUM, RS_DOUBLE, DOUBLES(DBL_MAX, 0)));
}
