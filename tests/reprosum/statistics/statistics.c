/* Statistics of whole arrays, segments, groups and windows, against MPFR. */
#include "problems.h"
#include "reprosum/math/ieee.h"
#include "support/float_modes.h"

#include <string.h>

static rs_operation any_operation(void)
{
    return one_in(2) ? (rs_operation[]){RS_SUM, RS_MEAN, RS_VAR, RS_STD}[random_below(4)]
                     : (rs_operation)random_below(RS_OPERATION_COUNT);
}

/* Often terms that fit fixed point but for a few, and lie far from 0 or repeat. */
static problem any_problem(size_t count)
{
    const problem p = problem_in(any_type(), any_operation(), count);
    const double centre = one_in(2) ? 0 : ldexp(random_normal(), (int)random_below(14));
    const double spread = ldexp(1, -(int)random_length(50));
    const size_t strays = one_in(2) ? SIZE_MAX : 1 + random_length(count);
    const bool is_tame = !one_in(3), is_coarse = one_in(4);
    for (size_t i = 0; is_tame && i < count; i++) {
        const double draw = is_coarse ? round(random_normal()) : random_normal();
        p.x[i] = one_in(strays) ? (one_in(3) ? NAN : p.x[i])
                                : fitted(centre ? centre + spread * draw : spread * draw, p.type);
        if (p.y && !one_in(strays))
            p.y[i] = fitted(one_in(9) ? 1 : 3 * p.x[i], p.type);
    }
    return p;
}

static problem rows_of(problem p, size_t first, size_t count)
{
    return (problem){p.operation, p.type, count, p.x + first, p.y ? p.y + first : NULL};
}

#define assert_true_result(got, p, options)                                                        \
    cr_assert(rs_bits_of(got) == rs_bits_of(true_result(p, options)), "%a, not %a (%s)", got,      \
              true_result(p, options), described(p, options))

typedef struct operands {
    rs_array x, y;
} operands;

static operands operands_of(problem p)
{
    return (operands){laid_out(p.x, p.count, p.type), laid_out(p.y ? p.y : p.x, p.count, p.type)};
}

Test(statistics, are_correctly_rounded_in_any_float_mode)
{
    for_each_trial(6000) {
        const problem p = any_problem(random_length(one_in(30) ? 3 * BLOCK : 200));
        const rs_options *options = executed_anyhow(random_exact_options());
        const operands o = operands_of(p);
        const int mode = (int)random_below(FLOAT_MODES);
        double result = 0;
        set_float_mode(mode);
        const rs_status status = operate(&result, p.operation, o.x, o.y, options);
        leave_float_mode(mode);
        assert_done(status);
        assert_true_result(result, p, options);
    }
}

Test(statistics, have_known_values)
{
    const struct {
        rs_operation operation;
        double ddof, x[3], y[3], expected;
    } cases[] = {{RS_VAR, 0, {1e9 + 1, 1e9 + 2, 1e9 + 3}, {0}, 2.0 / 3},
                 {RS_VAR, 1, {0.1, 0.1, 0.1}, {0}, 0},
                 {RS_VAR, 3, {1, 2, 3}, {0}, INFINITY},
                 {RS_VAR, 4, {1, 1, 1}, {0}, NAN},
                 {RS_VAR, 1, {-DBL_MAX, 0, DBL_MAX}, {0}, INFINITY},
                 {RS_STD, 1, {-DBL_MAX, 0, DBL_MAX}, {0}, DBL_MAX},
                 {RS_STD, 1, {-0x1p-1074, 0, 0x1p-1074}, {0}, 0x1p-1074},
                 {RS_COV, 1, {1, 2, 3}, {6, 4, 2}, -2},
                 {RS_CORR, 0, {1e-300, 2e-300, 4e-300}, {-1e300, -2e300, -4e300}, -1},
                 {RS_CORR, 0, {1, 2, 3}, {5, 5, 5}, NAN},
                 {RS_WEIGHTED_MEAN, 0, {DBL_MAX, DBL_MAX, 7}, {DBL_MAX, 3, 0}, DBL_MAX},
                 {RS_WEIGHTED_MEAN, 0, {1, 2, 3}, {1, -1, 0}, -INFINITY}};
    for (size_t i = 0; i < RT_COUNT_OF(cases); i++) {
        const problem p = {cases[i].operation, RS_DOUBLE, 3, (double *)cases[i].x,
                           (double *)cases[i].y};
        const rs_options *options = RS_OPTIONS(.ddof = cases[i].ddof);
        assert_solves(p, options, cases[i].expected);
        assert_same_bits(true_result(p, options), cases[i].expected);
    }
}

