#include "tree/loss/callbacks.h"

#include "table/text/number.h"
#include "tree/data/mean.h"
#include "tree/objectives/objective_rule.h"

static bool is_custom(const rt_metric_list *list)
{
    return rt_metric_list_has(list, RT_METRIC_CUSTOM_LOSS) ||
           rt_metric_list_has(list, RT_METRIC_CUSTOM_SCORE);
}

static rt_status lacks_metric(void)
{
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "a custom metric needs a trainer that has its callback; choose another metric");
}

rt_status rt_adopt_callbacks(rt_callbacks *callbacks, rt_model *model, const rt_callbacks *given)
{
    RT_TRY(rt_copy_sized(callbacks, sizeof *callbacks, given, "rt_callbacks"));
    callbacks->term_count = rt_max(callbacks->term_count, 1);
    if (callbacks->term_count > RT_MAX_METRIC_TERMS)
        return RT_FAIL(RT_ERROR_ARGUMENT, "a metric has at most %d terms", RT_MAX_METRIC_TERMS);
    if (!callbacks->terms &&
        (is_custom(&model->settings.metrics) || is_custom(&model->settings.stop_metrics)))
        return lacks_metric();
    if (callbacks->gradients && !model->rounds)
        model->settings.callback_gradients = true;
    if (model->settings.callback_gradients && !callbacks->gradients)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model takes its gradients from a callback, so only "
                                          "a program that gives one can train or check it");
    if (callbacks->gradients && !model->settings.callback_gradients)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model was trained with its objective's gradients, "
                                          "and cannot resume with a callback's");
    return RT_OK;
}

static rt_status make_batch(rt_batch *batch, rt_arena *arena, const rt_context *context,
                            const rt_model *model, const rt_dataset *data)
{
    const size_t rows = data->table.rows, count = rt_table_labels(&data->table);
    double *labels = rt_arena_array(arena, rows, count * sizeof *labels), *by_label = NULL;
    double *margins = rt_arena_array(arena, rows, model->outputs * sizeof *margins);
    double *predictions = rt_arena_array(arena, rows, model->outputs * sizeof *predictions);
    double *weights = RT_NEW(arena, double, rows);
    uint32_t *table_rows = RT_NEW(arena, uint32_t, rows);
    RT_TRY(rt_unpack_labels(&by_label, arena, &data->table));
    for (size_t row = 0; row < rows; row++) {
        table_rows[row] = (uint32_t)rt_source_row(data, row);
        for (size_t k = 0; k < count; k++)
            labels[row * count + k] = by_label[k * rows + row];
    }
    rt_read_weights(weights, &data->table, 0, rows);
    rt_margins_by_row(margins, data, model->outputs);
    *batch = (rt_batch){rows,    model->outputs, data->given, table_rows, labels,
                        margins, data->set,      count,       weights,    predictions};
    return rt_responses_by_row(predictions, context, data, model->outputs,
                               rt_link_of_predictions(model));
}

static rt_status refuse(const char *what, double value, const rt_dataset *data, size_t row)
{
    return RT_FAIL(RT_ERROR_DATA, "%s: the callback gave the %s %s for this row",
                   rt_name_label(data, row).text, what, rt_spell_number(value).text);
}

rt_status rt_call_for_gradients(rt_gradients *const *gradients, const rt_context *context,
                                const rt_model *model, const rt_dataset *data)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t rows = data->table.rows, outputs = model->outputs;
    double *g = rt_arena_array(&scratch, rows, outputs * sizeof *g);
    double *h = rt_arena_array(&scratch, rows, outputs * sizeof *h);
    rt_batch batch;
    RT_TRY(make_batch(&batch, &scratch, context, model, data));
    if (!data->callbacks->gradients(data->callbacks->user, g, h, &batch))
        return RT_FAIL(RT_ERROR_ABORTED, "the objective's callback ended training in round %zu",
                       model->rounds);

    for (size_t row = 0, i = 0; row < rows; row++) {
        const double factor = batch.labels[row] == 1 ? model->settings.scale_pos_weight : 1;
        for (size_t k = 0; k < outputs; k++, i++) {
            if (!isfinite(g[i]))
                return refuse("gradient", g[i], data, row);
            if (!isfinite(h[i]) || h[i] < 0)
                return refuse("hessian", h[i], data, row);
            gradients[k]->pairs.host[row] =
                rt_weighted_pair(g[i], h[i], batch.weights[row] * factor);
        }
    }
    return RT_OK;
}

typedef struct term_job {
    const double *terms;
    size_t stride;
} term_job;

static void pick_terms(double *values, const void *job_, rt_range block, size_t thread)
{
    (void)thread;
    const term_job *job = job_;
    for (size_t i = 0; i < block.count; i++)
        values[i] = job->terms[(block.first + i) * job->stride];
}

rt_status rt_call_for_metric(double *value, const rt_context *context, const rt_model *model,
                             const rt_dataset *data)
{
    const rt_callbacks *c = data->callbacks;
    if (!c || !c->terms)
        return lacks_metric();
    RT_SCOPED rt_arena scratch = {0};
    double *terms = rt_arena_array(&scratch, data->table.rows, c->term_count * sizeof *terms);
    rt_batch batch;
    RT_TRY(make_batch(&batch, &scratch, context, model, data));
    if (!c->terms(c->user, terms, &batch))
        return RT_FAIL(RT_ERROR_ABORTED, "the metric's callback ended training");
    for (size_t i = 0; i < batch.rows * c->term_count; i++)
        if (isnan(terms[i]))
            return refuse("term", terms[i], data, i / c->term_count);

    double means[RT_MAX_METRIC_TERMS] = {0};
    for (size_t t = 0; t < c->term_count; t++)
        RT_TRY(rt_weighted_mean(&means[t], context, &data->table, pick_terms,
                                &(term_job){terms + t, c->term_count}));
    *value = c->combine ? c->combine(c->user, means) : means[0];
    return rt_select_device(context);
}
