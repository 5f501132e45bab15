/* Objectives and metrics of the user's own. */
#include "training.h"

#include <math.h>

/* `user`, unless NULL, is a gradient and a hessian for row 2. */
static bool logistic(void *user, double *gradients, double *hessians, const rt_batch *batch)
{
    for (size_t row = 0; row < batch->rows; row++) {
        const double p = 1 / (1 + rs_exp(-batch->margins[row]));
        gradients[row] = user && row == 2 ? ((double *)user)[0] : p - batch->labels[row];
        hessians[row] = user && row == 2 ? ((double *)user)[1] : p * (1 - p);
    }
    return true;
}

static bool squared(void *user, double *gradients, double *hessians, const rt_batch *batch)
{
    for (size_t row = 0; row < batch->rows; row++) {
        double label = 0;
        rt_column_read(&label, rt_table_label(batch->table), batch->table_rows[row], 1);
        gradients[row] = batch->margins[row] - label;
        hessians[row] = 1;
    }
    return !user;
}

/* A true positive, and a mistake. */
static bool outcomes(void *user, double *terms, const rt_batch *batch)
{
    for (size_t row = 0; row < batch->rows; row++) {
        const bool called = batch->margins[row] > 0, is = batch->labels[row] == 1;
        terms[2 * row] = user ? NAN : (double)(called && is);
        terms[2 * row + 1] = called != is;
    }
    return true;
}

static double f1(void *user, const double *means)
{
    (void)user;
    return 2 * means[0] / (2 * means[0] + means[1]);
}

static rt_model *blank(const rt_table *table, const char *settings)
{
    rt_model *model = NULL;
    assert_ok(rt_model_create(&model, random_context(), table, settings_of("%s", settings)));
    rt_model *kept = reloaded(model);
    rt_model_free(model);
    return kept;
}

static rt_status train_with(rt_model *model, const rt_table *table, const rt_table *watched,
                            rt_callbacks callbacks)
{
    callbacks.size = sizeof callbacks;
    rt_trainer *trainer = NULL;
    rt_status status = rt_trainer_create_with(&trainer, random_context(), model, table, &callbacks);
    if (status == RT_OK && watched)
        status = rt_trainer_watch(trainer, watched);
    while (status == RT_OK && !rt_model_finished(model))
        status = rt_trainer_step(trainer);
    rt_trainer_free(trainer);
    return status;
}

Test(callbacks, learn_agaricus)
{
    const rt_table *table = table_in("data/agaricus.txt.train", NULL);
    rt_model *model = blank(table, "max-depth=2 rounds=10");
    assert_ok(train_with(model, table, NULL, (rt_callbacks){.gradients = logistic}));
    double error = 1;
    assert_ok(rt_evaluate(&error, random_context(), model, table, &(const char *){"error"}, 1));
    cr_log_info("error %g", error);
    cr_assert_lt(error, 0.1);
}

Test(callbacks, give_the_model_of_the_objective_that_they_copy)
{
    const rt_table *table =
        synthetic((rt_synthesis){.rows = 900, .mixed = true, .weight_spread = 1});
    const char *settings = "rounds=4 subsample=0.6";
    rt_model *model = blank(table, settings);
    assert_ok(train_with(model, shuffled(table), NULL, (rt_callbacks){.gradients = squared}));
    rt_model *usual = trained(random_context(), table, settings_of("%s", settings));
    assert_same_print(print_of(model), print_of(usual));

    assert_fails(rt_train_on(reloaded(model), random_context(), table), RT_ERROR_ARGUMENT,
                 "from a callback");
    assert_fails(train_with(usual, table, NULL, (rt_callbacks){.gradients = squared}),
                 RT_ERROR_ARGUMENT, "cannot resume");
}

Test(callbacks, know_their_rows_among_those_of_weight_zero)
{
    const rt_table *table =
        table_of(4, 1, (double[]){0, 1, 2, 3}, (double[]){9, 1, 9, 5}, (double[]){0, 1, 0, 1});
    rt_model *model = blank(table, STUMP);
    assert_ok(train_with(model, table, NULL, (rt_callbacks){.gradients = squared}));
    assert_same_print(print_of(model),
                      print_of(trained(random_context(), table, settings_of(STUMP))));
}

Test(callbacks, can_stop_training_by_a_score)
{
    const rt_table *table = synthetic((rt_synthesis){.objective = "binary", .rows = 500});
    const rt_table *held = synthetic((rt_synthesis){.objective = "binary", .rows = 300, .seed = 1});
    rt_model *model = blank(table, "metric=custom-score early-stopping-rounds=3 rounds=500");
    assert_ok(train_with(model, table, held,
                         (rt_callbacks){.terms = outcomes, .term_count = 2, .combine = f1}));
    model = reloaded(model);
    cr_assert_eq(rt_model_stop(model), RT_STOP_PATIENCE);

    const double *margins = predicted(model, held, RT_PREDICT_MARGIN),
                 *curve = rt_model_curve(model, 0)->values;
    double hits = 0, mistakes = 0, label = 0;
    for (size_t row = 0; row < 300; row++) {
        rt_column_read(&label, rt_table_label(held), row, 1);
        hits += margins[row] > 0 && label == 1;
        mistakes += (margins[row] > 0) != (label == 1);
    }
    const double best = f1(NULL, (double[]){hits / 300, mistakes / 300});
    cr_assert_eq(curve[rt_model_used_rounds(model) - 1], best);
    for (size_t round = 0; round < rt_model_rounds(model); round++)
        cr_assert_leq(curve[round], best);
}

Test(callbacks, that_misbehave_get_a_clear_error)
{
    const rt_table *table = synthetic((rt_synthesis){.objective = "binary", .rows = 50});
    rt_model *model = blank(table, "");
    rt_callbacks c = {.gradients = logistic, .user = (double[]){NAN, 1}};
    assert_fails(train_with(model, table, NULL, c), RT_ERROR_DATA,
                 "row 2, column \"y\": the callback gave the gradient nan");
    c.user = (double[]){1, -1};
    assert_fails(train_with(model, table, NULL, c), RT_ERROR_DATA, "the hessian -1");
    c.gradients = squared;
    assert_fails(train_with(model, table, NULL, c), RT_ERROR_ABORTED, "ended training");
    model = blank(table, "metric=custom-loss");
    c = (rt_callbacks){.user = &c};
    assert_fails(train_with(model, table, table, c), RT_ERROR_ARGUMENT,
                 "needs a trainer that has its callback");
    c.terms = outcomes;
    c.term_count = 2;
    assert_fails(train_with(model, table, table, c), RT_ERROR_DATA, "the term nan");
    cr_assert_eq(rt_model_rounds(model), 0);
}
