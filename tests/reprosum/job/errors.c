/* Bad arguments give their errors, and change no output. */
#include "problems.h"
#include "reprosum/math/arguments.h"

#include <string.h>

enum { COUNT = 4 };
static const double terms[COUNT] = {1, 2, 3, 4};
static const size_t offsets[] = {0, 1, COUNT}, group_of[COUNT] = {0, 1, 1, 0};

/* Runs a call whose only output is `output`. */
#define assert_refuses(output, call, expected)                                                     \
    do {                                                                                           \
        unsigned char before[sizeof(output)];                                                      \
        memcpy(before, &(output), sizeof before);                                                  \
        assert_status(call, expected);                                                             \
        cr_assert_arr_eq(&(output), before, sizeof before, "%s changed its output", #call);        \
    } while (0)

static void assert_operations_refuse(rs_array x, const rs_options *options, rs_status expected)
{
    double sums[COUNT] = {7, 7, 7, 7};
    for (rs_operation operation = RS_SUM; operation <= RS_DOT; operation++)
        assert_refuses(sums, operate(sums, operation, x, x, options), expected);
    assert_refuses(sums, rs_scan(sums, x, options), expected);
    assert_refuses(sums, rs_segmented_sum(sums, x, offsets, 2, options), expected);
    assert_refuses(sums, rs_segmented_scan(sums, x, offsets, 2, options), expected);
    assert_refuses(sums, rs_grouped_sum(sums, x, group_of, 2, options), expected);
}

static void assert_everything_refuses(rs_array x, const rs_options *options, rs_status expected)
{
    rs_grid grid = {0, 20};
    rs_exact exact = {0};
    rs_bound bound = {0};
    rs_binned binned;
    rs_gridded gridded;
    int64_t steps[COUNT] = {0};
    assert_done(rs_binned_init(&binned, 0));
    assert_done(rs_gridded_init(&gridded, grid));
    assert_operations_refuse(x, options, expected);
    assert_refuses(exact, rs_exact_add(&exact, x, options), expected);
    assert_refuses(exact, rs_exact_add_products(&exact, x, x, options), expected);
    assert_refuses(bound, rs_bound_add(&bound, x, options), expected);
    assert_refuses(binned, rs_binned_add(&binned, x, options), expected);
    assert_refuses(gridded, rs_gridded_add(&gridded, x, options), expected);
    assert_refuses(grid, rs_grid_for(&grid, x, options), expected);
    assert_refuses(steps, rs_grid_count(steps, grid, x, options), expected);
    assert_refuses(steps, rs_grid_round(steps, grid, x, options), expected);
}

Test(errors, invalid_arrays)
{
    assert_everything_refuses(rs_doubles(NULL, COUNT), NULL, RS_ERROR_ARGUMENT);
    assert_everything_refuses((rs_array){terms, COUNT, 8, (rs_type)4}, NULL, RS_ERROR_ARGUMENT);
}

Test(errors, invalid_threads_and_instruction_sets)
{
    const rs_array x = rs_doubles(terms, COUNT);
    assert_everything_refuses(x, RS_OPTIONS(.threads = -1), RS_ERROR_ARGUMENT);
    assert_everything_refuses(x, RS_OPTIONS(.threads = RS_MAX_THREADS + 1), RS_ERROR_ARGUMENT);
    assert_everything_refuses(x, RS_OPTIONS(.isa = RS_ISA_COUNT), RS_ERROR_ARGUMENT);
    assert_everything_refuses(x, &(rs_options){.size = 1}, RS_ERROR_ARGUMENT);
    const rs_isa absent = rs_isa_available(RS_ISA_NEON) ? RS_ISA_AVX2 : RS_ISA_NEON;
    assert_everything_refuses(x, RS_OPTIONS(.isa = absent), RS_ERROR_ISA);
    assert_solves(sum_problem(RS_DOUBLE, terms, COUNT), RS_OPTIONS(.threads = RS_MAX_THREADS), 10);
}

Test(errors, options_from_a_newer_header_are_taken_only_at_their_defaults)
{
    struct {
        rs_options known;
        int64_t unknown;
    } newer = {{.size = sizeof newer}, 0};
    assert_solves(sum_problem(RS_DOUBLE, terms, COUNT), &newer.known, 10);
    newer.unknown = 1;
    assert_everything_refuses(rs_doubles(terms, COUNT), &newer.known, RS_ERROR_ARGUMENT);
}

Test(errors, options_from_an_older_header_are_read_only_as_far_as_they_go)
{
    typedef struct grown {
        size_t size;
        int64_t old_member, new_member;
    } grown;
    const size_t first_size = RS_SIZE_THROUGH(grown, old_member);
    const size_t sizes[] = {0, first_size, sizeof(grown)};
    grown ours;
    for (size_t i = 0; i < RT_COUNT_OF(sizes); i++) {
        assert_that(rs_copy_sized(&ours, sizeof ours, &(grown){sizes[i], 4, 5}, first_size));
        assert_that(ours.old_member == 4 && ours.new_member == (sizes[i] == sizeof ours ? 5 : 0));
    }
    assert_that(!rs_copy_sized(&ours, sizeof ours, &(grown){first_size - 1, 4, 5}, first_size));
}

Test(errors, invalid_methods_and_their_settings)
{
    const rs_array x = rs_doubles(terms, COUNT);
    const struct {
        const rs_options *options;
        rs_status status;
    } cases[] = {{RS_OPTIONS(.method = RS_METHOD_COUNT), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.method = (rs_method)-1), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.rounding = (rs_rounding)4), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.method = RS_BINNED, .folds = RS_MIN_FOLDS - 1), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.method = RS_BINNED, .folds = RS_MAX_FOLDS + 1), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.method = RS_GRID, .bound = (rs_grid_bound)3), RS_ERROR_ARGUMENT},
                 {RS_OPTIONS(.method = RS_GRID, .grid_bits = RS_MIN_GRID_BITS - 1), RS_ERROR_BITS},
                 {RS_OPTIONS(.method = RS_GRID, .grid_bits = RS_MAX_GRID_BITS + 1), RS_ERROR_BITS},
                 {RS_OPTIONS(.method = RS_GRID, .grid_bits = 2), RS_ERROR_BITS},
                 {RS_OPTIONS(.method = RS_GRID_CLASSIC, .grid_bits = 2), RS_ERROR_BITS},
                 {RS_OPTIONS(.method = RS_BINNED, .rounding = RS_UPWARD), RS_ERROR_UNSUPPORTED},
                 {RS_OPTIONS(.method = RS_KAHAN, .rounding = RS_DOWNWARD), RS_ERROR_UNSUPPORTED}};
    rs_oracle *oracle = oracle_of(sum_problem(RS_DOUBLE, terms, COUNT));
    rs_verdict verdict;
    memset(&verdict, 0, sizeof verdict);
    for (size_t i = 0; i < RT_COUNT_OF(cases); i++) {
        assert_operations_refuse(x, cases[i].options, cases[i].status);
        assert_refuses(verdict, rs_oracle_judge(&verdict, oracle, 10, cases[i].options),
                       cases[i].status);
    }
    rs_oracle_free(oracle);
}

