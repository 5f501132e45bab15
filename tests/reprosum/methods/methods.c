/* Every method and operation against its definition and its bound. */
#include "model.h"

static rs_operation random_operation(void)
{
    return one_in(4) ? RS_SUM : (rs_operation)random_below(RS_DOT + 1);
}

/* Short sums take a path of their own, and only long ones have many blocks. */
static size_t random_count(void)
{
    return one_in(12) ? BLOCK + random_below(8 * BLOCK) : random_length(one_in(2) ? 100 : 3000);
}

static void assert_follows_its_definition(problem p, rs_options options)
{
    const double expected = model_result(p, &options);
    const bool order_free = rs_method_is_reproducible(options.method);
    for_each_isa(isa) {
        options.isa = isa;
        assert_solves(p, &options, expected);
    }
    assert_solves(order_free ? shuffled(p) : p, executed_anyhow(options), expected);
}

static void assert_random_problems_follow(rs_method method, size_t quick)
{
    for_each_trial(quick) {
        const rs_operation operation = random_operation();
        const problem p = random_problem(operation, random_count());
        assert_follows_its_definition(p, random_options(method, p.type, p.count));
    }
}

Test(methods, exact_is_correctly_rounded)
{
    assert_random_problems_follow(RS_EXACT, 12000);
}

Test(methods, binned_follows_its_definition)
{
    assert_random_problems_follow(RS_BINNED, 5000);
}

Test(methods, the_grids_follow_their_definitions)
{
    assert_random_problems_follow(RS_GRID, 3000);
    assert_random_problems_follow(RS_GRID_CLASSIC, 2000);
}

Test(methods, the_controls_follow_their_definitions)
{
    for (rs_method method = RS_PLAIN; method < RS_METHOD_COUNT; method++)
        if (method != RS_VECTOR)
            assert_random_problems_follow(method, 1500);
}

Test(methods, a_control_adds_the_results_of_its_parts_from_left_to_right)
{
    static const rs_method controls[] = {RS_PLAIN, RS_PAIRWISE, RS_KAHAN, RS_NEUMAIER};
    for_each_trial(300) {
        const size_t parts = 2 + random_below(7);
        const size_t each = one_in(60) ? PARALLEL_TERMS / parts : 1 + random_length(500);
        const problem p = random_problem(random_operation(), parts * each);
        rs_options options = random_options(controls[random_below(4)], p.type, p.count);
        options.threads = (int)parts;
        assert_solves(p, executed_anyhow(options), model_result(p, &options));
    }
}

Test(methods, threads_that_run_side_by_side_change_no_bit)
{
    for (rs_method method = RS_EXACT; method <= RS_GRID_CLASSIC; method++) {
        rs_operation operation = RS_SUM;
        for_each_trial(RS_DOT + 1) {
            const problem p = random_problem(operation, PARALLEL_TERMS + random_below(BLOCK));
            rs_options options = random_options(method, p.type, p.count);
            const double expected = model_result(p, &options);
            for (options.threads = 1; options.threads < 30; options.threads += options.threads + 1)
                assert_solves(p, &options, expected);
            operation = (operation + 1) % (RS_DOT + 1);
        }
    }
}

Test(methods, the_classic_grid_is_the_textbook_extraction)
{
    for_each_trial(1000) {
        const rs_type type = random_type();
        const size_t count = 1 + random_length(500);
        const problem p = sum_problem(type, random_terms(type, count), count);
        const rs_options *options = RS_OPTIONS(.method = RS_GRID_CLASSIC);
        const int exponent = model_grid_exponent(p.x, count, type, options);
        const double m = fitted(ldexp(1, exponent + precision_of(type)), type);
        if (isinf(fitted(2 * m, type)) || m == 0)
            continue;
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum = fitted(sum + fitted(fitted(m + p.x[i], type) - m, type), type);
        assert_same_bits(solve(p, options) + 0.0, sum); /* the textbook knows no -0 */
    }
}

Test(methods, a_dot_product_of_floats_and_doubles_is_one_of_doubles)
{
    for_each_trial(300) {
        const size_t count = random_length(5000);
        const double *narrow = random_terms(RS_FLOAT, count),
                     *wide = random_terms(RS_DOUBLE, count);
        const rs_method method = random_specified_method();
        const rs_options *options = executed_anyhow(random_options(method, RS_DOUBLE, count));
        const rs_array x = laid_out(narrow, count, RS_FLOAT), y = laid_out(wide, count, RS_DOUBLE);
        double expected, forwards, backwards;
        assert_done(rs_dot(&expected, rs_doubles(narrow, count), rs_doubles(wide, count), options));
        assert_done(rs_dot(&forwards, x, y, options));
        assert_done(rs_dot(&backwards, y, x, options));
        assert_same_bits(forwards, expected);
        assert_same_bits(backwards, expected);

        rs_oracle *oracle;
        rs_verdict verdict;
        assert_done(rs_oracle_create(&oracle, RS_DOT, x, &y));
        assert_done(rs_oracle_judge(&verdict, oracle, expected, options));
        rs_oracle_free(oracle);
        assert_that(verdict.bound_held);
    }
}

