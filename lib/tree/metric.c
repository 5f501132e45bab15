#include "tree/metric.h"

#include "runtime/context.h"
#include "tree/mean.h"
#include "tree/objective_rule.h"

#define LEAST_PROBABILITY 1e-16

typedef struct metric_job {
    rt_metric metric;
    const rt_model *model;
    const rt_dataset *data;
    double scale; /* of each error, before it is squared */
    size_t response_count;
    double *responses; /* a block's worth for each thread */
} metric_job;

static bool needs_classes(rt_metric metric)
{
    return metric != RT_METRIC_RMSE && metric != RT_METRIC_MAE;
}

static rt_status check_metric(rt_metric metric, rt_objective objective)
{
    if (objective == (needs_classes(metric) ? RT_OBJECTIVE_REGRESSION : RT_OBJECTIVE_MULTICLASS))
        return RT_FAIL(RT_ERROR_ARGUMENT, "the metric %s does not apply to a %s model; use %s",
                       rt_metric_name(metric), rt_objective_name(objective),
                       needs_classes(metric) ? "rmse or mae" : "mlogloss or merror");
    return RT_OK;
}

rt_status rt_check_metrics(const rt_settings *settings)
{
    for (rt_metric metric = 0; metric < RT_METRIC_COUNT; metric++)
        if ((settings->metrics | settings->stop_metrics) >> metric & 1)
            RT_TRY(check_metric(metric, (rt_objective)settings->objective));
    return RT_OK;
}

uint64_t rt_reported_metrics(const rt_model *model)
{
    static const rt_metric own_loss[] = {[RT_OBJECTIVE_REGRESSION] = RT_METRIC_RMSE,
                                         [RT_OBJECTIVE_BINARY] = RT_METRIC_LOGLOSS,
                                         [RT_OBJECTIVE_MULTICLASS] = RT_METRIC_MLOGLOSS};
    const uint64_t chosen = model->settings.metrics;
    return chosen ? chosen : UINT64_C(1) << own_loss[rt_objective_of(model)];
}

const char *rt_model_metric(const rt_model *model, size_t index)
{
    const uint64_t metrics = rt_reported_metrics(model);
    for (rt_metric metric = 0; metric < RT_METRIC_COUNT; metric++)
        if (metrics >> metric & 1 && index-- == 0)
            return rt_metric_name(metric);
    return NULL;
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
    const double miss = responses[(count - 1) * RT_BLOCK_ROWS] - label;
    switch (job->metric) {
    case RT_METRIC_RMSE:
        return (miss * job->scale) * (miss * job->scale);
    case RT_METRIC_MAE:
        return fabs(miss);
    case RT_METRIC_LOGLOSS:
    case RT_METRIC_MLOGLOSS: {
        const double p = responses[(size_t)label * RT_BLOCK_ROWS];
        return -rs_log_rule(p < LEAST_PROBABILITY ? LEAST_PROBABILITY : p);
    }
    default:
        return likeliest_class(responses, count) != (size_t)label;
    }
}

static void losses_of(double *labels, const void *job_, rt_range block, size_t thread)
{
    const metric_job *job = job_;
    double *responses = job->responses + thread * job->response_count * RT_BLOCK_ROWS;
    rt_respond(responses, rt_objective_of(job->model), job->data->margins + block.first,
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

rt_status rt_measure(double *value, const rt_context *context, const rt_model *model,
                     const rt_dataset *data, const char *name)
{
    metric_job job = {.model = model,
                      .data = data,
                      .scale = 1,
                      .response_count = rt_response_count(rt_objective_of(model), model->outputs)};
    RT_TRY(rt_metric_by_name(&job.metric, name));
    RT_TRY(check_metric(job.metric, rt_objective_of(model)));

    RT_SCOPED rt_arena scratch = {0};
    job.responses =
        RT_NEW(&scratch, double, rt_threads(context) * job.response_count * RT_BLOCK_ROWS);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_weighted_mean(value, context, &data->table, losses_of, &job));
    return job.metric == RT_METRIC_RMSE ? take_root(value, context, &job) : RT_OK;
}
