/* Gradients: each thread applies the objective's rules to blocks of one row. */
#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "tree/loss/kernels.h"
}

namespace rt
{
namespace
{

struct gradient_job {
    rt_pair **pairs; /* of each output */
    const double *margins;
    double *labels, *weights; /* the latter may be NULL */
    size_t rows, outputs;

    /* A row's responses for each thread. RT_BLOCK_ROWS threads share a block of the rules' layout.
     */
    double *responses;
    size_t response_count;
};

RS_KERNEL differentiate_rows(gradient_job job, rt_loss loss)
{
    const size_t thread = simt::grid_thread();
    double *responses = job.responses +
                        thread / RT_BLOCK_ROWS * job.response_count * RT_BLOCK_ROWS +
                        thread % RT_BLOCK_ROWS;
    for (size_t row = thread; row < job.rows; row += simt::grid_threads()) {
        const double label = job.labels[row], weight = job.weights ? job.weights[row] : 1;
        rt_respond(responses, loss.link, job.margins + row, job.rows, job.outputs, 1, false);
        const rt_row_block block = {job.margins + row, responses, &label, &weight, 1,
                                    job.outputs,       false};
        for (size_t k = 0; k < job.outputs; k++)
            rt_differentiate(job.pairs[k] + row, loss, block, k);
    }
}

simt::shape shape_for(const rt_context *context, size_t rows)
{
    return blocks(context, rt_min(threads(context, rows).blocks, device_blocks(context)));
}

rt_status send_column(double **cells, rt_arena *arena, const rt_context *context,
                      const rt_column *column, size_t rows)
{
    RT_TRY(rt_column_unpack(cells, arena, context, column, rows));
    return rt_move_to_device(cells, arena, context, rows * sizeof **cells);
}

} // namespace

rt_status keep_labels(rt_dataset *data, const rt_context *context, const rt_model *model,
                      rt_gradients *const *gradients)
{
    rt_arena *arena = &data->arena;
    const rt_table *table = &data->table;
    gradient_job *job = nullptr;
    RT_TRY(create(&job, &data->kept_labels, arena));
    job->margins = data->margins.device;
    job->rows = table->rows;
    job->outputs = model->outputs;
    job->response_count = rt_response_count(rt_objective_of(model)->link, model->outputs);
    RT_TRY(send_column(&job->labels, arena, context, &table->label, table->rows));
    if (rt_table_weight(table))
        RT_TRY(send_column(&job->weights, arena, context, &table->weight, table->rows));

    const simt::shape shape = shape_for(context, table->rows);
    const size_t shared_blocks = rt_ceil_div(shape.blocks * shape.threads, RT_BLOCK_ROWS);
    RT_TRY(RT_NEW_ON_DEVICE(job->responses, arena, context,
                            shared_blocks * job->response_count * RT_BLOCK_ROWS));
    job->pairs = RT_NEW(arena, rt_pair *, model->outputs);
    RT_TRY(rt_arena_status(arena));
    for (size_t k = 0; k < model->outputs; k++)
        job->pairs[k] = gradients[k]->pairs.device;
    return rt_move_to_device(&job->pairs, arena, context, model->outputs * sizeof(rt_pair *));
}

rt_status differentiate(rt_gradients *const * /* kept */, const rt_context *context,
                        const rt_model *model, const rt_dataset *data)
{
    const auto *job = static_cast<const gradient_job *>(data->kept_labels);
    return launch(differentiate_rows, shape_for(context, job->rows), *job,
                  rt_loss_of(&model->settings));
}

} // namespace rt

void rt_loss_use_cuda(rt_loss_kernels *kernels)
{
    kernels->keep_labels = rt::keep_labels;
    kernels->differentiate = rt::differentiate;
}
