/* Gradients and losses: each task applies the objective's rules to blocks of rows. */
#include "runtime/device/isa.h"
#include "tree/loss/kernels.h"
#include "tree/objectives/objective_rule.h"

enum { ITEM_TERMS = 8192 };

typedef struct gradient_job {
    rt_gradients *const *gradients;
    const rt_model *model;
    const rt_table *table;
    const double *margins;
    size_t item_rows;
    double *responses; /* a block's worth for each thread */
    size_t response_count;
} gradient_job;

/* A column may lie strided across a far larger array. */
static rt_status pack_column(rt_column *column, rt_arena *arena, const rt_context *context,
                             size_t rows)
{
    if (!column->size ||
        (!column->sparse && column->stride > 0 && column->stride <= (ptrdiff_t)sizeof(double)))
        return RT_OK;
    double *cells = NULL;
    RT_TRY(rt_column_unpack(&cells, arena, context, column, rows));
    column->type = RT_FLOAT64;
    column->cells = cells;
    column->stride = sizeof *cells;
    column->sparse = false;
    return RT_OK;
}

static rt_status keep_labels(rt_dataset *data, const rt_context *context, const rt_model *model,
                             rt_gradients *const *gradients)
{
    (void)model;
    (void)gradients;
    for (size_t k = 0; k < rt_table_labels(&data->table); k++)
        RT_TRY(pack_column(rt_side(&data->table, rt_side_of_label(k)), &data->arena, context,
                           data->table.rows));
    return pack_column(&data->table.weight, &data->arena, context, data->table.rows);
}

RT_INLINE void differentiate_rows(void *job_, size_t item, size_t thread)
{
    const gradient_job *job = job_;
    const bool system_exp = rt_relaxes(&job->model->settings, RT_RELAX_LIBM);
    const size_t joint = rt_joint_outputs(job->model), rows = job->table->rows;
    const rt_range range = rt_block_of(rows, job->item_rows, item);
    double *responses = job->responses + thread * job->response_count * RT_BLOCK_ROWS;

    for (size_t done = 0; done < range.count; done += RT_BLOCK_ROWS) {
        const size_t first = range.first + done, count = rt_min(RT_BLOCK_ROWS, range.count - done);
        double labels[RT_BLOCK_ROWS], weights[RT_BLOCK_ROWS];
        rt_read_weights(weights, job->table, first, count);
        for (size_t output = 0; output < job->model->outputs; output += joint) {
            const rt_loss loss = rt_loss_of(&job->model->settings, output);
            const double *margins = job->margins + output * rows + first;
            rt_column_read(labels, rt_label_for(job->table, output), first, count);
            rt_respond(responses, loss.link, margins, rows, joint, count, system_exp);
            const rt_row_block block = {margins, responses, labels,    weights,
                                        count,   joint,     system_exp};
            for (size_t k = 0; k < joint; k++)
                rt_differentiate(job->gradients[output + k]->pairs.host + first, loss, block, k);
        }
    }
}
RT_TASK_PER_ISA(differentiate_rows);

static rt_status differentiate(rt_gradients *const *gradients, const rt_context *context,
                               const rt_model *model, const rt_dataset *data)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t responses = rt_response_count(rt_objective_of(model)->link, model->outputs);
    gradient_job job = {
        .gradients = gradients,
        .model = model,
        .table = &data->table,
        .margins = data->margins.host,
        .item_rows = rt_max(ITEM_TERMS / model->outputs, RT_BLOCK_ROWS),
        .responses = RT_NEW(&scratch, double, rt_threads(context) * responses * RT_BLOCK_ROWS),
        .response_count = responses};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(data->table.rows, job.item_rows),
                    differentiate_rows_for[context->execution.isa], &job);
    return RT_OK;
}

typedef struct loss_job {
    rt_row_metric metric;
    const rt_dataset *data;
    size_t outputs;
    double *responses; /* a block's worth for each thread */
} loss_job;

static void losses_of(double *labels, const void *job_, rt_range block, size_t thread)
{
    const loss_job *job = job_;
    double *responses = job->responses + thread * job->metric.response_count * RT_BLOCK_ROWS;
    rt_respond(responses, job->metric.loss.link, job->data->margins.host + block.first,
               job->data->table.rows, job->outputs, block.count, false);
    for (size_t i = 0; i < block.count; i++)
        labels[i] = rt_row_loss(&job->metric, responses + i, labels[i]);
}

static rt_status add_losses(rt_weighted_sums *sums, const rt_context *context,
                            const rt_model *model, rt_dataset *data, rt_row_metric metric)
{
    RT_SCOPED rt_arena scratch = {0};
    const loss_job job = {
        metric, data, model->outputs,
        RT_NEW(&scratch, double, rt_threads(context) * metric.response_count * RT_BLOCK_ROWS)};
    RT_TRY(rt_arena_status(&scratch));
    const rt_table table = rt_table_for(&data->table, metric.output);
    return rt_add_weighted(sums, context, &table, losses_of, &job);
}

const rt_loss_kernels rt_cpu_loss_kernels = {
    .keep_labels = keep_labels, .differentiate = differentiate, .add_losses = add_losses};
