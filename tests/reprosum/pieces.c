/* Scans, segments and groups give the sums of their pieces. */
#include "big_sum.h"
#include "model.h"

#include "reprosum/math/ieee.h"

typedef struct divided {
    problem whole;
    const rs_options *options;
    int grid_exponent;
    rs_array x;
    double *sums;
} divided;

static const double untouched = 0x1.BADp77;

static divided random_case(size_t count, size_t results, rs_method method)
{
    divided d = {.whole = random_problem(RS_SUM, count), .sums = ARRAY(double, results + 1)};
    d.options = executed_anyhow(random_options(method, d.whole.type, count));
    if (method == RS_GRID || method == RS_GRID_CLASSIC)
        d.grid_exponent =
            model_grid_exponent(d.whole.x, count, working_type(d.whole, d.options), d.options);
    d.x = laid_out(d.whole.x, count, d.whole.type);
    for (size_t i = 0; i <= results; i++)
        d.sums[i] = untouched;
    return d;
}

static rs_method random_method(bool must_scan)
{
    static const rs_method controls[] = {RS_PLAIN, RS_KAHAN, RS_NEUMAIER, RS_PAIRWISE};
    return one_in(4) ? controls[random_below(4 - must_scan)] : random_reproducible_method();
}

static size_t random_count(void)
{
    return one_in(150) ? PARALLEL_TERMS : random_length(one_in(3) ? 5 * BLOCK : 200);
}

static void assert_is_sum_of(const divided *d, size_t result, const double *x, size_t count)
{
    const problem piece = sum_problem(d->whole.type, x, count);
    const double expected = model_piece(piece, d->grid_exponent, d->options);
    if (rs_bits_of(d->sums[result]) != rs_bits_of(expected))
        cr_assert_fail("result %zu, of %zu terms, is %a, not %a (%s)", result, count,
                       d->sums[result], expected, described(d->whole, d->options));
}

/* Each check takes a pass, so a long scan gets them at its end and in a few random places. */
static void assert_is_scan_of(const divided *d, size_t first, size_t end)
{
    const size_t longest_step = end - first < 40 ? 1 : (end - first) / 2;
    for (size_t left = end - first; left > 0; left -= rt_min(left, 1 + random_below(longest_step)))
        assert_is_sum_of(d, first + left - 1, d->whole.x + first, left);
}

Test(pieces, a_scan_gives_the_sum_of_each_prefix)
{
    for_each_trial(600) {
        const size_t count = random_count();
        const divided d = random_case(count, count, random_method(true));
        assert_done(rs_scan(d.sums, d.x, d.options));
        assert_is_scan_of(&d, 0, count);
        assert_same_bits(d.sums[count], untouched);
    }
}

Test(pieces, an_exact_scan_is_correctly_rounded_in_every_place)
{
    static const mpfr_rnd_t directions[] = {MPFR_RNDN, MPFR_RNDD, MPFR_RNDU, MPFR_RNDZ};
    MPFR_DECL_INIT(sum, BIG_BITS);
    for_each_trial(1000) {
        const size_t count = random_count();
        const divided d = random_case(count, count, RS_EXACT);
        const mpfr_rnd_t direction = directions[d.options->rounding];
        const bool in_floats = working_type(d.whole, d.options) == RS_FLOAT;
        assert_done(rs_scan(d.sums, d.x, d.options));
        MPFR_DECL_INIT(term, DBL_MANT_DIG);
        mpfr_set_zero(sum, direction == MPFR_RNDD ? 1 : -1); /* the identity of addition */
        for (size_t i = 0; i < count; i++) {
            mpfr_set_d(term, d.whole.x[i], direction);
            mpfr_add(sum, sum, term, direction);
            const double rounded =
                in_floats ? mpfr_get_flt(sum, direction) : mpfr_get_d(sum, direction);
            assert_same_bits(d.sums[i], isnan(rounded) ? NAN : rounded);
        }
    }
}