static void assert_groups_are_right(problem p, size_t groups, const rs_options *options)
{
    const size_t *offsets = random_boundaries(p.count, groups);
    const uint32_t *order = random_order(p.count);
    size_t *group_of = ARRAY(size_t, p.count);
    const problem mixed = {p.operation, p.type, p.count, ARRAY(double, p.count),
                           ARRAY(double, p.count)};
    for (size_t g = 0; g < groups; g++) {
        for (size_t i = offsets[g]; i < offsets[g + 1]; i++) {
            group_of[order[i]] = g;
            mixed.x[order[i]] = p.x[i];
            mixed.y[order[i]] = p.y ? p.y[i] : 0;
        }
    }
    const operands sorted = operands_of(p), o = operands_of(mixed);
    double *grouped = ARRAY(double, groups), *segmented = ARRAY(double, groups);
    assert_done(rs_grouped(grouped, p.operation, o.x, &o.y, group_of, groups, options));
    assert_done(
        rs_segmented(segmented, p.operation, sorted.x, &sorted.y, offsets, groups, options));
    for (size_t g = 0; g < groups; g++) {
        assert_same_bits(grouped[g], segmented[g]);
        if (g % (groups / 50 + 1) == 0)
            assert_true_result(grouped[g], rows_of(p, offsets[g], offsets[g + 1] - offsets[g]),
                               options);
    }
}

Test(statistics, of_groups_and_segments_are_those_of_their_rows)
{
    for_each_trial(1200)
        assert_groups_are_right(any_problem(random_length(400)), 1 + random_length(30),
                                executed_anyhow(random_exact_options()));
}

Test(statistics, of_many_groups_are_the_same_on_threads)
{
    for_each_trial(8) {
        problem p = any_problem(PARALLEL_TERMS);
        p.operation = one_in(2) ? RS_VAR : RS_MEAN;
        assert_groups_are_right(p, one_in(2) ? 20000 : 400, RS_OPTIONS(.threads = 3));
    }
}

static void assert_windows_are_right(problem p, size_t window, const rs_options *options)
{
    const operands o = operands_of(p);
    double *results = ARRAY(double, p.count);
    assert_done(rs_rolling(results, p.operation, o.x, &o.y, window, options));
    for (size_t end = 1; end <= p.count; end += 1 + random_below(p.count / 40 + 1)) {
        if (end < window)
            assert_same_bits(results[end - 1], NAN);
        else
            assert_true_result(results[end - 1], rows_of(p, end - window, window), options);
    }
}

Test(statistics, of_windows_are_those_of_their_rows)
{
    for_each_trial(800)
        assert_windows_are_right(any_problem(random_length(200)), 1 + random_length(40),
                                 executed_anyhow(random_exact_options()));
    for_each_trial(10)
        assert_windows_are_right(any_problem(40000), 1 + random_length(3000),
                                 RS_OPTIONS(.threads = 3));
}

/* Each term is cut after its first few bits. */
static rs_array in_two_parts(const double *x, size_t count)
{
    double *parts = ARRAY(double, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const bool is_cut = isnormal(x[i]);
        parts[2 * i] = is_cut ? rs_from_bits(rs_bits_of(x[i]) >> 40 << 40) : x[i];
        parts[2 * i + 1] = is_cut ? x[i] - parts[2 * i] : 0;
    }
    return laid_out(parts, 2 * count, RS_DOUBLE);
}

Test(statistics, of_terms_in_parts_are_those_of_the_whole_terms)
{
    for_each_trial(1000) {
        const problem p = problem_in(RS_DOUBLE, any_operation(), 1 + random_length(60));
        const rs_options whole = random_exact_options();
        rs_options options = *executed_anyhow(whole);
        options.parts = 2;
        const rs_array x = in_two_parts(p.x, p.count), y = in_two_parts(p.y ? p.y : p.x, p.count);
        double results[2], *windows = ARRAY(double, p.count);
        assert_done(rs_reduce(results, p.operation, x, &y, &options));
        assert_done(
            rs_grouped(results + 1, p.operation, x, &y, ARRAY(size_t, p.count), 1, &options));
        assert_done(rs_rolling(windows, p.operation, x, &y, p.count, &options));
        assert_true_result(results[0], p, &whole);
        assert_same_bits(results[1], results[0]);
        assert_same_bits(windows[p.count - 1], results[0]);
    }
}

