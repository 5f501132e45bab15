#include "fit.h"

#include "runtime/messages/error.h"

#include <string.h>

/* A process fits one model, and keeps these until it ends. */
static rt_context *context;
static rt_array array;
static const bool *are_categorical;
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

rt_status fit_open(int threads, const char *isa, bool on_openmp)
{
    rt_execution execution = {.size = sizeof execution,
                              .threads = threads,
                              .schedule = on_openmp ? RT_SCHEDULE_OPENMP : RT_SCHEDULE_DYNAMIC};
    while (execution.isa < RT_ISA_COUNT && strcmp(rt_isa_name(execution.isa), isa) != 0)
        execution.isa++;
    return rt_context_create(&context, &execution);
}

rt_status fit_wrap(const float *x, const uint32_t *columns, const int64_t *starts, size_t rows,
                   size_t features, const bool *categorical)
{
    const ptrdiff_t bytes = sizeof *x;
    array = (rt_array){sizeof array,
                       rows,
                       features,
                       .type = RT_FLOAT32,
                       .cells = x,
                       .row_stride = bytes * (ptrdiff_t)features,
                       .column_stride = bytes,
                       .starts = starts,
                       .indices = columns};
    are_categorical = categorical;
    return RT_OK;
}

static rt_status make_table(void)
{
    if (array.starts)
        return rt_table_from_array(&table, &array);
    RT_TRY(rt_table_create(&table, array.rows));
    for (size_t f = 0; f < array.columns; f++) {
        rt_column column = view((const float *)array.cells + f, array.columns);
        column.categorical = are_categorical[f];
        RT_TRY(rt_table_add(table, RT_FEATURE, &column));
    }
    return RT_OK;
}

rt_status fit_bin(const float *y, const float *weights, const char *const *settings)
{
    rt_settings *chosen = NULL;
    RT_TRY(rt_settings_create(&chosen, NULL));
    for (; *settings; settings += 2)
        RT_TRY(rt_settings_set(chosen, settings[0], settings[1]));
    RT_TRY(make_table());
    const rt_column label = view(y, 1), weight = view(weights, 1);
    RT_TRY(rt_table_add(table, RT_LABEL, &label));
    if (weights)
        RT_TRY(rt_table_add(table, RT_WEIGHT, &weight));
    RT_TRY(rt_model_create(&model, context, table, chosen));
    return rt_trainer_create(&trainer, context, model, table);
}

rt_status fit_round(void)
{
    return rt_trainer_step(trainer);
}

rt_status fit_predict(double *predictions)
{
    return rt_predict_array(predictions, context, model, &array, RT_PREDICT_RESPONSE);
}

rt_status fit_read(const char *path)
{
    const rt_read_options options = {.size = sizeof options, .label = "0"};
    rt_table_free(table);
    return rt_table_read(&table, context, &path, 1, &options);
}

rt_status fit_last_column(double *values, size_t rows)
{
    if (rows != rt_table_rows(table))
        return RT_FAIL(RT_ERROR_DATA, "%zu rows were read, not %zu", rt_table_rows(table), rows);
    rt_column_read(values, rt_table_feature(table, rt_table_features(table) - 1), 0, rows);
    return RT_OK;
}
