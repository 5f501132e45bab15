/* The generators of ill-conditioned sums and dot products. */
#include "problems.h"

static void assert_reaches(rs_operation operation, rs_type type, size_t count, double condition)
{
    void *left = ARRAY(double, count), *right = ARRAY(double, count);
    const rs_array x = type == RS_FLOAT ? rs_floats(left, count) : rs_doubles(left, count);
    const rs_array y = {right, count, x.stride, type};
    const uint64_t seed = random_bits();
    const rs_status status = operation == RS_DOT
                                 ? rs_generate_dot(left, right, type, count, condition, seed)
                                 : rs_generate_sum(left, type, count, condition, seed);
    rs_oracle *oracle;
    assert_done(rs_oracle_create(&oracle, operation, x, &y));
    const double ratio = rs_oracle_condition(oracle) / condition;
    rs_oracle_free(oracle);
    cr_assert(status == RS_OK && ratio >= 0.5 && ratio <= 2,
              "%zu terms of type %d, operation %d: %g times %g (%s)", count, type, operation, ratio,
              condition, replay());
}

Test(generate, comes_within_a_factor_of_2_with_three_terms_or_more)
{
    for_each_trial(1500) {
        const rs_type type = random_type();
        const size_t count = 3 + random_length(one_in(10) ? 3000 : 30);
        const double binades = (double)random_length(type == RS_FLOAT ? 250 : 1020);
        const double condition = exp2(binades + (one_in(4) ? 0 : random_uniform()));
        assert_reaches(one_in(2) ? RS_SUM : RS_DOT, type, count, condition);
    }
}

Test(generate, refuses_what_is_out_of_reach_and_writes_nothing)
{
    double x[9] = {0}, y[9] = {0};
    assert_reaches(RS_SUM, RS_DOUBLE, 1, 1);
    assert_reaches(RS_SUM, RS_DOUBLE, 2, 1e15);
    assert_status(rs_generate_sum(x, RS_DOUBLE, 0, 1, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_sum(x, RS_DOUBLE, 1, 3, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_sum(x, RS_DOUBLE, 2, 1e18, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_sum(x, RS_FLOAT, 9, 1e100, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_dot(x, y, RS_DOUBLE, 9, 0.5, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_dot(x, y, RS_DOUBLE, 9, NAN, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_dot(x, y, RS_DOUBLE, 9, INFINITY, 1), RS_ERROR_ARGUMENT);
    assert_status(rs_generate_dot(NULL, y, RS_DOUBLE, 9, 10, 1), RS_ERROR_ARGUMENT);
    for (size_t i = 0; i < RT_COUNT_OF(x); i++)
        assert_that(x[i] == 0 && y[i] == 0);
}

Test(generate, spreads_exponents_and_signs_evenly_along_the_array)
{
    enum { COUNT = 4000, BINADES = 100 };
    double *x = ARRAY(double, COUNT);
    assert_done(rs_generate_sum(x, RS_DOUBLE, COUNT, 0x1p100, random_bits()));
    /* By half of the array, by sign, and by quarter of the exponents' range. */
    size_t cells[2][2][4] = {{{0}}};
    for (size_t i = 0; i < COUNT; i++) {
        assert_that(x[i] != 0);
        const int quarter = (ilogb(x[i]) + BINADES / 2) / (BINADES / 4);
        if (quarter >= 0 && quarter < 4)
            cells[i < COUNT / 2][x[i] < 0][quarter]++;
    }
    for (size_t cell = 0; cell < 16; cell++)
        assert_that(cells[cell / 8][cell / 4 % 2][cell % 4] > COUNT / 16 / 2);
}

Test(generate, gives_the_same_bytes_everywhere)
{
    const double pinned_x[] = {-0x1.6efe19fc208b7p+17, -0x1.355e43b052dc3p+10,
                               -0x1.5d547da79c655p+0, 0x1.7169852efd579p+17};
    const float pinned_left[] = {-0x1.cdc2b6p+2F, -0x1.df6cacp+4F, 0x1.194796p+4F};
    const float pinned_right[] = {-0x1.835646p+0F, 0x1.a1bee6p+2F, 0x1.503634p+3F};
    double x[4];
    float left[3], right[3];
    assert_done(rs_generate_sum(x, RS_DOUBLE, 4, 1e10, 7));
    assert_done(rs_generate_dot(left, right, RS_FLOAT, 3, 1e4, 7));
    cr_assert_arr_eq(x, pinned_x, sizeof x);
    cr_assert_arr_eq(left, pinned_left, sizeof left);
    cr_assert_arr_eq(right, pinned_right, sizeof right);
}
