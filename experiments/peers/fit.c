#include "fit.h"

#include "runtime/error.h"

/* A process fits one model, and keeps these until it ends. */
static rt_context *context;
static rt_model *model;
static rt_trainer *trainer;

static rt_column view(const float *cells, size_t stride)
{
    return (rt_column){.size = sizeof(rt_column),
                       .type = RT_FLOAT32,
                       .cells = cells,
                       .stride = (ptrdiff_t)(stride * sizeof *cells)};
}

static rt_status wrap(rt_table **table, const float *x, size_t rows, size_t features)
{
    RT_TRY(rt_table_create(table, rows));
    for (size_t f = 0; f < features; f++) {
        const rt_column column = view(x + f, features);
        RT_TRY(rt_table_add(*table, RT_FEATURE, &column));
    }
    return RT_OK;
}

rt_status fit_bin(const float *x, const float *y, size_t rows, size_t features, int threads,
                  const char *const *settings)
{
    rt_settings *chosen = NULL;
    RT_TRY(rt_settings_create(&chosen, NULL));
    for (; *settings; settings += 2)
        RT_TRY(rt_settings_set(chosen, settings[0], settings[1]));
    RT_TRY(rt_context_create(&context,
                             &(rt_execution){.size = sizeof(rt_execution), .threads = threads}));
    rt_table *table = NULL;
    const rt_column label = view(y, 1);
    RT_TRY(wrap(&table, x, rows, features));
    RT_TRY(rt_table_add(table, RT_LABEL, &label));
    RT_TRY(rt_model_create(&model, context, table, chosen));
    return rt_trainer_create(&trainer, context, model, table);
}

rt_status fit_boost(void)
{
    while (rt_model_rounds(model) < rt_model_planned_rounds(model))
        RT_TRY(rt_trainer_step(trainer));
    return RT_OK;
}

rt_status fit_predict(double *predictions, const float *x, size_t rows, size_t features)
{
    rt_table *table = NULL;
    RT_TRY(wrap(&table, x, rows, features));
    return rt_predict(predictions, context, model, table, RT_PREDICT_RESPONSE);
}
