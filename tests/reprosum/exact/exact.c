#include "big_sum.h"

static void add(rs_exact *sum, rs_array x)
{
    assert_done(rs_exact_add(sum, x, executed_anyhow(*RS_OPTIONS(.threads = 0))));
}

/* Holds the oracle to the known answer too. */
static void assert_sums_to(double expected, const double *x, size_t count)
{
    const problem p = sum_problem(RS_DOUBLE, x, count);
    rs_exact sum = {0};
    add(&sum, rs_doubles(x, count));
    assert_same_bits(nearest_double(&sum), expected);
    assert_same_bits(solve(p, NULL), expected);
    assert_same_bits(true_value(p, RS_DOUBLE, RS_NEAREST), expected);
}

static void assert_sums_to_with_either_sign(double expected, const double *x, size_t count)
{
    double *negated = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        negated[i] = -x[i];
    assert_sums_to(expected, x, count);
    assert_sums_to(-expected, negated, count);
}

Test(exact, rounds_once_at_the_end)
{
    assert_sums_to_with_either_sign(-1, DOUBLES(-1));
    assert_sums_to_with_either_sign(-2 + 0x1p-52, DOUBLES(-2, 0x1p-52));
    assert_sums_to_with_either_sign(1, DOUBLES(1, 0x1p-53));
    assert_sums_to_with_either_sign(1 + 0x1p-52, DOUBLES(1, 0x1p-53, 0x1p-200));
    assert_sums_to_with_either_sign(1e308, DOUBLES(1e308, 1e308, -1e308));
}

Test(exact, reaches_both_ends_of_the_range)
{
    assert_sums_to_with_either_sign(INFINITY, DOUBLES(DBL_MAX, DBL_MAX));
    assert_sums_to_with_either_sign(INFINITY, DOUBLES(DBL_MAX, 0x1p970));
    assert_sums_to_with_either_sign(DBL_MAX, DOUBLES(DBL_MAX, 0x1p970, -0x1p-1074));
    assert_sums_to_with_either_sign(0x1p-1074, DOUBLES(DBL_MAX, 0x1p-1074, -DBL_MAX));
    assert_sums_to_with_either_sign(DBL_MIN, DOUBLES(0x1p-1023, 0x1p-1023));
    assert_sums_to_with_either_sign(0x0.fffffffffffffp-1022, DOUBLES(DBL_MIN, -0x1p-1074));
}

Test(exact, ties_go_to_even_unless_any_lower_bit_is_set)
{
    for_each_trial(20000) {
        const double x = fabs(random_in_binades(60, 2045)), next = nextafter(x, INFINITY);
        const double half = (next - x) / 2;
        const int places_below = 1 + (int)random_length((size_t)ilogb(half) + 1073);
        const double speck = ldexp(half, -places_below);
        assert_sums_to_with_either_sign(x + half, DOUBLES(x, half));
        assert_sums_to_with_either_sign(next, DOUBLES(x, half, speck));
        assert_sums_to_with_either_sign(x, DOUBLES(x, half, -speck));
    }
}

Test(exact, floats_are_not_rounded_to_double_first)
{
    const problem p = sum_problem(RS_FLOAT, DOUBLES(1, 0x1p-24, 0x1p-100));
    assert_same_bits(solve(p, NULL), 1 + 0x1p-23);
    assert_same_bits(solve(p, RS_OPTIONS(.widen = true)), 1 + 0x1p-24);
}

