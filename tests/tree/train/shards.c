/* Shards that are empty, bad or unlike each other. */
#include "hist/histograms/kernels.h"
#include "training.h"

#include <math.h>

Test(shards, may_be_empty)
{
    const rt_table *table = synthetic((rt_synthesis){.rows = 100, .mixed = true});
    const rt_settings *settings = settings_of("rounds=5 min-child-weight=0 subsample=0.9");
    rt_table *none = stretch_of(table, 0, 0);

    rt_table *one_each[] = {stretch_of(table, 0, 1), stretch_of(table, 1, 1), none,
                            stretch_of(table, 2, 1)};
    assert_same_print(print_of_shards(random_context(), one_each, 4, settings),
                      print_of(trained(random_context(), stretch_of(table, 0, 3), settings)));

    rt_table *all_in_one[] = {none, stretch_of(table, 0, 100), none};
    assert_same_print(print_of_shards(random_context(), all_in_one, 3, settings),
                      print_of(trained(random_context(), table, settings)));
}

typedef struct job {
    rt_table *parts[3];
    const rt_model *model;
    rt_status statuses[3];
    double values[3][2];
} job;

static int rank_of(const rt_context *context)
{
    return rt_context_execution(context)->collective->rank;
}

static rt_status try_to_train(const rt_context *context, void *user)
{
    job *j = user;
    rt_model *model = NULL;
    j->statuses[rank_of(context)] = rt_train(&model, context, j->parts[rank_of(context)], NULL);
    rt_model_free(model);
    return j->statuses[rank_of(context)];
}

Test(shards, all_fail_when_one_has_a_bad_row)
{
    const double x[] = {1, 2, 3}, good[] = {1, 2, 3}, bad[] = {1, NAN, 3};
    job j = {.parts = {table_of(3, 1, x, good, NULL), table_of(3, 1, x, bad, NULL),
                       table_of(3, 1, x, good, NULL)}};
    assert_fails(rt_run_shards(random_context(), 3, try_to_train, &j), RT_ERROR_DATA,
                 "the label is missing");
    for (int rank = 0; rank < 3; rank++)
        cr_assert_eq(j.statuses[rank], rank == 1 ? RT_ERROR_DATA : RT_ERROR_ABORTED);
}

static const char *const metrics[] = {"logloss", "error"};

static rt_status measure(const rt_context *context, void *user)
{
    job *j = user;
    return rt_evaluate(j->values[rank_of(context)], context, j->model, j->parts[rank_of(context)],
                       metrics, 2);
}

Test(shards, agree_on_a_metric_however_unlike_their_rows)
{
    const rt_table *test = table_in("data/higgs.test.tsv", "0");
    const size_t features = rt_table_features(test);
    double *x = ARRAY(double, 500 * features), y[500];
    rt_column_read(y, rt_table_label(test), 0, 500);
    for (size_t row = 0; row < 500; row++) {
        y[row] = row < 100 ? 1 - y[row] : y[row];
        for (size_t f = 0; f < features; f++)
            rt_column_read(&x[row * features + f], rt_table_feature(test, f), row, 1);
    }
    const rt_table *all = table_of(500, features, x, y, NULL);
    job j = {.parts = {stretch_of(all, 0, 100), stretch_of(all, 100, 400), stretch_of(all, 0, 0)},
             .model = trained(random_context(), table_in("data/higgs.train.tsv", "0"),
                              settings_of("rounds=10"))};

    double expected[2];
    assert_ok(rt_evaluate(expected, random_context(), j.model, all, metrics, 2));
    assert_ok(rt_run_shards(random_context(), 3, measure, &j));
    for (int i = 0; i < 6; i++)
        assert_same_bits(j.values[i / 2][i % 2], expected[i % 2]);
}

Test(shards, all_fail_when_their_columns_differ)
{
    const double x[] = {1, 2, 3, 4, 5, 6}, y[] = {1, 2, 3};
    rt_table *usual = table_of(3, 1, x, y, NULL), *named = table_of(3, 0, NULL, y, NULL);
    rt_table *categorical = table_of(3, 0, NULL, y, NULL);
    rt_column column = *rt_table_feature(usual, 0);
    column.categorical = true;
    assert_ok(rt_table_add(categorical, RT_FEATURE, &column));
    column.categorical = false;
    column.name = "x";
    assert_ok(rt_table_add(named, RT_FEATURE, &column));

    rt_table *odd[] = {table_of(3, 2, x, y, NULL), table_of(3, 1, x, y, y), named, categorical};
    for (size_t i = 0; i < 4; i++)
        assert_fails(rt_run_shards(random_context(), 3, try_to_train,
                                   &(job){.parts = {usual, usual, odd[i]}}),
                     RT_ERROR_ARGUMENT,
                     "ranks 0 and 2 differ in the number, order, names or kinds");
}

static rt_status train_with_own_seed(const rt_context *context, void *user)
{
    const problem *problems = user, *mine = &problems[rank_of(context)];
    rt_model *model = NULL;
    const rt_status status = rt_train(&model, context, mine->table, mine->settings);
    rt_model_free(model);
    return status;
}

Test(shards, all_fail_when_their_settings_differ)
{
    rt_table *table = synthetic((rt_synthesis){.rows = 20});
    problem problems[] = {{table, settings_of("seed=1")}, {table, settings_of("seed=2")}};
    assert_fails(rt_run_shards(random_context(), 2, train_with_own_seed, problems),
                 RT_ERROR_ARGUMENT, "ranks 0 and 1 differ in seed (1 against 2)");
}

/* ---- A rank whose sums go wrong ---- */

static _Thread_local const rt_collective *sound;

static rt_status faulty_all_reduce(void *self, void *values, size_t count, rt_reduction op)
{
    const rt_status status = sound->all_reduce(self, values, count, op);
    rt_rounded *rounded = values;
    if (sound->rank == 1 && op == RT_SUM_INT64 && count * sizeof(int64_t) == sizeof *rounded &&
        rounded->total.hessian > INT64_C(1) << 50)
        rounded->total.gradient += INT64_C(1) << 20;
    return status;
}

static rt_status train_with_a_fault(const rt_context *context, void *user)
{
    const problem *p = user;
    rt_execution execution = *rt_context_execution(context);
    sound = execution.collective;
    rt_collective faulty = *sound;
    faulty.all_reduce = faulty_all_reduce;
    execution.collective = &faulty;
    rt_context *own = NULL;
    rt_model *model = NULL;
    rt_status status = rt_context_create(&own, &execution);
    if (status == RT_OK)
        status = rt_train(&model, own, p->table, p->settings);
    rt_model_free(model);
    rt_context_free(own);
    return status;
}

Test(shards, all_fail_when_their_trees_differ)
{
    problem p = {synthetic((rt_synthesis){.rows = 200}), settings_of("max-depth=1")};
    assert_fails(rt_run_shards(random_context(), 3, train_with_a_fault, &p), RT_ERROR_ARGUMENT,
                 "ranks 0 and 1 differ in the trees of round 0");
}