Test(statistics, with_weights_are_those_of_repeated_rows)
{
    for_each_trial(600) {
        problem p = problem_in(any_type(), RS_COV, random_length(30)), repeated = p;
        repeated.x = ARRAY(double, 3 * p.count);
        repeated.y = ARRAY(double, 3 * p.count);
        repeated.count = 0;
        double *counts = ARRAY(double, p.count);
        for (size_t i = 0; i < p.count; i++) {
            counts[i] = 1 + (double)random_below(3);
            for (size_t copy = 0; copy < (size_t)counts[i]; copy++, repeated.count++)
                repeated.x[repeated.count] = p.x[i], repeated.y[repeated.count] = p.y[i];
        }
        const double weight = fabs(random_in_binades(1, 2046)); /* which cancels */
        const rs_array frequencies = rs_doubles(counts, p.count);
        const rs_array weights = rs_doubles_by(&weight, p.count, 0);
        const rs_options *options = RS_OPTIONS(.ddof = (double)random_below(3));
        const operands o = operands_of(p);
        double result = 0;
        assert_done(
            rs_weighted_cov(&result, o.x, o.y, &frequencies, one_in(2) ? &weights : NULL, options));
        assert_true_result(result, repeated, options);
    }
}

Test(moments, merge_and_save_alike_however_they_are_divided)
{
    for_each_trial(500) {
        const problem p = any_problem(random_length(3000));
        const size_t parts = 1 + random_below(5), *ends = random_boundaries(p.count, parts);
        rs_options options = random_exact_options();
        rs_moments merged = {0}, whole = {0}, loaded;
        uint8_t bytes[RS_MOMENTS_BYTES], expected[RS_MOMENTS_BYTES];
        for (size_t i = parts; i-- > 0;) {
            const operands o = operands_of(rows_of(p, ends[i], ends[i + 1] - ends[i]));
            rs_moments own = {0};
            assert_done(rs_moments_add(&own, o.x, p.y ? &o.y : NULL, executed_anyhow(options)));
            assert_done(rs_moments_load(&loaded, bytes, rs_moments_save(bytes, &own)));
            rs_moments_merge(&merged, &loaded);
        }
        const operands o = operands_of(p);
        assert_done(rs_moments_add(&whole, o.x, p.y ? &o.y : NULL, &options));
        const size_t count = rs_moments_save(expected, &whole);
        assert_that(rs_moments_save(bytes, &merged) == count && !memcmp(bytes, expected, count));
        bytes[random_below(count)] ^= 1 + random_below(255);
        assert_status(rs_moments_load(&loaded, bytes, count), RS_ERROR_CORRUPT);

        double result = 0;
        options.widen = true;
        assert_status(rs_moments_value(&result, &merged, p.operation, &options),
                      p.operation == RS_ABS_SUM ? RS_ERROR_UNSUPPORTED : RS_OK);
        if (p.operation != RS_ABS_SUM)
            assert_true_result(result, p, &options);
    }
}

Test(statistics, refuse_what_they_cannot_do_and_change_nothing)
{
    double x[] = {1, 2, 3}, results[3] = {7, 7, 7};
    const rs_array terms = rs_doubles(x, 3), fewer = rs_doubles(x, 2);
    rs_moments m = {0};
    assert_status(rs_var(results, terms, RS_OPTIONS(.method = RS_BINNED)), RS_ERROR_UNSUPPORTED);
    assert_status(rs_var(results, terms, RS_OPTIONS(.ddof = NAN)), RS_ERROR_ARGUMENT);
    assert_status(rs_var(results, terms, RS_OPTIONS(.parts = 2)), RS_ERROR_LENGTH);
    assert_status(rs_sum(results, terms, RS_OPTIONS(.result_type = RS_FLOAT)), RS_ERROR_ARGUMENT);
    assert_status(rs_sum(results, terms,
                         RS_OPTIONS(.method = RS_PLAIN, .widen = true, .result_type = RS_FLOAT)),
                  RS_ERROR_UNSUPPORTED);
    assert_status(rs_cov(results, terms, fewer, NULL), RS_ERROR_LENGTH);
    assert_status(rs_reduce(results, RS_CORR, terms, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_reduce(results, RS_OPERATION_COUNT, terms, NULL, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_scan(results, terms, RS_OPTIONS(.skip_nan = true)), RS_ERROR_UNSUPPORTED);
    assert_status(rs_rolling(results, RS_SUM, terms, NULL, 0, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_rolling(x, RS_SUM, terms, NULL, 2, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_grouped(results, RS_VAR, terms, NULL, (size_t[]){0, 1, 3}, 3, NULL),
                  RS_ERROR_LENGTH);
    assert_done(rs_moments_add(&m, terms, NULL, NULL));
    assert_status(rs_moments_add(&m, terms, &terms, NULL), RS_ERROR_MISMATCH);
    assert_status(rs_moments_value(results, &m, RS_COV, NULL), RS_ERROR_MISMATCH);
    assert_that(results[0] == 7 && results[1] == 7 && results[2] == 7 && x[2] == 3);
}
