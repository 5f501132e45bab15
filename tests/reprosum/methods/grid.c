#include "big_sum.h"
#include "model.h"
#include "reprosum/math/grid_rule.h"

#include <stdlib.h>
#include <string.h>

static rs_status choose(rs_grid *grid, int bits, const double *x, size_t count)
{
    rs_bound bound = {0};
    assert_done(rs_bound_add(&bound, rs_doubles(x, count), NULL));
    return rs_grid_choose(grid, &bound, bits);
}

static rs_status count_steps(int64_t *steps, rs_grid grid, const double *x, size_t count)
{
    const rs_array terms = laid_out(x, count, RS_DOUBLE);
    return rs_grid_count(steps, grid, terms, executed_anyhow(*RS_OPTIONS(.threads = 0)));
}

static rs_grid grid_for(int bits, const double *x, size_t count)
{
    rs_grid grid = {0};
    assert_that(choose(&grid, bits, x, count) == RS_OK);
    assert_that(grid.bits == bits);
    return grid;
}

static int random_width(size_t count)
{
    int least = RS_MIN_GRID_BITS;
    while (count > (size_t)1 << (least - 1))
        least++;
    if (one_in(2))
        return one_in(3) ? least : RS_MAX_GRID_BITS;
    return least + (int)random_below((size_t)(RS_MAX_GRID_BITS - least) + 1);
}

/* max(P, N) <= (2^b - n) * 2^e */
static bool fits(int bits, int exponent, const double *x, size_t count)
{
    MPFR_DECL_INIT(positive, BIG_BITS);
    MPFR_DECL_INIT(negative, BIG_BITS);
    big_sum(positive, POSITIVE_TERMS, x, count);
    big_sum(negative, NEGATIVE_MAGNITUDES, x, count);
    const unsigned long capacity = (1UL << bits) - count;
    return mpfr_cmp_ui_2exp(positive, capacity, exponent) <= 0 &&
           mpfr_cmp_ui_2exp(negative, capacity, exponent) <= 0;
}

Test(grid, is_the_finest_that_fits)
{
    for_each_trial(4000) {
        const size_t count = random_length(300);
        const double *x = hostile_terms(count);
        const rs_grid grid = grid_for(random_width(count), x, count);
        assert_that(grid.exponent >= -1074 && fits(grid.bits, grid.exponent, x, count));
        assert_that(grid.exponent == -1074 || !fits(grid.bits, grid.exponent - 1, x, count));
    }
}

Test(grid, coarsens_as_soon_as_the_sum_passes_its_capacity)
{
    for_each_trial(2000) {
        const int bits = 3 + (int)random_below(60), exponent = (int)random_below(2000) - 1073;
        const double sign = one_in(2) ? 1 : -1;
        const uint64_t capacity = (UINT64_C(1) << bits) - 3;
        double x[3] = {ldexp(sign * (double)(capacity >> 32), exponent + 32),
                       ldexp(sign * (double)(uint32_t)capacity, exponent), 0};
        assert_that(grid_for(bits, x, 3).exponent == exponent);
        x[2] = ldexp(sign, exponent - (int)random_length((size_t)exponent + 1074));
        assert_that(grid_for(bits, x, 3).exponent == exponent + 1);
        x[2] = -x[2];
        assert_that(grid_for(bits, x, 3).exponent == exponent);
    }
}

Test(grid, worked_examples)
{
    assert_that(grid_for(62, NULL, 0).exponent == -1074);
    assert_that(grid_for(62, DOUBLES(0.0, -0.0)).exponent == -1074);
    assert_that(grid_for(62, DOUBLES(1)).exponent == -61);
    assert_that(grid_for(4, DOUBLES(6, 7, -13)).exponent == 0); /* 13 = 2^4 - 3 */
    assert_that(grid_for(4, DOUBLES(6, 7, -14)).exponent == 1);
    assert_that(grid_for(2, DOUBLES(DBL_MAX, DBL_MAX)).exponent == 1024);
}

