#include "tree/metrics/measure.h"

#include "runtime/context.h"
#include "tree/loss/callbacks.h"
#include "tree/loss/kernels.h"
#include "tree/loss/queries.h"
#include "tree/metrics/auc.h"
#include "tree/metrics/precision.h"

const char *rt_model_metric(const rt_model *model, size_t index)
{
    const rt_metric_list *chosen = &model->settings.metrics;
    if (index < chosen->count)
        return chosen->names[index];
    return index == 0 ? rt_metrics[rt_objective_of(model)->metric].name : NULL;
}

rt_status rt_prepare_to_measure(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    const rt_settings *settings = &model->settings;
    if (rt_metric_list_has(&settings->metrics, RT_METRIC_AUC) ||
        rt_metric_list_has(&settings->stop_metrics, RT_METRIC_AUC))
        RT_TRY(rt_prepare_for_auc(data, context, model));
    const rt_loss_kernels kernels = rt_loss_kernels_for(context);
    return kernels.keep_losses ? kernels.keep_losses(data, context, model) : RT_OK;
}

/* Over the rows, and over the outputs that have losses of their own. */
static rt_status mean_loss(double *value, const rt_context *context, const rt_model *model,
                           rt_dataset *data, rt_row_metric metric)
{
    rt_weighted_sums sums = {0};
    for (; metric.output < model->outputs; metric.output += rt_joint_outputs(model)) {
        metric.loss = rt_loss_of(&model->settings, metric.output);
        metric.loss.link = rt_link_of_predictions(model);
        RT_TRY(rt_loss_kernels_for(context).add_losses(&sums, context, model, data, metric));
    }
    return rt_mean_of(value, context, &data->table, &sums);
}

static rt_status measure_mean(double *value, const rt_context *context, const rt_model *model,
                              rt_dataset *data, rt_metric_kind kind)
{
    const size_t responses = rt_response_count(rt_objective_of(model)->link, model->outputs);
    rt_row_metric metric = {kind, .response_count = responses, .scale = 1};
    RT_TRY(mean_loss(value, context, model, data, metric));
    if (kind == RT_METRIC_RMSLE)
        *value = sqrt(*value);
    if (kind != RT_METRIC_RMSE)
        return RT_OK;
    const double square = *value;
    *value = sqrt(square);
    if (square >= 0x1p-900 && isfinite(square))
        return RT_OK;

    /* Errors that a double holds may have squares that it does not. */
    metric.scale = square < 1 ? 0x1p600 : 0x1p-600;
    double scaled = 0;
    RT_TRY(mean_loss(&scaled, context, model, data, metric));
    if (isfinite(scaled))
        *value = sqrt(scaled) / metric.scale;
    return RT_OK;
}

rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                     rt_dataset *data, rt_metric metric)
{
    const rt_metric_info *info = rt_info_of(metric);
    RT_TRY(rt_check_metric(&model->settings, metric));
    if (info->of_groups && model->outputs > 1)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s needs a model with one output", info->name);
    if (info->labels != rt_objective_of(model)->labels)
        RT_TRY(rt_check_labels(data, info->labels, info->name));
    switch (rt_kind_of(metric)) {
    case RT_METRIC_AUC:
        return rt_measure_auc(value, context, model, data);
    case RT_METRIC_AUCPR:
    case RT_METRIC_AVERAGE_PRECISION:
        return rt_measure_precision(value, context, model, data, rt_kind_of(metric));
    case RT_METRIC_NDCG:
    case RT_METRIC_MAP:
        RT_TRY(RT_FETCH(context, data->margins));
        if (!data->queries)
            RT_TRY(rt_queries_create(&data->queries, &data->arena, context, data, NULL));
        return rt_queries_measure(value, data->queries, data->margins.host, metric);
    case RT_METRIC_CUSTOM_LOSS:
    case RT_METRIC_CUSTOM_SCORE:
        RT_TRY(RT_FETCH(context, data->margins));
        return rt_call_for_metric(value, context, model, data);
    default:
        return measure_mean(value, context, model, data, rt_kind_of(metric));
    }
}
