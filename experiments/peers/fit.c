#include "fit.h"

#include "runtime/error.h"

/* A process fits one model, and keeps these until it ends. */
static rt_context *context;
static rt_table *table;
static rt_model *model;
static rt_trainer *trainer;

static rt_column view(const float *cells, size_t stride)
{
    return (rt_column){.size = sizeof(rt_column),
                       .type = RT_FLOAT32,
                       .cells = cells,
                       .stride = (ptrdiff_t)(stride * sizeof *cells)};
}

rt_status fit_wrap(const float *x, const uint32_t *entry_rows, const uint32_t *starts, size_t rows,
                   size_t features)
{
    RT_TRY(rt_table_create(&table, rows));
    for (size_t f = 0; f < features; f++) {
        rt_column column = starts ? view(x + starts[f], 1) : view(x + f, features);
        if (starts) {
            column.sparse = true;
            column.entry_rows = entry_rows + starts[f];
            column.entries = starts[f + 1] - starts[f];
        }
        RT_TRY(rt_table_add(table, RT_FEATURE, &column));
    }
    return RT_OK;
}

rt_status fit_bin(const float *y, int threads, const char *const *settings)
{
    rt_settings *chosen = NULL;
    RT_TRY(rt_settings_create(&chosen, NULL));
    for (; *settings; settings += 2)
        RT_TRY(rt_settings_set(chosen, settings[0], settings[1]));
    RT_TRY(rt_context_create(&context,
                             &(rt_execution){.size = sizeof(rt_execution), .threads = threads}));
    const rt_column label = view(y, 1);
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

rt_status fit_predict(double *predictions)
{
    return rt_predict(predictions, context, model, table, RT_PREDICT_RESPONSE);
}
