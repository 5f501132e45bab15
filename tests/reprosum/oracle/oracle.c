/* The oracle itself, mostly on cases that can be checked by eye. */
#include "problems.h"

#include <mpfr.h>
#include <string.h>

static problem doubles(rs_operation operation, const double *x, size_t count)
{
    problem p = sum_problem(RS_DOUBLE, x, count);
    p.operation = operation;
    p.y = operation == RS_DOT ? p.x : NULL;
    return p;
}

static void assert_text(problem p, const char *expected)
{
    char text[100];
    rs_oracle *oracle = oracle_of(p);
    assert_that(rs_oracle_text(NULL, 0, oracle) == strlen(expected));
    assert_that(rs_oracle_text(text, sizeof text, oracle) == strlen(expected));
    cr_assert_str_eq(text, expected);
    assert_that(rs_oracle_text(text, 2, oracle) == strlen(expected) && strlen(text) == 1);
    rs_oracle_free(oracle);
}

Test(oracle, writes_the_truth_in_decimal)
{
    assert_text(doubles(RS_SUM, DOUBLES(0.1, 0.2)),
                "0.3000000000000000166533453693773481063544750213623046875");
    assert_text(doubles(RS_DOT, DOUBLES(0x1p40, 0.5)), "1208925819614629174706176.25");
    assert_text(doubles(RS_MEAN, DOUBLES(1, 1, 0)), "0.6666666666666666666666666666666666666667");
    assert_text(doubles(RS_NORM, DOUBLES(1, -1)), "1.41421356237309504880168872420969807857");
    assert_text(doubles(RS_SUM, DOUBLES(-0.0)), "-0");
    assert_text(doubles(RS_SUM, DOUBLES(1, -INFINITY)), "-inf");
    assert_text(doubles(RS_MEAN, NULL, 0), "nan");

    rs_oracle *longest = oracle_of(doubles(RS_DOT, DOUBLES(DBL_MAX, DBL_TRUE_MIN)));
    assert_that(rs_oracle_text(NULL, 0, longest) == 617 + 1 + 2148);
    rs_oracle_free(longest);
}

static double condition_of(problem p)
{
    rs_oracle *oracle = oracle_of(p);
    const double condition = rs_oracle_condition(oracle);
    rs_oracle_free(oracle);
    return condition;
}

Test(oracle, gives_the_condition_number)
{
    assert_same_bits(condition_of(doubles(RS_SUM, DOUBLES(3, -5))), 4);
    assert_same_bits(condition_of(doubles(RS_MEAN, DOUBLES(3, -3))), INFINITY);
    assert_same_bits(condition_of(doubles(RS_NORM, DOUBLES(3, -5))), 1);
    assert_same_bits(condition_of(doubles(RS_SUM, DOUBLES(0))), 1);
    assert_same_bits(condition_of(doubles(RS_SUM, DOUBLES(INFINITY))), NAN);
}

Test(oracle, measures_a_claim_in_ulps_of_the_truth)
{
    const rs_verdict wide = verdict_on(doubles(RS_SUM, DOUBLES(1, 0x1p-54)), 1 + 0x1p-51, NULL);
    assert_that(wide.error == 0x7p-54 && wide.ulps == 1.75 && !wide.correctly_rounded);
    assert_that(wide.bound == 0x1p-53 && wide.bound_ulps == 0.5 && !wide.bound_held);

    const problem floats = sum_problem(RS_FLOAT, DOUBLES(1, 0x1p-25));
    const rs_verdict up = verdict_on(floats, 1 + 0x1p-23, RS_OPTIONS(.rounding = RS_UPWARD));
    assert_that(up.ulps == 0.75 && up.bound_ulps == 1 && up.correctly_rounded && up.bound_held);
    assert_that(verdict_on(floats, 1, RS_OPTIONS(.widen = true)).ulps == 0x1p27);
}

Test(oracle, holds_exact_to_the_last_bit)
{
    for_each_trial(2000) {
        const rs_operation operation = (rs_operation)random_below(RS_DOT + 1);
        const problem p = random_problem(operation, random_length(20));
        const rs_options options = random_options(RS_EXACT, p.type, p.count);
        const rs_type type = working_type(p, &options);
        const double truth = true_value(p, type, options.rounding);
        const double towards = copysign(INFINITY, isinf(truth) ? -truth : random_normal());
        const double neighbour =
            type == RS_FLOAT ? nextafterf((float)truth, (float)towards) : nextafter(truth, towards);
        assert_that(verdict_on(p, truth, &options).bound_held);
        assert_that(!verdict_on(p, isnan(truth) ? 0 : neighbour, &options).bound_held);
        assert_that(verdict_on(p, -truth, &options).bound_held == (bool)isnan(truth));
    }
}

