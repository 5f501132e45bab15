#include "tree/predict/margins.h"

#include "runtime/threads/parallel.h"
#include "tree/predict/kernels.h"

enum { FILLED_ROWS = 2048 };

typedef struct filling {
    double *margins;
    double value;
} filling;

/* In parallel, as memory is placed near the thread that first touches it. */
static void fill_block(void *filling_, rt_range block, size_t thread)
{
    (void)thread;
    const filling f = *(const filling *)filling_;
    for (size_t row = block.first; row < block.first + block.count; row++)
        f.margins[row] = f.value;
}

/* A table's own base margins take the place of the model's. */
static rt_status start_margins(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    const rt_table *source = data->source;
    const size_t rows = data->table.rows, given = rt_table_base_margins(source);
    if (given != model->outputs && (given || model->schema.base_margin_count))
        return RT_FAIL(
            RT_ERROR_DATA,
            "%s has %zu columns of base margins, and the model needs %zu: one for each output",
            rt_name_table(source).text, given, model->outputs);
    for (size_t k = 0; k < model->outputs; k++) {
        double *margins = data->margins.host + k * rows;
        if (!given) {
            rt_parallel_for_blocks(context, rows, FILLED_ROWS, fill_block,
                                   &(filling){margins, model->base_margins[k]});
            continue;
        }
        rt_column_read(margins, rt_table_base_margin(&data->table, k), 0, rows);
        for (size_t row = 0; row < rows; row++) {
            margins[row] += 0.0;
            if (!isfinite(margins[row]))
                return RT_FAIL(
                    RT_ERROR_DATA,
                    "%s: the base margin is missing or infinite; correct it, or remove the row",
                    rt_name_cell(source, rt_table_base_margin(source, k), rt_source_row(data, row))
                        .text);
        }
    }
    return RT_OK;
}

rt_status rt_dataset_predict(rt_dataset *data, const rt_context *context, const rt_model *model,
                             size_t rounds)
{
    if (!data->margins.host) {
        RT_TRY(
            RT_NEW_MIRROR(data->margins, &data->arena, context, data->table.rows * model->outputs));
        RT_TRY(start_margins(data, context, model));
        RT_TRY(RT_SEND(context, data->margins));
    }
    const rt_range lacking = {data->rounds, rounds - data->rounds};
    if (lacking.count)
        RT_TRY(rt_predict_kernels_for(context).add_rounds(data, context, model, lacking));
    data->rounds = rounds;
    return RT_OK;
}

rt_status rt_dataset_complete(rt_dataset *data, const rt_context *context, const rt_model *model,
                              size_t rounds)
{
    RT_TRY(rt_dataset_encode(data, context, &model->schema));
    RT_TRY(rt_check_labels(data, rt_objective_of(model)->labels, rt_objective_of(model)->name));
    return rt_dataset_predict(data, context, model, rounds);
}

rt_status rt_dataset_load(rt_dataset *data, const rt_context *context, const rt_model *model,
                          const rt_table *table, size_t rounds)
{
    RT_TRY(rt_dataset_open(data, context, model, table, false));
    return rt_dataset_complete(data, context, model, rounds);
}
