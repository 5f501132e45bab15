/* The promise: what must not change a model, and what must. */
#include "training.h"

#include <math.h>
#include <string.h>

static const rt_context *plainest(void)
{
    return test_context((rt_execution){
        .threads = 1, .isa = RT_ISA_PORTABLE, .evaluator = RT_EVALUATOR_PER_SEGMENT});
}

Test(invariance, of_execution_and_row_order)
{
    for_each_trial(40) {
        const problem p = random_problem();
        rt_execution execution = *rt_context_execution(random_context());
        execution.collective = NULL;
        execution.histogram_bytes = (size_t)1 << random_below(27);
        assert_same_print(print_of(trained(test_context(execution), shuffled(p.table), p.settings)),
                          print_of(trained(plainest(), p.table, p.settings)));
    }
}

Test(invariance, of_sharding)
{
    for_each_trial(25) {
        const problem p = random_problem();
        const rt_table *mixed = shuffled(p.table);
        const int count = 2 + (int)random_below(5);
        rt_table *parts[6];
        size_t first = 0;
        for (int i = 0; i < count; i++) {
            const size_t left = rt_table_rows(mixed) - first;
            const size_t rows = i + 1 == count    ? left
                                : random_below(4) ? random_below(left + 1)
                                                  : 0;
            parts[i] = stretch_of(mixed, first, rows);
            first += rows;
        }
        assert_same_print(print_of_shards(random_context(), parts, count, p.settings),
                          print_of(trained(plainest(), p.table, p.settings)));
    }
}

Test(invariance, of_stopping_and_resuming)
{
    for_each_trial(15) {
        const problem p = random_problem();
        const rt_model *whole = trained(plainest(), p.table, p.settings);
        assert_ok(rt_settings_set(p.settings, "rounds", "0"));
        rt_model *model = trained(random_context(), p.table, p.settings);
        for (size_t rounds = 1; rounds <= rt_model_rounds(whole); rounds++) {
            model = reloaded(model);
            assert_ok(rt_model_amend(model, settings_of("rounds=%zu", rounds)));
            assert_ok(rt_train_on(model, random_context(), shuffled(p.table)));
        }
        assert_same_print(print_of(model), print_of(whole));
    }
}

Test(invariance, of_a_table_of_counts_whose_twins_are_on_other_shards)
{
    enum { LEVELS = 20, ROWS = 2 * LEVELS };
    double codes[ROWS], y[ROWS], counts[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        codes[row] = (double)(row % LEVELS);
        y[row] = row >= LEVELS;
        counts[row] = (double)(1 + row * row % 97);
    }
    rt_table *table = table_of(ROWS, 0, NULL, y, counts);
    const rt_column column = {
        .size = sizeof column, .cells = codes, .stride = sizeof *codes, .categorical = true};
    assert_ok(rt_table_add(table, RT_FEATURE, &column));
    rt_table *parts[] = {stretch_of(table, 0, LEVELS), stretch_of(table, LEVELS, LEVELS)};
    const print sharded = print_of_shards(random_context(), parts, 2, settings_of("rounds=3"));
    assert_same_print(sharded, print_of(trained(plainest(), table, settings_of("rounds=3"))));
    /* It was seen to be counted, and so has no scores. */
    assert_same_print(sharded,
                      print_of(trained(plainest(), table, settings_of("rounds=3 level-folds=1"))));
}

Test(invariance, of_storage)
{
    enum { ROWS = 500, FEATURES = 3 };
    double x[ROWS][FEATURES], y[ROWS];
    float cells[FEATURES][ROWS];
    uint32_t entry_rows[FEATURES][ROWS];
    rt_column columns[FEATURES];
    for (size_t f = 0; f < FEATURES; f++) {
        columns[f] = (rt_column){.size = sizeof(rt_column),
                                 .type = RT_FLOAT32,
                                 .cells = cells[f],
                                 .stride = sizeof(float),
                                 .sparse = true,
                                 .entry_rows = entry_rows[f]};
        for (uint32_t row = 0; row < ROWS; row++) {
            x[row][f] = random_below(3) ? -0.0 : random_below(9) ? (float)random_normal() : NAN;
            y[row] = random_normal();
            cells[f][columns[f].entries] = (float)x[row][f];
            entry_rows[f][columns[f].entries] = row;
            columns[f].entries += x[row][f] != 0;
        }
    }
    rt_table *sparse = table_of(ROWS, 0, NULL, y, NULL);
    for (size_t f = 0; f < FEATURES; f++)
        assert_ok(rt_table_add(sparse, RT_FEATURE, &columns[f]));

    const rt_settings *settings = settings_of("rounds=5 subsample=0.5");
    assert_same_print(
        print_of(trained(random_context(), sparse, settings)),
        print_of(trained(plainest(), table_of(ROWS, FEATURES, *x, y, NULL), settings)));
}

