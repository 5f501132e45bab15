/* Gradients and losses: each thread applies the objective's rules to blocks of one row. */
#include "reprosum/cuda/tally.cuh"
#include "tree/loss/cuda/rows.cuh"

extern "C" {
#include "tree/loss/kernels.h"
}

namespace rt
{
namespace
{

struct kept_rows {
    labelled_rows rows;
    rt_pair **pairs; /* of each output, if they are trained on */

    /* Once a metric has been asked for. */
    double *losses;
    rs::tally *tally;
    rs_exact weight; /* of all */
};

RS_KERNEL differentiate_rows(rt_pair *const *pairs, labelled_rows rows, rt_loss loss)
{
    for (size_t row = simt::grid_thread(); row < rows.count; row += simt::grid_threads()) {
        const double label = rows.labels[row], weight = rows.weight_of(row);
        const rt_row_block block = {rows.margins + row,
                                    rows.respond(row, loss.link),
                                    &label,
                                    &weight,
                                    1,
                                    rows.responses.outputs,
                                    false};
        for (size_t k = 0; k < rows.responses.outputs; k++)
            rt_differentiate(pairs[k] + row, loss, block, k);
    }
}

RS_KERNEL weigh_losses(double *losses, labelled_rows rows, rt_row_metric metric)
{
    for (size_t row = simt::grid_thread(); row < rows.count; row += simt::grid_threads())
        losses[row] = rt_row_loss(&metric, rows.respond(row, metric.loss.link), rows.labels[row]) *
                      rows.weight_of(row);
}

rt_status send_column(double **cells, rt_arena *arena, const rt_context *context,
                      const rt_column *column, size_t rows)
{
    RT_TRY(rt_column_unpack(cells, arena, context, column, rows));
    return rt_move_to_device(cells, arena, context, rows * sizeof **cells);
}

rt_status keep_rows(kept_rows **kept, rt_dataset *data, const rt_context *context,
                    const rt_model *model)
{
    *kept = static_cast<kept_rows *>(data->kept_labels);
    if (*kept)
        return RT_OK;
    rt_arena *arena = &data->arena;
    const rt_table *table = &data->table;
    labelled_rows rows = {.margins = data->margins.device, .count = table->rows};
    RT_TRY(rt_unpack_labels(&rows.labels, arena, table));
    RT_TRY(rt_move_to_device(&rows.labels, arena, context,
                             rt_table_labels(table) * table->rows * sizeof(double)));
    if (rt_table_weight(table))
        RT_TRY(send_column(&rows.weights, arena, context, &table->weight, table->rows));
    RT_TRY(rows.responses.create(arena, context, one_wave(context, table->rows),
                                 rt_objective_of(model)->link, model->outputs));
    RT_TRY(create(kept, &data->kept_labels, arena));
    (*kept)->rows = rows;
    return RT_OK;
}

labelled_rows with_label_for(const kept_rows *kept, const rt_dataset *data, size_t output)
{
    labelled_rows rows = kept->rows;
    rows.labels += data->table.later_label_count ? output * rows.count : 0;
    return rows;
}

} // namespace

rt_status find_labelled_rows(labelled_rows *rows, rt_dataset *data, const rt_context *context,
                             const rt_model *model)
{
    kept_rows *kept = nullptr;
    RT_TRY(keep_rows(&kept, data, context, model));
    *rows = kept->rows;
    return RT_OK;
}

rt_status keep_labels(rt_dataset *data, const rt_context *context, const rt_model *model,
                      rt_gradients *const *gradients)
{
    kept_rows *kept = nullptr;
    RT_TRY(keep_rows(&kept, data, context, model));
    kept->pairs = RT_NEW(&data->arena, rt_pair *, model->outputs);
    RT_TRY(rt_arena_status(&data->arena));
    for (size_t k = 0; k < model->outputs; k++)
        kept->pairs[k] = gradients[k]->pairs.device;
    return rt_move_to_device(&kept->pairs, &data->arena, context,
                             model->outputs * sizeof(rt_pair *));
}

rt_status differentiate(rt_gradients *const * /* kept */, const rt_context *context,
                        const rt_model *model, const rt_dataset *data)
{
    const auto *kept = static_cast<const kept_rows *>(data->kept_labels);
    for (size_t output = 0; output < model->outputs; output += rt_joint_outputs(model)) {
        labelled_rows rows = with_label_for(kept, data, output);
        rows.margins += output * rows.count;
        rows.responses.outputs = rt_joint_outputs(model);
        RT_TRY(launch(differentiate_rows, one_wave(context, rows.count), kept->pairs + output, rows,
                      rt_loss_of(&model->settings, output)));
    }
    return RT_OK;
}

rt_status keep_losses(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    kept_rows *kept = nullptr;
    RT_TRY(keep_rows(&kept, data, context, model));
    if (kept->losses)
        return RT_OK;
    rt_weighted_sums sums = {};
    RT_TRY(rt_add_weighted(&sums, context, &data->table, nullptr, nullptr));
    kept->weight = sums.weights;
    RT_TRY(RT_NEW_ON_DEVICE(kept->tally, &data->arena, context, 1));
    return RT_NEW_ON_DEVICE(kept->losses, &data->arena, context, kept->rows.count);
}

rt_status add_losses(rt_weighted_sums *sums, const rt_context *context, const rt_model *model,
                     rt_dataset *data, rt_row_metric metric)
{
    RT_TRY(keep_losses(data, context, model));
    const auto *kept = static_cast<const kept_rows *>(data->kept_labels);
    RT_TRY(launch(weigh_losses, one_wave(context, kept->rows.count), kept->losses,
                  with_label_for(kept, data, metric.output), metric));
    rs_exact_merge(&sums->weights, &kept->weight);
    const rs::pass_setting on = {nullptr, block_threads(context), 0, context->gpu.processors,
                                 kept->tally};
    return checked(rs::add_doubles(&sums->terms, on, kept->losses, kept->rows.count));
}

} // namespace rt

void rt_loss_use_cuda(rt_loss_kernels *kernels)
{
    kernels->keep_labels = rt::keep_labels;
    kernels->differentiate = rt::differentiate;
    kernels->keep_losses = rt::keep_losses;
    kernels->add_losses = rt::add_losses;
}