Test(grid, refuses_a_width_out_of_range_or_too_small_for_the_terms)
{
    rs_grid grid;
    int64_t steps[1];
    assert_that(choose(&grid, RS_MIN_GRID_BITS - 1, DOUBLES(1)) == RS_ERROR_BITS);
    assert_that(choose(&grid, RS_MAX_GRID_BITS + 1, DOUBLES(1)) == RS_ERROR_BITS);
    assert_that(choose(&grid, 3, DOUBLES(1, -1, 0, 1)) == RS_OK);
    assert_that(choose(&grid, 3, DOUBLES(1, -1, 0, 1, 0)) == RS_ERROR_BITS);
    assert_that(count_steps(steps, (rs_grid){0, 1}, DOUBLES(1)) == RS_ERROR_BITS);
    assert_that(count_steps(steps, (rs_grid){0, 63}, DOUBLES(1)) == RS_ERROR_BITS);
}

Test(grid, refuses_terms_that_are_off_it)
{
    const rs_grid grid = {.exponent = -1, .bits = 4};
    int64_t steps[2];
    assert_that(count_steps(steps, grid, DOUBLES(8, -8)) == RS_OK);
    assert_that(count_steps(steps, grid, DOUBLES(0, -8.5)) == RS_ERROR_OFF_GRID);
    assert_that(count_steps(steps, grid, DOUBLES(DBL_MAX, 0)) == RS_ERROR_OFF_GRID);
    assert_that(count_steps(steps, grid, DOUBLES(0, INFINITY)) == RS_ERROR_NOT_FINITE);
    assert_that(count_steps(steps, grid, DOUBLES(NAN, 0)) == RS_ERROR_NOT_FINITE);
}

Test(grid, ties_round_to_even)
{
    const rs_grid grid = {.exponent = 1, .bits = 8};
    const int64_t expected[] = {0, 2, 2, 0, -2, -2, 1};
    int64_t steps[7];
    assert_that(count_steps(steps, grid, DOUBLES(1, 3, 5, -1, -3, -5, 1 + 0x1p-52)) == RS_OK);
    cr_assert_arr_eq(steps, expected, sizeof steps);
}

Test(grid, the_nearest_integer_is_right_at_ties_and_where_its_halves_meet)
{
    for (int power = -2; power <= 61; power++)
        for (int quarters = -12; quarters <= 12; quarters++)
            for (int odd = -3; odd <= 3; odd += 2) {
                const double x = ldexp(odd, power) + quarters / 4.0;
                const double beside[] = {x, nextafter(x, INFINITY), nextafter(x, -INFINITY)};
                for (size_t i = 0; i < 3; i++)
                    cr_assert_eq(rs_nearest_integer(beside[i]), llrint(beside[i]), "%a", beside[i]);
            }
}

Test(grid, terms_take_their_nearest_step_and_a_positive_hessian_at_least_one)
{
    for_each_trial(2000) {
        const size_t count = random_length(300);
        const double *x = hostile_terms(count);
        const rs_grid grid = grid_for(random_width(count), x, count);
        int64_t *steps = ARRAY(int64_t, count);
        assert_that(count_steps(steps, grid, x, count) == RS_OK);
        for (size_t i = 0; i < count; i++) {
            assert_that(steps[i] == model_steps(x[i], grid.exponent));
            assert_that(rs_nearest_positive_step(fabs(x[i]), rs_scale_of(grid)) ==
                        (steps[i] ? llabs(steps[i]) : x[i] != 0));
        }
    }
}

