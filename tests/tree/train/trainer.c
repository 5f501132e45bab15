/* What the trainer holds, against what the saved model predicts. */
#include "training.h"

#include <math.h>

/* Bins route the rows in training, and thresholds route them in prediction. */
static void check_margins(const rt_table *table, const rt_settings *settings)
{
    const rt_context *context = random_context();
    const rt_table *watched = shuffled(table);
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    assert_ok(rt_model_create(&model, context, table, settings));
    assert_ok(rt_trainer_create(&trainer, context, model, table));
    assert_ok(rt_trainer_step(trainer));
    assert_ok(rt_trainer_watch(trainer, watched));
    while (rt_model_rounds(model) < rt_model_planned_rounds(model))
        assert_ok(rt_trainer_step(trainer));

    const rt_model *saved = reloaded(model);
    const size_t count = rt_table_rows(table) * rt_model_outputs(model);
    const char *metric = rt_model_metric(model, 0);
    double *margins = ARRAY(double, count), value = 0, expected_value = 0;
    assert_ok(rt_evaluate(&expected_value, context, saved, table, &metric, 1));
    for (size_t set = 0; set < 2; set++) {
        assert_ok(rt_trainer_margins(margins, trainer, set));
        assert_that(!memcmp(margins, predicted(saved, set ? watched : table, RT_PREDICT_MARGIN),
                            count * sizeof *margins));
        assert_ok(rt_trainer_metric(&value, trainer, set, metric));
        assert_same_bits(value, expected_value);
    }
    assert_fails(rt_trainer_metric(&value, trainer, 2, metric), RT_ERROR_ARGUMENT, "no set 2");
    rt_trainer_free(trainer);
    rt_model_free(model);
}

Test(trainer, holds_the_margins_that_the_saved_model_predicts)
{
    for_each_trial(25) {
        const problem p = random_problem();
        check_margins(p.table, p.settings);
    }
}

Test(trainer, holds_the_margins_of_the_raw_housing_rows)
{
    check_margins(table_in("data/housing.csv", "median_house_value"), settings_of("rounds=30"));
}

Test(trainer, lowers_the_training_error_of_the_saved_model_every_round)
{
    enum { ROWS = 2048, FEATURES = 100 };
    double *x = ARRAY(double, ROWS *FEATURES), y[ROWS];
    for (int with_missing = 0; with_missing < 2; with_missing++) {
        for (size_t i = 0; i < ROWS * FEATURES; i++) {
            x[i] = with_missing && random_below(5) == 0 ? NAN : random_normal();
            y[i % ROWS] = random_normal();
        }
        const rt_table *table = table_of(ROWS, FEATURES, x, y, NULL);
        double before = INFINITY;
        for (int rounds = 0; rounds <= 10; rounds++) {
            const rt_model *model =
                reloaded(trained(random_context(), table, settings_of("rounds=%d", rounds)));
            const double *predictions = predicted(model, table, RT_PREDICT_RESPONSE);
            double squares = 0;
            for (size_t row = 0; row < ROWS; row++)
                squares += (predictions[row] - y[row]) * (predictions[row] - y[row]);
            assert_that(squares < before);
            before = squares;
        }
    }
}

Test(trainer, refuses_a_model_that_another_has_changed)
{
    const rt_table *table = synthetic((rt_synthesis){.rows = 50});
    const rt_context *context = random_context();
    rt_model *model = trained(context, table, settings_of("rounds=0"));
    rt_trainer *first = NULL, *second = NULL;
    assert_ok(rt_trainer_create(&first, context, model, table));
    assert_ok(rt_trainer_create(&second, context, model, table));
    assert_ok(rt_trainer_step(first));
    assert_fails(rt_trainer_step(second), RT_ERROR_ARGUMENT, "its model was changed");
    rt_trainer_free(first);
    rt_trainer_free(second);
}

Test(trainer, refuses_a_table_of_other_features)
{
    const rt_model *model =
        trained(random_context(), synthetic((rt_synthesis){.rows = 50}), settings_of("rounds=1"));
    double predictions[50];
    assert_fails(rt_predict(predictions, random_context(), model,
                            synthetic((rt_synthesis){.rows = 50, .features = 9}),
                            RT_PREDICT_MARGIN),
                 RT_ERROR_DATA, "has no column \"x9\", which the model needs");
}

Test(trainer, finds_features_by_name)
{
    const double a[] = {0, 0, 1, 1}, b[] = {5, 6, 5, 6}, y[] = {0, 0, 10, 10};
    const rt_column columns[] = {{sizeof *columns, "a", .cells = a, .stride = sizeof *a},
                                 {sizeof *columns, "b", .cells = b, .stride = sizeof *b}};
    rt_table *tables[] = {table_of(4, 0, NULL, y, NULL), table_of(4, 0, NULL, y, NULL)};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(rt_table_add(tables[0], RT_FEATURE, &columns[i]));
        assert_ok(rt_table_add(tables[1], RT_FEATURE, &columns[1 - i]));
    }
    const rt_model *model = trained(
        random_context(), tables[0],
        settings_of(
            "objective=regression rounds=1 learning-rate=1 reg-lambda=0 split-shrinkage=0"));
    double predictions[4];
    assert_ok(rt_predict(predictions, random_context(), model, tables[1], RT_PREDICT_MARGIN));
    for (size_t row = 0; row < 4; row++)
        assert_same_bits(predictions[row], y[row]);
}