Test(errors, methods_without_a_scan)
{
    const rs_array x = rs_doubles(terms, COUNT);
    double sums[COUNT] = {0};
    for (rs_method method = RS_VECTOR; method <= RS_PAIRWISE; method++) {
        const rs_options *options = RS_OPTIONS(.method = method);
        assert_refuses(sums, rs_scan(sums, x, options), RS_ERROR_UNSUPPORTED);
        assert_refuses(sums, rs_segmented_scan(sums, x, offsets, 2, options), RS_ERROR_UNSUPPORTED);
    }
}

Test(errors, lengths_offsets_and_groups_that_do_not_fit)
{
    static const size_t bad_offsets[][3] = {{1, 2, 4}, {0, 2, 3}, {0, 2, 5}, {0, 5, 4}};
    const rs_array x = rs_doubles(terms, COUNT), shorter = rs_doubles(terms, COUNT - 1);
    double sums[COUNT] = {0};
    rs_exact exact = {0};
    assert_refuses(exact, rs_exact_add_products(&exact, x, shorter, NULL), RS_ERROR_LENGTH);
    for (rs_method method = RS_EXACT; method <= RS_PLAIN; method++) {
        const rs_options *options = RS_OPTIONS(.method = method);
        assert_refuses(sums, rs_dot(sums, x, shorter, options), RS_ERROR_LENGTH);
        assert_refuses(sums, rs_grouped_sum(sums, x, (size_t[]){0, 1, 1, 2}, 2, options),
                       RS_ERROR_LENGTH);
        for (size_t i = 0; i < RT_COUNT_OF(bad_offsets); i++) {
            assert_refuses(sums, rs_segmented_sum(sums, x, bad_offsets[i], 2, options),
                           RS_ERROR_LENGTH);
            assert_refuses(sums, rs_segmented_scan(sums, x, bad_offsets[i], 2, options),
                           RS_ERROR_LENGTH);
        }
    }
}

