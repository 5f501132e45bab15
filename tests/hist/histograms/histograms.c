#include "hist/histograms/histograms.h"
#include "inputs.h"
#include "runtime/collective/collective.h"
#include "runtime/loops.h"
#include "script.h"
#include "support/float_modes.h"

#include <string.h>

static void assert_matches_a_plain_loop(size_t rows, size_t features, size_t most_slots)
{
    const problem whole = random_problem(rows, features);
    const script sc = random_script(&whole, 1, most_slots);
    for (const rt_context **context = every_isa_and_threading(); *context; context++)
        assert_plays(sc, *context, DEFAULT_FLOAT_MODE);
}

Test(histograms, match_a_plain_loop_on_small_tables)
{
    for_each_trial(80) {
        const size_t rows = random_length(3000);
        assert_matches_a_plain_loop(rows, 1 + random_length(20), 40);
    }
}

Test(histograms, match_a_plain_loop_on_tall_tables)
{
    for_each_trial(8) {
        const size_t features = 1 + random_length(24);
        assert_matches_a_plain_loop(9000 + random_below(300000 / (features + 1)), features, 4);
    }
}

Test(histograms, match_a_plain_loop_on_wide_tables)
{
    for_each_trial(8) {
        const size_t rows = random_length(1500);
        assert_matches_a_plain_loop(rows, 60 + random_below(340), 6);
    }
}

Test(histograms, match_a_plain_loop_on_a_table_both_tall_and_wide)
{
    for_each_trial(1) {
        const problem whole = random_problem(20000, 150);
        for (int threads = 1; threads <= 3; threads += 2)
            assert_plays(random_script(&whole, 1, 2),
                         test_context((rt_execution){.threads = threads}), DEFAULT_FLOAT_MODE);
    }
}

Test(histograms, match_a_plain_loop_at_every_feature_count)
{
    for (size_t features = 0; features <= 140; features++) {
        for_each_trial(1) {
            const problem whole = random_problem(100 + random_below(300), features);
            assert_plays(random_script(&whole, 1, 3), random_context(), DEFAULT_FLOAT_MODE);
        }
    }
}

Test(histograms, match_a_plain_loop_with_the_most_bins_and_levels)
{
    enum { ROWS = 70000 };
    problem whole = random_gradients(ROWS);
    double *numbers = ARRAY(double, ROWS), *codes = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        numbers[row] = random_uniform();
        codes[row] = row % (RT_MAX_LEVELS + 1) == 0 ? NAN : (double)(row % RT_MAX_LEVELS);
    }
    whole.table = (plain_table){
        ROWS, 3, (plain_column[]){{numbers, 0}, {codes, 0}, {codes, RT_MAX_LEVELS}}, NULL};
    whole.max_bin = RT_MAX_BINS;
    for_each_trial(2)
        assert_plays(random_script(&whole, 1, 2), random_context(), DEFAULT_FLOAT_MODE);
}

Test(histograms, match_a_plain_loop_on_every_shard)
{
    for_each_trial(50) {
        const size_t rows = random_length(30000), shards = 2 + random_below(MOST_SHARDS - 1);
        const problem whole = random_problem(rows, 1 + random_length(20));
        const script sc = random_script(&whole, shards, 8);
        assert_plays(sc, random_context(), DEFAULT_FLOAT_MODE);
    }
}

Test(histograms, ignore_and_restore_the_callers_float_mode)
{
    for_each_trial(60) {
        problem whole = random_gradients(random_length(3000));
        whole.table = hostile_table(whole.table.rows, 6);
        const script sc = random_script(&whole, 1, 3);
        const rt_context *context = random_context();
        assert_plays(sc, context, 1 + (int)random_below(FLOAT_MODES - 1));
    }
}

/* ---- Sparse columns, a bin for every value, and other grids ---- */

static void assert_plays_on_any_shards(const problem *whole, size_t most_slots)
{
    const size_t shards = one_in(2) ? 1 : 2 + random_below(MOST_SHARDS - 1);
    const script sc = random_script(whole, shards, most_slots);
    assert_plays(sc, random_context(), DEFAULT_FLOAT_MODE);
}

Test(histograms, match_a_plain_loop_on_sparse_tables)
{
    for_each_trial(80) {
        const size_t features = 1 + random_length(300);
        problem whole = random_problem(random_length(400000 / (features + 8)), features);
        whole.table = thinned(whole.table);
        assert_plays_on_any_shards(&whole, 8);
    }
}

/* A fifth of the cells, all different, and now and then a full column. */
static plain_table scattered_numbers(size_t rows, size_t features)
{
    plain_column *columns = ARRAY(plain_column, features);
    for (size_t f = 0; f < features; f++) {
        double *values = ARRAY(double, rows);
        for (size_t row = 0; row < rows; row++)
            values[row] = f % 20 == 7 || one_in(5) ? random_normal() : 0;
        columns[f].values = values;
    }
    return (plain_table){rows, features, columns, NULL};
}