/* Claims may have more bits than floats do, so they can lie just either side of a bound. */
static void assert_bound(problem p, const rs_options *options, double bound)
{
    const double truth = true_value(p, RS_DOUBLE, RS_NEAREST);
    for (int side = -1; side <= 1; side += 2) {
        const rs_verdict inside = verdict_on(p, truth + side * bound * (1 - 0x1p-20), options);
        const rs_verdict outside = verdict_on(p, truth + side * bound * (1 + 0x1p-20), options);
        cr_assert(inside.bound_held && !outside.bound_held, "the bound is %a, not %a (%s)",
                  inside.bound, bound, described(p, options));
    }
    assert_that(!verdict_on(p, NAN, options).bound_held);
    assert_that(!verdict_on(p, INFINITY, options).bound_held);
}

static double gamma_of(double k)
{
    return k * 0x1p-24 / (1 - k * 0x1p-24);
}

Test(oracle, draws_each_bound_where_the_manual_does)
{
    enum { N = 1000 };
    problem p = sum_problem(RS_FLOAT, ARRAY(double, N), N);
    memcpy(p.x, (double[]){40, -20, -10, -4, 3}, 5 * sizeof *p.x);
    const double u = 0x1p-24, sum = 9, magnitudes = 77, largest = 40;
    const double binned = N * largest * 0x1p-40, plain = gamma_of(N - 1) * magnitudes;
    const double parts = u * magnitudes + gamma_of(N - 1) * plain;

    assert_bound(p, RS_OPTIONS(.method = RS_BINNED, .folds = 2), binned + u * (sum + binned));
    assert_bound(p, RS_OPTIONS(.method = RS_GRID), N * 0x1p-18 / 2); /* 43 < 2^6 */
    assert_bound(p, RS_OPTIONS(.method = RS_GRID, .bound = RS_BOUND_ABSOLUTE), N * 0x1p-17 / 2);
    assert_bound(p, RS_OPTIONS(.method = RS_GRID, .bound = RS_BOUND_LARGEST), N * 0x1p-8 / 2);
    assert_bound(p, RS_OPTIONS(.method = RS_GRID, .grid_bits = 40),
                 N * 0x1p-35 * (1 + u) + u * sum);
    assert_bound(p, RS_OPTIONS(.method = RS_GRID_CLASSIC), N * 0x1p-18);
    assert_bound(p, RS_OPTIONS(.method = RS_PLAIN), plain);
    assert_bound(p, RS_OPTIONS(.method = RS_VECTOR), plain);
    assert_bound(p, RS_OPTIONS(.method = RS_PAIRWISE), gamma_of(10) * magnitudes);
    assert_bound(p, RS_OPTIONS(.method = RS_KAHAN), (3 * u + 10 * N * u * u) * magnitudes);
    assert_bound(p, RS_OPTIONS(.method = RS_NEUMAIER), u * sum + gamma_of(N - 1) * plain);
    assert_bound(p, RS_OPTIONS(.method = RS_NEUMAIER, .threads = 4),
                 parts + gamma_of(3) * (magnitudes + parts));

    p.operation = RS_MEAN;
    assert_bound(p, RS_OPTIONS(.method = RS_PLAIN), (plain + u * (sum + plain)) / N);
    const double squares = 2125, relative = u + gamma_of(N - 1) * (1 + u);
    p.operation = RS_NORM;
    assert_bound(p, RS_OPTIONS(.method = RS_PLAIN),
                 sqrt(squares) * (u + (1 + u) * relative * (1 + relative) / 2));
    p.operation = RS_DOT;
    p.y = p.x;
    assert_bound(p, RS_OPTIONS(.method = RS_PLAIN), relative * squares);
}

static double bound_for_ones(rs_method method, size_t count)
{
    const float one = 1;
    rs_oracle *oracle;
    rs_verdict verdict;
    assert_done(rs_oracle_create(&oracle, RS_SUM, (rs_array){&one, count, 0, RS_FLOAT}, NULL));
    assert_done(rs_oracle_judge(&verdict, oracle, 0, RS_OPTIONS(.method = method)));
    rs_oracle_free(oracle);
    assert_that(verdict.bound_held == !isfinite(verdict.bound));
    return verdict.bound;
}