Test(errors, accumulators_that_cannot_be_made_or_merged)
{
    rs_binned three, four;
    assert_done(rs_binned_init(&three, 0));
    assert_done(rs_binned_init(&four, 4));
    assert_done(rs_binned_add(&four, rs_doubles(terms, COUNT), NULL));
    assert_refuses(three, rs_binned_merge(&three, &four), RS_ERROR_MISMATCH);
    assert_refuses(three, rs_binned_init(&three, RS_MIN_FOLDS - 1), RS_ERROR_ARGUMENT);
    assert_refuses(three, rs_binned_init(&three, RS_MAX_FOLDS + 1), RS_ERROR_ARGUMENT);

    rs_gridded sum, other;
    assert_done(rs_gridded_init(&sum, (rs_grid){0, 20}));
    assert_done(rs_gridded_init(&other, (rs_grid){1, 20}));
    assert_refuses(sum, rs_gridded_merge(&sum, &other), RS_ERROR_MISMATCH);
    assert_done(rs_gridded_init(&other, (rs_grid){0, 21}));
    assert_refuses(sum, rs_gridded_merge(&sum, &other), RS_ERROR_MISMATCH);
    assert_refuses(sum, rs_gridded_init(&sum, (rs_grid){0, RS_MAX_GRID_BITS + 1}), RS_ERROR_BITS);
}

Test(errors, steps_of_either_sign_that_pass_the_bound)
{
    static const int widths[] = {4, 24, 53, RS_MAX_GRID_BITS};
    for (size_t w = 0; w < RT_COUNT_OF(widths); w++) {
        const double full = ldexp(1, widths[w]);
        rs_gridded sum, one;
        assert_done(rs_gridded_init(&sum, (rs_grid){0, widths[w]}));
        assert_done(rs_gridded_init(&one, sum.grid));
        assert_done(rs_gridded_add(&sum, rs_doubles(DOUBLES(full / 2, -full, full / 2)), NULL));
        assert_done(rs_gridded_add(&one, rs_doubles(DOUBLES(-1)), NULL));
        assert_refuses(sum, rs_gridded_add(&sum, rs_doubles(DOUBLES(1)), NULL), RS_ERROR_OFF_GRID);
        assert_refuses(sum, rs_gridded_merge(&sum, &one), RS_ERROR_OFF_GRID);
        assert_refuses(sum, rs_gridded_merge(&sum, &sum), RS_ERROR_OFF_GRID);
        /* These total a multiple of 2^64 steps on the wider grids, which a wrapped sum would miss.
         */
        const rs_array many = {&full, 4 * BLOCK, 0, RS_DOUBLE};
        assert_refuses(one, rs_gridded_add(&one, many, NULL), RS_ERROR_OFF_GRID);
    }
}

Test(errors, one_term_off_the_grid_in_any_place)
{
    for_each_trial(500) {
        const rs_type type = random_type();
        const size_t count = one_in(100) ? PARALLEL_TERMS : 1 + random_length(3 * BLOCK);
        const rs_grid grid = {(int)random_below(100) - 50, 20 + (int)random_below(5)};
        const double limit = ldexp(one_in(2) ? 1 : -1, grid.exponent + grid.bits);
        const double strays[] = {1.25 * limit, 0x1p40 * limit, FLT_MAX, -INFINITY, NAN};
        const double stray = strays[random_below(RT_COUNT_OF(strays))];
        const rs_status expected = isfinite(stray) ? RS_ERROR_OFF_GRID : RS_ERROR_NOT_FINITE;
        double *values = ARRAY(double, count);
        for (size_t i = 0; i < count; i++)
            values[i] = ldexp(1, grid.exponent);
        values[random_below(count)] = stray;

        const rs_array x = laid_out(values, count, type);
        const rs_options *options = executed_anyhow(*RS_OPTIONS(.threads = 0));
        int64_t *output = ARRAY(int64_t, count);
        assert_status(rs_grid_count(output, grid, x, options), expected);
        assert_status(rs_grid_round(output, grid, x, options), expected);
        assert_that(!memcmp(output, ARRAY(int64_t, count), count * sizeof *output));
        rs_gridded sum;
        assert_done(rs_gridded_init(&sum, grid));
        if (isfinite(stray))
            assert_refuses(sum, rs_gridded_add(&sum, x, options), RS_ERROR_OFF_GRID);
    }
}

Test(errors, every_status_method_and_instruction_set_has_its_own_words)
{
    for (int i = 0; i <= RS_ERROR_MPI; i++) {
        for (int j = 0; j < i; j++) {
            assert_that(strcmp(rs_status_text(i), rs_status_text(j)) != 0);
            assert_that(i >= RS_METHOD_COUNT || strcmp(rs_method_name(i), rs_method_name(j)) != 0);
            assert_that(i >= RS_ISA_COUNT || strcmp(rs_isa_name(i), rs_isa_name(j)) != 0);
        }
    }
    cr_assert_str_eq(rs_method_name(RS_GRID_CLASSIC), "grid-classic");
    assert_that(!rs_method_name(RS_METHOD_COUNT) && !rs_isa_name(RS_ISA_COUNT));
}