Test(invariance, of_weights_of_one_and_rows_of_weight_zero)
{
    enum { ROWS = 300, COUNTED = 200 };
    double x[ROWS], y[ROWS], weights[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        weights[row] = row < COUNTED;
        x[row] = row < COUNTED || row % 2 ? random_normal() : NAN;
        y[row] = row < COUNTED ? (double)random_below(2) : row % 2 ? 7 : NAN;
    }
    const rt_settings *settings = settings_of("rounds=5 subsample=0.5 max-bin=16");
    assert_same_print(
        print_of(trained(random_context(), shuffled(table_of(ROWS, 1, x, y, weights)), settings)),
        print_of(trained(plainest(), table_of(COUNTED, 1, x, y, NULL), settings)));
}

Test(invariance, of_schedule_over_a_hundred_runs)
{
    const rt_table *table = table_in("data/agaricus.txt.train", NULL);
    const rt_settings *settings = settings_of("max-depth=5 min-child-weight=0 rounds=5");
    const print expected = print_of(trained(plainest(), table, settings));
    for (int run = 0; run < 100; run++) {
        const rt_execution execution = {.threads = (int[]){1, 2, 3, 7}[run % 4],
                                        .schedule =
                                            run / 4 % 2 ? RT_SCHEDULE_GUIDED : RT_SCHEDULE_DYNAMIC};
        assert_same_print(print_of(trained(test_context(execution), table, settings)), expected);
    }
}

Test(invariance, of_sampling_to_threads_and_ranks_but_not_to_the_seed)
{
    const rt_table *table = table_in("data/agaricus.txt.train", NULL);
    const rt_settings *settings = settings_of("subsample=0.5 rounds=10");
    const print expected = print_of(trained(plainest(), table, settings));
    rt_table *parts[] = {stretch_of(table, 0, 2000), stretch_of(table, 2000, 3000),
                         stretch_of(table, 5000, rt_table_rows(table) - 5000)};
    for (size_t i = 0; i < 3; i++) {
        const rt_context *context = test_context((rt_execution){.threads = (int[]){1, 3, 4}[i]});
        assert_same_print(print_of(trained(context, table, settings)), expected);
        assert_same_print(print_of_shards(context, parts, 3, settings), expected);
    }
    const print other =
        print_of(trained(plainest(), table, settings_of("subsample=0.5 rounds=10 seed=1")));
    cr_assert_str_neq(other.text, expected.text);
}

Test(invariance, of_a_million_cancelling_labels_in_two_bins)
{
    enum { ROWS = 1000000 };
    double *x = ARRAY(double, ROWS), *y = ARRAY(double, ROWS);
    for (int i = 0; i < ROWS; i++) {
        x[i] = i % 3 == 0;
        y[i] = (i % 2 ? -1 : 1) * ldexp(1, i % 40) / 3;
    }
    const rt_table *table = table_of(ROWS, 1, x, y, NULL), *mixed = shuffled(table);
    assert_same_print(print_of(trained(random_context(), mixed, settings_of(STUMP))),
                      print_of(trained(plainest(), table, settings_of(STUMP))));

    const rt_settings *relaxed = settings_of(STUMP "relax=sums");
    const print first = print_of(trained(plainest(), table, relaxed));
    const print second = print_of(trained(plainest(), mixed, relaxed));
    cr_assert_str_neq(first.text, second.text);
}

/* A weight of 1 is left out of a row's hash, though a sparse column stores it. */
Test(invariance, of_the_hash_of_rows_whose_weights_are_sparse)
{
    const double x[] = {0, 1, 2, 3}, y[] = {9, 1, 9, 5};
    const rt_table *dense = table_of(4, 1, x, y, (double[]){1, 0, 2, 1});
    rt_table *sparse = table_of(4, 1, x, y, NULL);
    const rt_column weights = {.size = sizeof weights,
                               .cells = (double[]){1, 2, 1},
                               .stride = sizeof(double),
                               .sparse = true,
                               .entry_rows = (uint32_t[]){0, 2, 3},
                               .entries = 3};
    assert_ok(rt_table_add(sparse, RT_WEIGHT, &weights));
    const rt_model *model = trained(random_context(), dense, settings_of(STUMP));
    print hashes[2];
    assert_ok(rt_hash_rows(hashes[0].text, random_context(), model, dense));
    assert_ok(rt_hash_rows(hashes[1].text, random_context(), model, sparse));
    assert_same_print(hashes[0], hashes[1]);
}
