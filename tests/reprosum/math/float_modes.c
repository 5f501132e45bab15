/* The caller's rounding mode and flush-to-zero flags change no result, and are left as found. */
#include "support/float_modes.h"

#include "problems.h"

#include <string.h>

enum { THREADS = 2, FUNCTION_CALLS = 50, GENERATED = 9, PIECES = 3 };

typedef struct inputs {
    rs_array x, y;
    const size_t *offsets, *group_of;
    rs_options options;
    double powers[FUNCTION_CALLS], arguments[FUNCTION_CALLS];
} inputs;

typedef struct results {
    int64_t failures, exponent;
    double operations[RS_DOT + 1], segments[PIECES], groups[PIECES], accumulated[5];
    double exp[FUNCTION_CALLS], log[FUNCTION_CALLS], oracle[4], generated[GENERATED];
    double per_term[]; /* a scan, counts of steps, and rounded values */
} results;

static size_t size_of_results(size_t count)
{
    return sizeof(results) + 3 * count * sizeof(double);
}

static inputs random_inputs(size_t count, rs_method method)
{
    const rs_type type = random_type();
    const double *x = random_terms(type, count), *y = random_terms(type, count);
    size_t *group_of = ARRAY(size_t, count);
    for (size_t i = 0; i < count; i++)
        group_of[i] = random_below(PIECES);
    inputs in = {.x = laid_out(x, count, type), .group_of = group_of};
    in.y = laid_out(y, count, type);
    in.offsets = random_boundaries(count, PIECES);
    in.options = *executed_anyhow(random_options(method, type, count));
    in.options.threads = THREADS;
    for (size_t i = 0; i < FUNCTION_CALLS; i++) {
        in.powers[i] = 710 - 1460 * random_uniform();
        in.arguments[i] = random_in_binades(0, one_in(4) ? 0 : 2046);
    }
    return in;
}

static void run_operations(results *r, const inputs *in)
{
    for (rs_operation operation = RS_SUM; operation <= RS_DOT; operation++)
        r->failures += operate(&r->operations[operation], operation, in->x, in->y, &in->options);
    r->failures += rs_segmented_sum(r->segments, in->x, in->offsets, PIECES, &in->options);
    r->failures += rs_grouped_sum(r->groups, in->x, in->group_of, PIECES, &in->options);
    if (in->options.method != RS_VECTOR && in->options.method != RS_PAIRWISE)
        r->failures += rs_scan(r->per_term, in->x, &in->options);
    for (size_t i = 0; i < FUNCTION_CALLS; i++) {
        r->exp[i] = rs_exp(in->powers[i]);
        r->log[i] = rs_log(in->arguments[i]);
    }
}

static void run_accumulators(results *r, const inputs *in)
{
    const rs_options *options = RS_OPTIONS(.threads = THREADS, .isa = in->options.isa);
    const rs_type type = in->x.type;
    rs_exact sum = {0}, products = {0};
    rs_bound bound = {0};
    rs_binned binned = {0};
    rs_gridded gridded = {0};
    rs_grid grid = {0};
    r->failures += rs_exact_add(&sum, in->x, options);
    r->failures += rs_exact_add_products(&products, in->x, in->y, options);
    r->failures += rs_binned_init(&binned, 0) || rs_binned_add(&binned, in->x, options);
    r->failures += rs_bound_add(&bound, in->x, options) || rs_grid_choose(&grid, &bound, 24);
    r->failures += rs_gridded_init(&gridded, grid) || rs_gridded_add(&gridded, in->x, options);
    r->failures += rs_grid_count((void *)(r->per_term + in->x.count), grid, in->x, options);
    r->exponent = grid.exponent;
    if (grid.exponent + grid.bits < (type == RS_FLOAT ? FLT_MAX_EXP : DBL_MAX_EXP))
        r->failures += rs_grid_round(r->per_term + 2 * in->x.count, grid, in->x, options);
    r->accumulated[0] = rs_exact_value(&sum, type, RS_NEAREST);
    r->accumulated[1] = rs_exact_value(&products, type, RS_UPWARD);
    r->accumulated[2] = rs_exact_value(&bound.negative, type, RS_NEAREST);
    r->accumulated[3] = rs_binned_value(&binned, type);
    r->accumulated[4] = rs_gridded_value(&gridded, type);
}

static void run_oracle(results *r, const inputs *in)
{
    rs_oracle *oracle = NULL;
    rs_verdict verdict = {0};
    assert_done(rs_oracle_create(&oracle, RS_DOT, in->x, &in->y));
    r->failures += rs_oracle_judge(&verdict, oracle, r->operations[RS_DOT], &in->options);
    r->failures += rs_generate_sum(r->generated, in->x.type, GENERATED, 1e75, in->x.count);
    r->oracle[0] = rs_oracle_value(oracle, in->x.type, RS_NEAREST);
    r->oracle[1] = rs_oracle_condition(oracle);
    r->oracle[2] = verdict.error;
    r->oracle[3] = verdict.bound;
    rs_oracle_free(oracle);
}

/* The library's threads are the ones that ran the parallel regions here. */
static const results *results_in_mode(int mode, const inputs *in)
{
    results *r = test_array(1, size_of_results(in->x.count));
    const int threads = in->x.count >= PARALLEL_TERMS ? THREADS : 1;
    int unchanged = 0;
    set_float_mode(mode); /* LLVM's OpenMP undoes what this thread sets within a region */
#pragma omp parallel num_threads(threads)
    set_float_mode(mode);

    run_operations(r, in);
    run_accumulators(r, in);
    if (threads == 1)
        run_oracle(r, in);

#pragma omp parallel num_threads(threads) reduction(+ : unchanged)
    {
        unchanged += current_float_mode() == mode;
        set_float_mode(DEFAULT_FLOAT_MODE);
    }
    set_float_mode(DEFAULT_FLOAT_MODE);
    assert_that(unchanged == threads);
    assert_that(r->failures == 0);
    return r;
}

static void assert_mode_changes_nothing(int mode, const inputs *in, const results *expected)
{
    const void *got = results_in_mode(mode, in);
    cr_assert(!memcmp(got, (const void *)expected, size_of_results(in->x.count)),
              "mode %d changes %s on %zu terms (%s)", mode, rs_method_name(in->options.method),
              in->x.count, replay());
}

Test(float_modes, change_nothing_and_are_restored)
{
    for_each_trial(400) {
        const size_t count = random_length(3000);
        const inputs in = random_inputs(count, (rs_method)random_below(RS_METHOD_COUNT));
        const results *expected = results_in_mode(DEFAULT_FLOAT_MODE, &in);
        for (int mode = 1; mode < FLOAT_MODES; mode++)
            assert_mode_changes_nothing(mode, &in, expected);
    }
}

Test(float_modes, change_nothing_and_are_restored_in_worker_threads)
{
    for (rs_method method = RS_EXACT; method < RS_METHOD_COUNT; method++) {
        for_each_trial(1) {
            const inputs in = random_inputs(PARALLEL_TERMS, method);
            const int flushing_and_directed = FLOAT_MODES - 1 - (int)random_below(3);
            assert_mode_changes_nothing(flushing_and_directed, &in,
                                        results_in_mode(DEFAULT_FLOAT_MODE, &in));
        }
    }
}