Test(histograms, match_a_plain_loop_when_sparse_columns_fill_several_panels)
{
    problem whole = random_gradients(6000);
    whole.table = scattered_numbers(6000, 400);
    whole.max_bin = 2000;
    pipeline p = started_pipeline(&whole, random_context(), 1);
    assert_that(p.matrix->panel_count > 1 && p.matrix->bundle_count > 1);
    pipeline_free(&p);
    assert_plays(random_script(&whole, 1, 2), random_context(), DEFAULT_FLOAT_MODE);
}

Test(histograms, match_a_plain_loop_when_threads_divide_sparse_rows)
{
    for_each_trial(4) {
        problem whole = random_gradients(50000);
        whole.table = scattered_numbers(50000, 10);
        assert_plays(random_script(&whole, 1, 1), test_context((rt_execution){.threads = 3}),
                     DEFAULT_FLOAT_MODE);
    }
}

Test(histograms, match_a_plain_loop_with_a_bin_for_every_value)
{
    for_each_trial(40) {
        problem whole = random_problem(random_length(10000), 1 + random_length(12));
        whole.table = one_in(2) ? thinned(whole.table) : whole.table;
        whole.every_value = true;
        assert_plays_on_any_shards(&whole, 4);
    }
}

Test(histograms, match_a_plain_loop_either_side_of_16_bit_bins)
{
    enum { VALUES = UINT16_MAX + 1, ROWS = 5 * VALUES, FEATURES = 4 };
    problem whole = random_gradients(ROWS);
    plain_column columns[FEATURES];
    for (size_t f = 0; f < FEATURES; f++) { /* sparse or dense; with missing values or without */
        double *values = ARRAY(double, ROWS);
        for (size_t row = 0; row < ROWS; row += f % 2 ? 1 : 5)
            values[row] = (double)(row % VALUES) - 40000;
        values[1] = f / 2 ? NAN : 0;
        columns[f] = (plain_column){values, 0};
    }
    whole.table = (plain_table){ROWS, FEATURES, columns, NULL};
    whole.every_value = true;
    for (size_t shards = 1; shards <= 2; shards++) {
        const script sc = random_script(&whole, shards, 1);
        assert_that(sc.reference.cuts.cells == FEATURES * (size_t)(VALUES + 1));
        assert_plays(sc, random_context(), DEFAULT_FLOAT_MODE);
    }
}

Test(histograms, of_prerounded_floats_hold_the_integer_sums)
{
    for_each_trial(120) {
        problem whole = random_problem(random_length(20000), 1 + random_length(12));
        whole.table = one_in(2) ? thinned(whole.table) : whole.table;
        whole.bound = one_in(4) ? RT_GRID_BOUND_LARGEST : RT_GRID_BOUND_SIGNS;
        whole = with_prerounded_floats(whole);
        assert_plays_on_any_shards(&whole, 4);
    }
}

Test(histograms, match_a_plain_loop_under_the_bound_of_the_largest_term)
{
    for_each_trial(60) {
        problem whole = random_problem(random_length(40000), 2);
        whole.bound = RT_GRID_BOUND_LARGEST;
        assert_plays_on_any_shards(&whole, 2);
    }
}

/* ---- Subtraction ---- */

Test(histograms, parent_less_child_is_sibling)
{
    for_each_trial(90) {
        const size_t rows = random_length(10000), families = 1 + random_length(8);
        problem whole = random_problem(rows, 1 + random_length(30));
        whole.table = one_in(3) ? thinned(whole.table) : whole.table;
        whole = one_in(3) ? with_prerounded_floats(whole) : whole;
        const size_t *ends = random_boundaries(rows, 2 * families);
        const uint32_t *slots = random_order(3 * families);
        rt_histogram_task *tasks = ARRAY(rt_histogram_task, 3 * families);
        rt_histogram_task *parents = tasks, *children = tasks + families;
        rt_subtraction *subtractions = ARRAY(rt_subtraction, families);
        for (size_t f = 0; f < families; f++) {
            parents[f] = (rt_histogram_task){slots[f], ends[2 * f], ends[2 * f + 2] - ends[2 * f]};
            for (size_t c = 2 * f; c < 2 * f + 2; c++)
                children[c] =
                    (rt_histogram_task){slots[families + c], ends[c], ends[c + 1] - ends[c]};
            subtractions[f] = (rt_subtraction){parents[f].slot, children[2 * f].slot};
        }

        pipeline p = started_pipeline(&whole, random_context(), 3 * families);
        const uint32_t *list = random_order(rows);
        assert_ok(rt_histograms_build(p.histograms, p.gradients, list, NULL, tasks, 3 * families));
        const rt_pair *child = read_slot(&p, children[0].slot);
        assert_ok(rt_histograms_subtract(p.histograms, subtractions, families));
        for (size_t f = 0; f < families; f++)
            assert_same_cells(read_slot(&p, parents[f].slot),
                              read_slot(&p, children[2 * f + 1].slot), rt_cuts_cells(p.cuts));
        assert_same_cells(read_slot(&p, children[0].slot), child, rt_cuts_cells(p.cuts));
        pipeline_free(&p);
    }
}