Test(methods, stride_0_repeats_a_term)
{
    for_each_trial(500) {
        const rs_operation operation = random_operation();
        const problem p = random_problem(operation, 1 + random_length(5000));
        for (size_t i = 0; i < p.count; i++)
            p.x[i] = p.x[0];
        const rs_array y = laid_out(p.y ? p.y : p.x, p.count, p.type);
        rs_array x = laid_out(p.x, 1, p.type);
        x.stride = 0;
        x.count = p.count;
        const rs_method method = random_specified_method();
        const rs_options *options = executed_anyhow(random_options(method, p.type, p.count));
        double result;
        assert_done(operate(&result, operation, x, y, options));
        assert_solves(p, options, result);
    }
}

Test(methods, the_mean_of_over_2_to_the_32_equal_terms_is_that_term)
{
    long_case();
    const float term = 0x1.fffffep-3F;
    double mean;
    assert_done(rs_mean(&mean, (rs_array){&term, ((size_t)1 << 32) + 5, 0, RS_FLOAT}, NULL));
    assert_same_bits(mean, term);
}

/* Run with --verbose to see how much of each bound was used. */
Test(methods, every_bound_holds)
{
    double worst[RS_METHOD_COUNT][RS_DOT + 1] = {{0}};
    for_each_trial(15000) {
        const rs_operation operation = random_operation();
        const problem p = random_problem(operation, random_length(one_in(2) ? 12 : 3000));
        rs_oracle *oracle = oracle_of(p);
        for (rs_method method = RS_EXACT; method < RS_METHOD_COUNT; method++) {
            rs_options any_threads = random_options(method, p.type, p.count);
            any_threads.threads = one_in(3) ? (int)random_length(20) : 0;
            const rs_options *options = executed_anyhow(any_threads);
            const double result = solve(p, options);
            rs_verdict verdict;
            assert_done(rs_oracle_judge(&verdict, oracle, result, options));
            cr_assert(verdict.bound_held, "%a is off by %a, beyond %a (%s)", result, verdict.error,
                      verdict.bound, described(p, options));
            if (isfinite(result) && verdict.bound > DBL_MIN)
                worst[method][operation] =
                    fmax(worst[method][operation], verdict.error / verdict.bound);
        }
        rs_oracle_free(oracle);
    }
    for (rs_method method = RS_EXACT; method < RS_METHOD_COUNT; method++) {
        const double *shares = worst[method];
        cr_log_info("%-12s sum %.3f, absolute sum %.3f, mean %.3f, norm %.3f, dot %.3f",
                    rs_method_name(method), shares[0], shares[1], shares[2], shares[3], shares[4]);
        for (rs_operation operation = RS_SUM; operation <= RS_DOT; operation++)
            assert_that(shares[operation] > 0.2); /* or the oracle is too lenient to be of use */
    }
}

Test(methods, kahan_needs_more_than_the_textbooks_2u)
{
    const problem p = sum_problem(RS_FLOAT, DOUBLES(0x1.71419ap-15, 0x1.000002p-1, -0x1.0c4afep-10,
                                                    0x1.00800ap-1, 0x1.fffffep-18));
    const rs_options *kahan = RS_OPTIONS(.method = RS_KAHAN);
    const rs_verdict verdict = verdict_on(p, solve(p, kahan), kahan);
    assert_that(verdict.bound_held && verdict.error > verdict.bound * 2.2 / 3);
}

static double library_sum(rs_array x, rs_array y, void *options)
{
    double result = 0;
    assert_done(operate(&result, RS_SUM, x, y, options));
    return result;
}

Test(methods, only_the_controls_depend_on_order)
{
    enum { COUNT = 1000 };
    for (rs_type type = RS_DOUBLE; type <= RS_FLOAT; type++) {
        void *terms = ARRAY(double, COUNT);
        rs_oracle *oracle;
        assert_done(rs_generate_sum(terms, type, COUNT, 1e30, random_bits()));
        const rs_array x = type == RS_FLOAT ? rs_floats(terms, COUNT) : rs_doubles(terms, COUNT);
        assert_done(rs_oracle_create(&oracle, RS_SUM, x, NULL));
        for (rs_method method = RS_EXACT; method < RS_METHOD_COUNT; method++) {
            rs_options options = {.size = sizeof options, .method = method};
            rs_audit audit;
            assert_done(rs_oracle_audit(&audit, oracle, library_sum, &options, 20, 1, &options));
            assert_that(rs_method_is_reproducible(method) == (method < RS_PLAIN));
            assert_that((audit.distinct_results == 1) == rs_method_is_reproducible(method));
            assert_that(audit.bound_held);
        }
        rs_oracle_free(oracle);
    }
}
