/* A host program's locale and floating-point modes change nothing, and are left as they were. */
#include "support/float_modes.h"
#include "training.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 400 };

typedef struct outcome {
    print fingerprint;
    double predictions[ROWS], loss;
    char learning_rate[RT_SETTING_TEXT_BYTES];
} outcome;

/* Text with decimal points, numeric categories, and features and weights that are subnormal. */
static const char *write_rows(void)
{
    const char *path = scratch_path("rows.csv");
    FILE *stream = fopen(path, "w");
    cr_assert(stream);
    fputs("tiny,level,x,w,y\n", stream);
    for (int row = 0; row < ROWS; row++) {
        const double x = random_normal(), weight = row % 10 ? random_uniform() : 1e-310;
        fprintf(stream, "%de-320,%d.5,%.17g,%.17g,%d\n", row % 7, row % 5, x, weight,
                x + row % 7 - row % 5 > 1);
    }
    fclose(stream);
    return path;
}

static outcome run_everything(const char *path)
{
    const rt_context *context = test_context((rt_execution){.threads = 3});
    const rt_read_options options = {
        .size = sizeof options, .label = "y", .weight = "w", .categorical = "level"};
    rt_table *table = NULL;
    assert_ok(rt_table_read(&table, context, &path, 1, &options));
    const rt_model *model =
        reloaded(trained(context, table, settings_of("rounds=10 eta=0.35 subsample=0.7")));

    outcome o = {.fingerprint = print_of(model)};
    assert_ok(rt_predict(o.predictions, context, model, table, RT_PREDICT_RESPONSE));
    assert_ok(rt_evaluate(&o.loss, context, model, table, (const char *[]){"logloss"}, 1));
    cr_assert_eq(rt_settings_get(o.learning_rate, rt_model_settings(model), "learning-rate"),
                 o.learning_rate);
    rt_table_free(table);
    return o;
}

static void check_same(const outcome *got, const outcome *expected)
{
    assert_same_print(got->fingerprint, expected->fingerprint);
    assert_same_bits(got->loss, expected->loss);
    for (size_t row = 0; row < ROWS; row++)
        assert_same_bits(got->predictions[row], expected->predictions[row]);
    cr_assert_str_eq(got->learning_rate, "0.35");
}

Test(host, may_have_a_locale_with_a_decimal_comma)
{
    const char *path = write_rows();
    const outcome expected = run_everything(path);
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        cr_skip_test("needs the locale de_DE.UTF-8, which scripts/test provides");
    const outcome got = run_everything(path);
    check_same(&got, &expected);

    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    cr_assert_str_eq(half, "0,5");
}

Test(host, may_have_any_rounding_mode_and_flush_subnormals)
{
    const char *path = write_rows();
    outcome got[FLOAT_MODES];
    for (int mode = FLOAT_MODES - 1; mode >= 0; mode--) { /* so new threads inherit an odd one */
        set_float_mode(mode);
        got[mode] = run_everything(path);
        leave_float_mode(mode);
    }
    for (int mode = 0; mode < FLOAT_MODES; mode++)
        check_same(&got[mode], &got[DEFAULT_FLOAT_MODE]);
}
