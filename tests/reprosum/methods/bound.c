#include "big_sum.h"

static void assert_bounds(const rs_bound *bound, const double *x, size_t count)
{
    int64_t negatives = 0;
    for (size_t i = 0; i < count; i++)
        negatives += x[i] < 0;
    assert_holds_exactly(&bound->positive, POSITIVE_TERMS, x, count);
    assert_holds_exactly(&bound->negative, NEGATIVE_MAGNITUDES, x, count);
    assert_that(bound->negative.terms == negatives);
    assert_that(bound->positive.terms == (int64_t)count - negatives);
}

static void add(rs_bound *bound, rs_array x)
{
    assert_done(rs_bound_add(bound, x, executed_anyhow(*RS_OPTIONS(.threads = 0))));
}

static void assert_adds_exactly(const double *x, size_t count, rs_type type)
{
    rs_bound bound = {0};
    add(&bound, laid_out(x, count, type));
    assert_bounds(&bound, x, count);
}

Test(bound, is_exact_at_any_length_and_stride)
{
    for_each_trial(3000) {
        const size_t count = random_length(one_in(30) ? 70000 : 5000);
        const rs_type type = random_type();
        assert_adds_exactly(random_terms(type, count), count, type);
    }
}

Test(bound, is_exact_at_every_short_length)
{
    for (size_t count = 0; count <= 160; count++)
        for (rs_type type = RS_DOUBLE; type <= RS_FLOAT; type++)
            assert_adds_exactly(random_terms(type, count), count, type);
}

/* Full significands fill an accumulator fastest, and lose a bit to any window that is too short. */
Test(bound, is_exact_for_full_significands_at_every_spread)
{
    enum { COUNT = 2100 };
    double *x = ARRAY(double, COUNT);
    for (int spread = 0; spread <= 460; spread++) {
        for_each_trial(3) {
            const int tops[] = {1023, spread - 1022, (int)random_below(1200) - 500};
            const int top = tops[random_below(RT_COUNT_OF(tops))];
            const double ones = one_in(2) ? 2 - 0x1p-52 : -2 + 0x1p-52;
            const bool mostly_large = one_in(2);
            for (size_t i = 0; i < COUNT; i++)
                x[i] = ldexp(ones, one_in(200) == mostly_large ? top - spread : top);
            assert_adds_exactly(x, COUNT, RS_DOUBLE);
        }
    }
}

Test(bound, sees_one_odd_term_in_any_place)
{
    enum { COUNT = 75 };
    static const double odd[] = {DBL_MAX, -0x1.8p70, 0x1.fffffffffffffp-70, -0x1p-1074, 0.0, -0.0};
    double x[COUNT];
    for (size_t place = 0; place < COUNT; place++) {
        for (size_t k = 0; k < RT_COUNT_OF(odd); k++) {
            for (size_t i = 0; i < COUNT; i++)
                x[i] = i == place ? odd[k] : random_wide(2);
            assert_adds_exactly(x, COUNT, RS_DOUBLE);
        }
    }
}

Test(bound, stride_0_repeats_a_term)
{
    for_each_trial(100) {
        const size_t count = random_length(5000);
        const double term = random_in_binades(0, 2046);
        double *x = ARRAY(double, count);
        for (size_t i = 0; i < count; i++)
            x[i] = term;
        rs_bound bound = {0};
        add(&bound, (rs_array){&term, count, 0, RS_DOUBLE});
        assert_bounds(&bound, x, count);
    }
}

Test(bound, merges_in_any_way)
{
    for_each_trial(500) {
        const size_t count = random_length(5000), parts = 1 + random_below(9);
        const size_t *ends = random_boundaries(count, parts);
        const double *x = hostile_terms(count);
        rs_bound in_turn = {0}, merged = {0}, as_words = {0};
        for (size_t p = 0; p < parts; p++) {
            rs_bound part = {0};
            add(&part, rs_doubles(x + ends[p], ends[p + 1] - ends[p]));
            add(&in_turn, rs_doubles(x + ends[p], ends[p + 1] - ends[p]));
            rs_bound_merge(&merged, &part);
            add_words(&as_words, &part, sizeof part, 1);
        }
        assert_bounds(&in_turn, x, count);
        assert_bounds(&merged, x, count);
        assert_bounds(&as_words, x, count);
    }
}

Test(bound, has_room_for_an_all_reduce_over_2_to_the_30_ranks)
{
    for_each_trial(300) {
        const size_t count = random_length(5000);
        rs_bound one = {0}, all = {0};
        add(&one, rs_doubles(hostile_terms(count), count));
        add_words(&all, &one, sizeof all, INT64_C(1) << 30);
        assert_same_bits(nearest_double(&all.positive), ldexp(nearest_double(&one.positive), 30));
        assert_same_bits(nearest_double(&all.negative), ldexp(nearest_double(&one.negative), 30));
    }
}

Test(bound, one_term_that_is_not_finite_leaves_no_grid)
{
    static const double specials[] = {INFINITY, -INFINITY, NAN, -NAN};
    for_each_trial(1000) {
        const size_t count = 1 + random_length(3000), place = random_below(count);
        double *x = hostile_terms(count);
        x[place] = specials[random_below(RT_COUNT_OF(specials))];
        rs_bound bound = {0};
        rs_grid grid;
        add(&bound, rs_doubles(x, count));
        assert_that(rs_grid_choose(&grid, &bound, RS_MAX_GRID_BITS) == RS_ERROR_NOT_FINITE);
        assert_that(bound.positive.terms + bound.negative.terms == (int64_t)count);
    }
}