/* The extreme subsets are all the positive terms and all the negative ones. */
Test(grid, no_subset_overflows_and_the_sum_is_within_half_a_step_a_term)
{
    for_each_trial(2000) {
        const size_t count = random_length(1000);
        const double *x = hostile_terms(count);
        const rs_grid grid = grid_for(random_width(count), x, count);
        int64_t total = 0, magnitudes[2] = {0};
        for (size_t i = 0; i < count; i++) {
            total += rs_nearest_step(x[i], rs_scale_of(grid));
            magnitudes[x[i] < 0] += rs_nearest_positive_step(fabs(x[i]), rs_scale_of(grid));
            assert_that(magnitudes[x[i] < 0] <= INT64_C(1) << grid.bits);
        }
        assert_that(rs_oracle_grid_error(total, grid, x, count) <= (double)count / 2);
    }
}

Test(grid, each_bound_gives_its_grid_from_the_finite_terms)
{
    for_each_trial(1500) {
        const problem p = random_problem(RS_SUM, random_length(3 * BLOCK));
        const rs_options *options = executed_anyhow(random_options(RS_GRID, p.type, p.count));
        const rs_type type = working_type(p, options);
        rs_grid grid;
        assert_done(rs_grid_for(&grid, laid_out(p.x, p.count, p.type), options));
        assert_that(grid.bits == (options->grid_bits ? options->grid_bits : precision_of(type)));
        assert_that(grid.exponent == model_grid_exponent(p.x, p.count, type, options));
    }
}

Test(grid, rounded_values_add_to_the_same_bits_in_any_order_in_their_own_type)
{
    for_each_trial(1000) {
        const rs_type type = random_type();
        const size_t count = one_in(300) ? PARALLEL_TERMS : 1 + random_length(3 * BLOCK);
        const problem p = sum_problem(type, random_terms(type, count), count);
        const rs_options *options = executed_anyhow(*RS_OPTIONS(.method = RS_GRID));
        rs_array x = laid_out(p.x, count, type);
        rs_grid grid;
        assert_done(rs_grid_for(&grid, x, options));
        void *values = ARRAY(double, count);
        const rs_array rounded =
            type == RS_FLOAT ? rs_floats(values, count) : rs_doubles(values, count);
        if (x.stride == rounded.stride && one_in(2)) /* in place */
            x.data = memcpy(values, x.data, count * (size_t)x.stride);
        if (isinf(fitted(ldexp(1, grid.exponent + grid.bits), type))) {
            assert_status(rs_grid_round(values, grid, x, options), RS_ERROR_BITS);
            continue;
        }
        assert_done(rs_grid_round(values, grid, x, options));

        const problem after = sum_problem(type, p.x, count);
        for (size_t i = 0; i < count; i++) {
            after.x[i] = type == RS_FLOAT ? ((float *)values)[i] : ((double *)values)[i];
            const double steps = (double)model_steps(p.x[i], grid.exponent);
            assert_same_bits(after.x[i] + 0.0, ldexp(steps, grid.exponent));
        }
        const double expected = solve(p, options) + 0.0; /* zeros need not keep their signs */
        for (rs_method method = RS_PLAIN; method < RS_METHOD_COUNT; method++)
            assert_same_bits(solve(shuffled(after), RS_OPTIONS(.method = method)) + 0.0, expected);
    }
}

Test(grid, values_need_a_type_that_holds_every_sum)
{
    const float one = 1;
    double value = 0;
    assert_status(rs_grid_round(&value, (rs_grid){-9, 25}, rs_floats(&one, 1), NULL),
                  RS_ERROR_BITS);
    assert_status(rs_grid_round(&value, (rs_grid){-9, 54}, rs_doubles(DOUBLES(1)), NULL),
                  RS_ERROR_BITS);
    assert_same_bits(value, 0);
}

Test(grid, values_are_refused_if_together_they_pass_the_bound)
{
    double values[3] = {0};
    const rs_grid grid = {0, 4};
    assert_status(rs_grid_round(values, grid, rs_doubles(DOUBLES(9, -9, 8)), NULL),
                  RS_ERROR_OFF_GRID);
    assert_done(rs_grid_round(values, grid, rs_doubles(DOUBLES(8, -16, 8)), NULL));
}
