#include "tree/metrics/measure.h"

#include "runtime/context.h"
#include "tree/data/mean.h"
#include "tree/loss/callbacks.h"
#include "tree/loss/queries.h"
#include "tree/metrics/auc.h"
#include "tree/objectives/metric_rule.h"

#define LEAST_PROBABILITY 1e-16

typedef struct metric_job {
    rt_metric_kind kind;
    rt_loss loss;
    const rt_model *model;
    const rt_dataset *data;
    double scale; /* of each error, before it is squared */
    size_t response_count;
    double *responses; /* a block's worth for each thread */
} metric_job;

const char *rt_model_metric(const rt_model *model, size_t index)
{
    const rt_metric_list *chosen = &model->settings.metrics;
    if (index < chosen->count)
        return chosen->names[index];
    return index == 0 ? rt_metrics[rt_objective_of(model)->metric].name : NULL;
}

/* Ties go to the earlier class. */
static size_t likeliest_class(const double *responses, size_t classes)
{
    size_t best = 0;
    for (size_t k = 1; k < classes; k++)
        if (responses[k * RT_BLOCK_ROWS] > responses[best * RT_BLOCK_ROWS])
            best = k;
    return best;
}

static double loss_of(const metric_job *job, const double *responses, double label)
{
    const size_t count = job->response_count;
    const double response = responses[(count - 1) * RT_BLOCK_ROWS], miss = response - label;
    switch (job->kind) {
    case RT_METRIC_RMSE:
        return (miss * job->scale) * (miss * job->scale);
    case RT_METRIC_LOGLOSS:
    case RT_METRIC_MLOGLOSS: {
        const double p = responses[(size_t)label * RT_BLOCK_ROWS];
        return -rs_log_rule(p < LEAST_PROBABILITY ? LEAST_PROBABILITY : p);
    }
    case RT_METRIC_ERROR:
    case RT_METRIC_MERROR:
        return likeliest_class(responses, count) != (size_t)label;
    default:
        return rt_value_loss(job->kind, job->loss, response, label);
    }
}

static void losses_of(double *labels, const void *job_, rt_range block, size_t thread)
{
    const metric_job *job = job_;
    double *responses = job->responses + thread * job->response_count * RT_BLOCK_ROWS;
    rt_respond(responses, rt_objective_of(job->model)->link, job->data->margins.host + block.first,
               job->data->table.rows, job->model->outputs, block.count, false);
    for (size_t i = 0; i < block.count; i++)
        labels[i] = loss_of(job, responses + i, labels[i]);
}

/* Errors that a double holds may have squares that it does not. */
static rt_status take_root(double *value, const rt_context *context, metric_job *job)
{
    const double square = *value;
    *value = sqrt(square);
    if (square >= 0x1p-900 && isfinite(square))
        return RT_OK;
    job->scale = square < 1 ? 0x1p600 : 0x1p-600;
    double scaled = 0;
    RT_TRY(rt_weighted_mean(&scaled, context, &job->data->table, losses_of, job));
    if (isfinite(scaled))
        *value = sqrt(scaled) / job->scale;
    return RT_OK;
}

static rt_status measure_mean(double *value, const rt_context *context, const rt_model *model,
                              const rt_dataset *data, rt_metric_kind kind)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t responses = rt_response_count(rt_objective_of(model)->link, model->outputs);
    metric_job job = {
        .kind = kind,
        .loss = rt_loss_of(&model->settings),
        .model = model,
        .data = data,
        .scale = 1,
        .response_count = responses,
        .responses = RT_NEW(&scratch, double, rt_threads(context) * responses * RT_BLOCK_ROWS)};
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_weighted_mean(value, context, &data->table, losses_of, &job));
    return kind == RT_METRIC_RMSE ? take_root(value, context, &job) : RT_OK;
}

rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                     rt_dataset *data, rt_metric metric)
{
    const rt_metric_info *info = rt_info_of(metric);
    RT_TRY(rt_check_metric(&model->settings, metric));
    if (info->labels != rt_objective_of(model)->labels)
        RT_TRY(rt_check_labels(data, info->labels, info->name));
    RT_TRY(RT_FETCH(context, data->margins));
    switch (rt_kind_of(metric)) {
    case RT_METRIC_AUC:
        return rt_measure_auc(value, context, model, data);
    case RT_METRIC_NDCG:
        if (!data->queries)
            RT_TRY(rt_queries_create(&data->queries, &data->arena, context, data, NULL));
        return rt_queries_ndcg(value, data->queries, data->margins.host, rt_cutoff_of(metric));
    case RT_METRIC_CUSTOM_LOSS:
    case RT_METRIC_CUSTOM_SCORE:
        return rt_call_for_metric(value, context, model, data);
    default:
        return measure_mean(value, context, model, data, rt_kind_of(metric));
    }
}