/* 1 + 2^-52 + 2^-106 is the square of the tie above 1. */
Test(exact, roots_and_means_tie_to_even_unless_any_lower_bit_is_set)
{
    const struct {
        rs_operation operation;
        double x[4], expected;
    } cases[] = {{RS_NORM, {1, 0x1p-26, 0x1p-53, 0}, 1},
                 {RS_NORM, {1, 0x1p-26, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
                 {RS_MEAN, {2, 2, 0x1p-51, 0}, 1},
                 {RS_MEAN, {2, 2, 0x1p-51, 0x1p-1074}, 1 + 0x1p-52},
                 {RS_MEAN, {2, 2, 0x3p-51, -0x1p-1074}, 1 + 0x1p-52}};
    for (size_t i = 0; i < RT_COUNT_OF(cases); i++) {
        problem p = sum_problem(RS_DOUBLE, cases[i].x, 4);
        p.operation = cases[i].operation;
        assert_same_bits(solve(p, NULL), cases[i].expected);
        assert_same_bits(true_value(p, RS_DOUBLE, RS_NEAREST), cases[i].expected);
    }
}

static void assert_loses_no_bit(const double *x, size_t count, rs_type type)
{
    for_each_isa(isa) {
        rs_exact sum = {0};
        assert_done(rs_exact_add(&sum, laid_out(x, count, type), RS_OPTIONS(.isa = isa)));
        assert_holds_exactly(&sum, ALL_TERMS, x, count);
        assert_that(sum.terms == (int64_t)count);
    }
}

Test(exact, loses_no_bit_at_any_length_or_stride)
{
    for_each_trial(1200) {
        const size_t count = one_in(5) ? random_below(12 * BLOCK) : random_length(6000);
        const rs_type type = random_type();
        assert_loses_no_bit(random_terms(type, count), count, type);
    }
}

/* Full significands fill an accumulator fastest, and lose a bit to any window that is too short. */
Test(exact, loses_no_bit_of_full_significands_at_any_spread)
{
    enum { COUNT = 2 * BLOCK + 50 };
    for (int spread = 0; spread <= 460; spread++) {
        for_each_trial(1) {
            const int tops[] = {1023, spread - 1022, (int)random_below(1200) - 500};
            const int top = tops[random_below(RT_COUNT_OF(tops))];
            const double ones = one_in(2) ? 2 - 0x1p-52 : -2 + 0x1p-52;
            const bool mostly_large = one_in(2);
            double *x = ARRAY(double, COUNT);
            for (size_t i = 0; i < COUNT; i++)
                x[i] = ldexp(ones, one_in(1000) == mostly_large ? top - spread : top);
            assert_loses_no_bit(x, COUNT, RS_DOUBLE);
        }
    }
}

Test(exact, loses_no_bit_of_a_product)
{
    for_each_trial(1500) {
        const problem p = random_problem(RS_DOT, random_length(5 * BLOCK));
        const rs_options *options = executed_anyhow(*RS_OPTIONS(.threads = 0));
        const rs_array x = laid_out(p.x, p.count, p.type), y = laid_out(p.y, p.count, p.type);
        rs_exact sum = {0};
        assert_done(rs_exact_add_products(&sum, x, y, options));
        assert_same_bits(nearest_double(&sum), true_value(p, RS_DOUBLE, RS_NEAREST));
        assert_holds_products(&sum, p);
    }
}

/* Near underflow, the low half of a product is no double; near overflow, the high half is none. */
Test(exact, loses_no_bit_of_full_products_at_the_ends_of_the_range)
{
    static const int edges[] = {-2044, -1074, -1022, -970, 0, 970, 1024, 2046};
    for_each_trial(1000) {
        const size_t count = 1 + random_length(2 * BLOCK + 50);
        const int edge = edges[random_below(RT_COUNT_OF(edges))], spread = (int)random_length(200);
        const int top = (int)fmin(fmax(1023 + edge / 2.0 + 20 * random_normal(), spread), 2046);
        const problem p = {RS_DOT, RS_DOUBLE, count, ARRAY(double, count), ARRAY(double, count)};
        const bool one_sign = one_in(2);
        for (size_t i = 0; i < count; i++) {
            p.x[i] = random_in_binades(top - spread, top);
            p.y[i] = random_in_binades(top, top);
            p.y[i] = one_sign ? copysign(p.y[i], p.x[i]) : p.y[i];
        }
        rs_exact sum = {0};
        const rs_options *options = executed_anyhow(*RS_OPTIONS(.threads = 0));
        assert_done(
            rs_exact_add_products(&sum, rs_doubles(p.x, count), rs_doubles(p.y, count), options));
        assert_holds_products(&sum, p);
    }
}

Test(exact, merges_as_an_all_reduce_of_words_would)
{
    for_each_trial(1000) {
        const problem p = random_problem(RS_SUM, random_length(3000));
        const size_t parts = 1 + random_below(9), *ends = random_boundaries(p.count, parts);
        const rs_rounding rounding = (rs_rounding)random_below(RS_TOWARD_ZERO + 1);
        rs_exact all = {0};
        for (size_t i = 0; i < parts; i++) {
            rs_exact part = {0};
            add(&part, laid_out(p.x + ends[i], ends[i + 1] - ends[i], p.type));
            add_words(&all, &part, sizeof all, 1);
        }
        assert_same_bits(rs_exact_value(&all, p.type, rounding), true_value(p, p.type, rounding));
    }
}

Test(exact, has_room_for_an_all_reduce_over_2_to_the_30_ranks_and_more_terms_after_it)
{
    for_each_trial(300) {
        const size_t count = random_length(3000);
        const double *x = hostile_terms(count);
        rs_exact one = {0}, all = {0};
        add(&one, rs_doubles(x, count));
        add_words(&all, &one, sizeof all, INT64_C(1) << 30);
        assert_same_bits(nearest_double(&all), ldexp(nearest_double(&one), 30));

        add(&all, rs_doubles(x, count));
        add_words(&all, &one, sizeof all, -(INT64_C(1) << 30));
        assert_holds_exactly(&all, ALL_TERMS, x, count);
    }
}
