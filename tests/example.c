/* Trains on arrays in memory, saves the model, and predicts.
 * usage: example MODEL */
#include <reprotree/tree.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 6, FEATURES = 2 };

static const double x[ROWS][FEATURES] = {{50, 1}, {65, 2}, {80, 2}, {95, 3}, {120, 4}, {150, 5}};
static const double y[ROWS] = {110, 150, 175, 230, 290, 360};

static void check(rt_status status)
{
    if (status != RT_OK) {
        fprintf(stderr, "%s\n", rt_error_message());
        exit(2);
    }
}

int main(int argc, char **argv)
{
    rt_table *table = NULL;
    check(rt_table_create(&table, ROWS));
    for (size_t f = 0; f < FEATURES; f++) {
        const rt_column feature = {.size = sizeof feature, .cells = &x[0][f], .stride = sizeof *x};
        check(rt_table_add(table, RT_FEATURE, &feature));
    }
    const rt_column label = {.size = sizeof label, .cells = y, .stride = sizeof *y};
    check(rt_table_add(table, RT_LABEL, &label));

    rt_context *context = NULL;
    rt_settings *settings = NULL;
    rt_model *model = NULL;
    check(rt_context_create(&context, NULL));
    check(rt_settings_create(&settings, NULL));
    check(rt_settings_set(settings, "max-depth", "3"));
    check(rt_train(&model, context, table, settings));
    check(rt_model_save(model, argc > 1 ? argv[1] : "model.json"));

    char fingerprint[RT_FINGERPRINT_BYTES];
    double predictions[ROWS];
    rt_model_fingerprint(fingerprint, model);
    check(rt_predict(predictions, context, model, table, RT_PREDICT_RESPONSE));
    printf("%s %.17g\n", fingerprint, predictions[0]);

    rt_model_free(model);
    rt_settings_free(settings);
    rt_context_free(context);
    rt_table_free(table);
}