Test(oracle, has_no_bound_for_too_many_terms)
{
    assert_that(isfinite(bound_for_ones(RS_KAHAN, 1 << 20)));
    assert_that(isinf(bound_for_ones(RS_KAHAN, (1 << 20) + 1)));
    assert_that(isinf(bound_for_ones(RS_PLAIN, (1 << 24) + 1)));
}

Test(oracle, excuses_overflow_only_where_it_can_happen)
{
    const rs_options *plain = RS_OPTIONS(.method = RS_PLAIN),
                     *binned = RS_OPTIONS(.method = RS_BINNED);
    const problem midway = doubles(RS_SUM, DOUBLES(1e308, 1e308, -1e308));
    assert_that(verdict_on(midway, NAN, plain).bound_held);
    assert_that(!verdict_on(midway, 0, plain).bound_held);
    assert_that(!verdict_on(midway, INFINITY, binned).bound_held);
    assert_that(!verdict_on(doubles(RS_SUM, DOUBLES(1e308, -1e308)), NAN, plain).bound_held);
    assert_that(!verdict_on(doubles(RS_NORM, DOUBLES(1e308, 1e308)), INFINITY, plain).bound_held);

    const problem total = doubles(RS_SUM, DOUBLES(1e308, 1e308));
    assert_that(verdict_on(total, INFINITY, binned).bound_held);
    assert_that(!verdict_on(total, -INFINITY, binned).bound_held);
    assert_that(!verdict_on(total, DBL_MAX, binned).bound_held);

    const problem infinite = doubles(RS_SUM, DOUBLES(1, INFINITY));
    assert_that(verdict_on(infinite, NAN, RS_OPTIONS(.method = RS_KAHAN)).bound_held);
    assert_that(!verdict_on(infinite, NAN, binned).bound_held);
    assert_that(!verdict_on(infinite, -INFINITY, plain).bound_held);
}

Test(oracle, ignores_and_restores_a_hosts_settings_of_mpfr)
{
    mpfr_set_emax(100);
    mpfr_clear_flags();
    assert_same_bits(true_value(doubles(RS_MEAN, DOUBLES(0x1p900, 0, 0)), RS_DOUBLE, RS_NEAREST),
                     0x1p900 / 3);
    assert_that(mpfr_get_emax() == 100 && !mpfr_flags_save());
}

Test(oracle, refuses_bad_arguments)
{
    const rs_array x = rs_doubles(DOUBLES(1, 2)), shorter = rs_doubles(DOUBLES(1));
    rs_oracle *oracle = NULL;
    assert_status(rs_oracle_create(&oracle, RS_OPERATION_COUNT, x, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_oracle_create(&oracle, RS_SUM, rs_doubles(NULL, 1), NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_oracle_create(&oracle, RS_DOT, x, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_oracle_create(&oracle, RS_DOT, x, &shorter), RS_ERROR_LENGTH);
    assert_that(!oracle);
}

Test(oracle, measures_grid_error_in_steps_rounded_up)
{
    const rs_grid quarters = {.exponent = -2, .bits = 62};
    assert_same_bits(rs_oracle_grid_error(5, quarters, DOUBLES(1, 0.25)), 0);
    assert_same_bits(rs_oracle_grid_error(7, quarters, DOUBLES(1, 0.125)), 2.5);
    assert_same_bits(rs_oracle_grid_error(3, quarters, DOUBLES(1, 0x1p-300)), 1 + 0x1p-52);
    assert_same_bits(rs_oracle_grid_error((INT64_C(1) << 62) - 1, quarters, DOUBLES(0x1p60)), 1);
    assert_same_bits(rs_oracle_grid_error(-3, quarters, NULL, 0), 3);
}

Test(oracle, measures_functions_in_ulps_of_the_true_value)
{
    assert_same_bits(rs_oracle_exp_ulps(1, 0), 0);
    assert_same_bits(rs_oracle_exp_ulps(1 + 0x1p-51, 0), 2);
    assert_same_bits(rs_oracle_exp_ulps(1 - 0x1p-53, 0), 0.5);
    assert_same_bits(rs_oracle_log_ulps(0x1p-1074, 1), 1);
    assert_that(rs_oracle_exp_ulps(M_E, 1) < 0.5 && rs_oracle_log_ulps(M_LN2, 2) < 0.5);
    assert_that(rs_oracle_log_ulps(nextafter(M_LN2, 0), 2) > 1);
    assert_that(rs_oracle_exp_ulps(0x1p-1073, -800) > 1);
}