/* ---- Refusals ---- */

Test(histograms, refuse_slots_and_rows_out_of_range)
{
    const problem whole = random_problem(10, 2), longer = random_gradients(11);
    pipeline p = started_pipeline(&whole, random_context(), 2);
    pipeline other = started_pipeline(&longer, random_context(), 1);
    static const rt_histogram_task refused[] = {{2, 0, 1}, {0, 11, 0}, {0, 5, 6}, {0, 1, SIZE_MAX}};
    for (size_t i = 0; i < RT_COUNT_OF(refused); i++)
        assert_fails(rt_histograms_build(p.histograms, p.gradients, NULL, NULL, &refused[i], 1),
                     RT_ERROR_ARGUMENT, "out of range");
    assert_fails(rt_histograms_build(p.histograms, other.gradients, NULL, NULL,
                                     &(rt_histogram_task){0, 0, 10}, 1),
                 RT_ERROR_ARGUMENT, "do not fit");
    assert_fails(rt_histograms_subtract(p.histograms, &(rt_subtraction){0, 2}, 1),
                 RT_ERROR_ARGUMENT, "out of range");
    assert_fails(rt_histograms_subtract(p.histograms, &(rt_subtraction){2, 0}, 1),
                 RT_ERROR_ARGUMENT, "out of range");
    pipeline_free(&p);
    pipeline_free(&other);
}

Test(histograms, refuse_a_listed_row_that_the_matrix_lacks)
{
    const problem whole = random_problem(10, 2);
    pipeline p = started_pipeline(&whole, random_context(), 1);
    const uint32_t list[] = {UINT32_MAX, 9, 0, 10};
    static const rt_histogram_task between = {0, 1, 2}, refused[] = {{0, 0, 3}, {0, 1, 3}};
    assert_ok(rt_histograms_build(p.histograms, p.gradients, list, NULL, &between, 1));
    for (size_t i = 0; i < RT_COUNT_OF(refused); i++)
        assert_fails(rt_histograms_build(p.histograms, p.gradients, list, NULL, &refused[i], 1),
                     RT_ERROR_ARGUMENT, "is not among");
    pipeline_free(&p);
}

Test(histograms, refuse_a_batch_that_writes_a_slot_and_names_it_again)
{
    const problem whole = random_problem(10, 2);
    pipeline p = started_pipeline(&whole, random_context(), 4);
    const rt_histogram_task tasks[] = {{1, 0, 5}, {1, 5, 5}};
    assert_fails(rt_histograms_build(p.histograms, p.gradients, NULL, NULL, tasks, 2),
                 RT_ERROR_ARGUMENT, "twice");
    static const rt_subtraction refused[][2] = {
        {{0, 1}, {0, 2}}, {{0, 1}, {1, 2}}, {{1, 2}, {0, 1}}, {{0, 1}, {2, 2}}};
    for (size_t i = 0; i < RT_COUNT_OF(refused); i++)
        assert_fails(rt_histograms_subtract(p.histograms, refused[i], 2), RT_ERROR_ARGUMENT,
                     "twice");
    assert_ok(rt_histograms_build(p.histograms, p.gradients, NULL, NULL, tasks, 1));
    assert_ok(rt_histograms_subtract(p.histograms, (rt_subtraction[]){{0, 1}, {2, 1}}, 2));
    pipeline_free(&p);
}

Test(histograms, a_matrix_refuses_the_cuts_of_another_table)
{
    const double values[] = {0, 1, 2};
    problem whole = random_gradients(3);
    whole.table = (plain_table){3, 1, &(plain_column){values, 0}, NULL};
    pipeline p = started_pipeline(&whole, random_context(), 1);
    const plain_table others[] = {{.rows = 3}, {3, 1, &(plain_column){values, 3}, NULL}};
    for (size_t i = 0; i < RT_COUNT_OF(others); i++) {
        rt_table *table = store_rows(&others[i], identity_order(3), 3);
        rt_matrix *matrix = NULL;
        assert_fails(rt_matrix_create(&matrix, random_context(), table, p.cuts), RT_ERROR_ARGUMENT,
                     "another table");
        rt_table_free(table);
    }
    pipeline_free(&p);
}