Test(pieces, segments_are_summed_apart)
{
    for_each_trial(600) {
        const size_t count = random_count(), segments = 1 + random_length(100);
        const size_t *offsets = random_boundaries(count, segments);
        const divided d = random_case(count, segments, random_method(false));
        assert_done(rs_segmented_sum(d.sums, d.x, offsets, segments, d.options));
        for (size_t s = 0; s < segments; s++)
            assert_is_sum_of(&d, s, d.whole.x + offsets[s], offsets[s + 1] - offsets[s]);
        assert_same_bits(d.sums[segments], untouched);
    }
}

Test(pieces, segments_are_scanned_apart)
{
    for_each_trial(400) {
        const size_t count = random_count(), segments = 1 + random_length(30);
        const size_t *offsets = random_boundaries(count, segments);
        const divided d = random_case(count, count, random_method(true));
        assert_done(rs_segmented_scan(d.sums, d.x, offsets, segments, d.options));
        for (size_t s = 0; s < segments; s++)
            assert_is_scan_of(&d, offsets[s], offsets[s + 1]);
        assert_same_bits(d.sums[count], untouched);
    }
}

Test(pieces, groups_are_summed_apart)
{
    for_each_trial(600) {
        const size_t count = random_count(), groups = 1 + random_length(100);
        const divided d = random_case(count, groups, random_method(false));
        const bool skewed = one_in(2);
        size_t *group_of = ARRAY(size_t, count);
        for (size_t i = 0; i < count;
             i++) /* terms that cancel are mirrored, so keep them together */
            group_of[i] = i > count / 2 && skewed ? group_of[count - 1 - i]
                          : skewed                ? random_length(groups - 1)
                                                  : random_below(groups);
        assert_done(rs_grouped_sum(d.sums, d.x, group_of, groups, d.options));
        double *members = ARRAY(double, count);
        for (size_t g = 0; g < groups; g++) {
            size_t size = 0;
            for (size_t i = 0; i < count; i++)
                if (group_of[i] == g)
                    members[size++] = d.whole.x[i];
            assert_is_sum_of(&d, g, members, size);
        }
        assert_same_bits(d.sums[groups], untouched);
    }
}

Test(pieces, the_vector_control_keeps_its_bound_on_each_piece)
{
    for_each_trial(200) {
        const size_t count = random_length(3000), segments = 1 + random_length(9);
        const size_t *offsets = random_boundaries(count, segments);
        const divided d = random_case(count, segments, RS_VECTOR);
        size_t *group_of = ARRAY(size_t, count);
        for (size_t s = 0; s < segments; s++)
            for (size_t i = offsets[s]; i < offsets[s + 1]; i++)
                group_of[i] = s;
        double *by_group = ARRAY(double, segments);
        assert_done(rs_segmented_sum(d.sums, d.x, offsets, segments, d.options));
        assert_done(rs_grouped_sum(by_group, d.x, group_of, segments, d.options));
        for (size_t s = 0; s < segments; s++) {
            const size_t length = offsets[s + 1] - offsets[s];
            const problem piece = sum_problem(d.whole.type, d.whole.x + offsets[s], length);
            assert_that(verdict_on(piece, d.sums[s], d.options).bound_held);
            assert_that(verdict_on(piece, by_group[s], d.options).bound_held);
        }
    }
}

Test(pieces, a_special_value_affects_only_the_sums_that_include_it)
{
    const rs_array x = rs_doubles(DOUBLES(-0.0, 2, INFINITY, 4, -INFINITY, 8));
    for (rs_method method = RS_EXACT; method <= RS_GRID_CLASSIC; method++) {
        const rs_options *options = RS_OPTIONS(.method = method);
        double sums[6];
        assert_done(rs_scan(sums, x, options));
        cr_assert_arr_eq(sums, ((double[]){-0.0, 2, INFINITY, INFINITY, NAN, NAN}), sizeof sums);
        assert_done(rs_segmented_scan(sums, x, (size_t[]){0, 3, 5, 6}, 3, options));
        cr_assert_arr_eq(sums, ((double[]){-0.0, 2, INFINITY, 4, -INFINITY, 8}), sizeof sums);
        assert_done(rs_grouped_sum(sums, x, (size_t[]){5, 0, 1, 3, 1, 0}, 6, options));
        cr_assert_arr_eq(sums, ((double[]){10, NAN, 0, 4, 0, -0.0}), sizeof sums);
    }
}
