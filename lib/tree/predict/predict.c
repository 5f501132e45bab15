/* The API's predictions and metrics of a table. */
#include "runtime/collective/collective.h"
#include "runtime/device/isa.h"
#include "runtime/host_state.h"
#include "tree/metrics/measure.h"
#include "tree/objectives/objective_rule.h"
#include "tree/predict/margins.h"

typedef struct output_job {
    double *predictions;
    const rt_dataset *data;
    rt_link link;
    size_t outputs, response_count;
    double *responses; /* a block's worth for each thread */
} output_job;

RT_INLINE void write_block(void *job_, size_t item, size_t thread)
{
    const output_job *job = job_;
    const size_t rows = job->data->table.rows, outputs = job->outputs;
    const rt_range block = rt_block_of(rows, RT_BLOCK_ROWS, item);
    const double *values = job->data->margins.host + block.first;
    size_t stride = rows;
    if (job->link != RT_LINK_IDENTITY) {
        double *responses = job->responses + thread * job->response_count * RT_BLOCK_ROWS;
        rt_respond(responses, job->link, values, rows, outputs, block.count, false);
        values = responses + (job->response_count - outputs) * RT_BLOCK_ROWS;
        stride = RT_BLOCK_ROWS;
    }
    for (size_t k = 0; k < outputs; k++)
        for (size_t i = 0; i < block.count; i++)
            job->predictions[(block.first + i) * outputs + k] = values[k * stride + i];
}
RT_TASK_PER_ISA(write_block);

rt_status rt_predict(double *predictions, const rt_context *context, const rt_model *model,
                     const rt_table *table, rt_prediction kind)
{
    RT_STANDARD_STATE();
    if ((unsigned)kind > RT_PREDICT_MARGIN)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown kind of prediction %d", (int)kind);
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open_features(&data, context, model, table));
    RT_TRY(rt_dataset_predict(&data, context, model, model->used_rounds));
    RT_TRY(RT_FETCH(context, data.margins));

    const size_t responses = rt_response_count(rt_objective_of(model)->link, model->outputs);
    output_job job = {
        .predictions = predictions,
        .data = &data,
        .link = kind == RT_PREDICT_MARGIN ? RT_LINK_IDENTITY : rt_objective_of(model)->link,
        .outputs = model->outputs,
        .response_count = responses,
        .responses = RT_NEW(&data.arena, double, rt_threads(context) * responses * RT_BLOCK_ROWS)};
    RT_TRY(rt_arena_status(&data.arena));
    rt_parallel_for(context, rt_ceil_div(table->rows, RT_BLOCK_ROWS),
                    write_block_for[context->execution.isa], &job);
    return RT_OK;
}

static rt_status evaluate(double *values, const rt_context *context, const rt_model *model,
                          const rt_table *table, const char *const *metrics, size_t count)
{
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_load(&data, context, model, table, model->used_rounds));
    for (size_t m = 0; m < count; m++) {
        rt_metric metric = 0;
        RT_TRY(rt_metric_by_name(&metric, metrics[m]));
        RT_TRY(rt_measure(&values[m], context, model, &data, metric));
    }
    return RT_OK;
}

rt_status rt_evaluate(double *values, const rt_context *context, const rt_model *model,
                      const rt_table *table, const char *const *metrics, size_t count)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, evaluate(values, context, model, table, metrics, count));
}
