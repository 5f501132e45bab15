/* The sets of rows that a trainer learns from and measures. */
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "table/columns/thin.h"
#include "tree/loss/class_weights.h"
#include "tree/metrics/measure.h"
#include "tree/model/vocabulary.h"
#include "tree/predict/kernels.h"
#include "tree/predict/margins.h"
#include "tree/train/agreement.h"
#include "tree/train/folds.h"
#include "tree/train/stop_vote.h"
#include "tree/train/stopping.h"
#include "tree/train/trainer.h"

/* `data` is open. */
static rt_status watch(const rt_trainer *t, rt_dataset *data, size_t set)
{
    data->set = set;
    data->callbacks = &t->callbacks;
    RT_TRY(rt_dataset_complete(data, t->context, t->model, t->model->rounds));
    RT_TRY(rt_check_watched_set(t->model, t->context, data, set));
    if (rt_votes_on_stopping(&t->model->settings))
        RT_TRY(rt_ballot_open(data, t->context, t->model, set));
    RT_TRY(rt_prepare_to_measure(data, t->context, t->model));
    return rt_predict_kernels_for(t->context).keep_features(data, t->context, t->model);
}

static rt_status prepare_training_set(rt_trainer *t, rt_dataset *data)
{
    RT_TRY(rt_renew_levels(t->model, t->context, &data->table));
    RT_TRY(rt_dataset_encode(data, t->context, &t->model->schema));
    if (!rt_on_gpu(t->context))
        RT_TRY(rt_thin_features(&data->table, &data->arena, t->context));
    RT_TRY(
        rt_check_labels(data, rt_objective_of(t->model)->labels, rt_objective_of(t->model)->name));
    RT_TRY(rt_dataset_predict(data, t->context, t->model, 0));
    RT_TRY(rt_note_training_rows(t->model, t->context, &data->table));
    t->features = t->model->schema.features;
    memcpy(t->rows_hash, t->model->rows_hash, sizeof t->rows_hash);
    t->own_weight = data->table.weight;
    return rt_weigh_classes(data, t->context, t->model);
}

rt_status rt_open_sets(rt_trainer *t, const rt_table *source)
{
    RT_TRY(RT_RESERVE(&t->arena, t->sets, 2));
    t->set_count = rt_model_holds_out(t->model) ? 2 : 1;
    rt_dataset *data = &t->sets[0], *held = &t->sets[1];
    data->callbacks = &t->callbacks;
    RT_TRY(rt_dataset_open(data, t->context, t->model, source, true));
    RT_TRY(rt_hold_out(data, held, t->context, t->model));
    RT_TRY(prepare_training_set(t, data));
    return t->set_count > 1 ? watch(t, held, 1) : RT_OK;
}

static rt_status add_watched_set(rt_trainer *t, const rt_table *table)
{
    if (rt_model_holds_out(t->model))
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "the rows that are held out are the validation set; give no other, or hold none out");
    RT_TRY(RT_RESERVE(&t->arena, t->sets, t->set_count + 1));
    rt_dataset *data = &t->sets[t->set_count];
    *data = (rt_dataset){0};
    rt_status status = rt_dataset_open(data, t->context, t->model, table, false);
    if (status == RT_OK)
        status = watch(t, data, t->set_count);
    if (status == RT_OK)
        t->set_count++;
    else
        rt_dataset_close(data);
    return status;
}

rt_status rt_trainer_watch(rt_trainer *t, const rt_table *table)
{
    RT_STANDARD_STATE();
    RT_TRY(rt_check_trainer(t));
    return rt_abort_on_failure(t->context, add_watched_set(t, table));
}

static rt_dataset rows_of_set(const rt_trainer *t, size_t set)
{
    rt_dataset rows = rt_same_rows(&t->sets[set]);
    if (set == 0)
        rows.table.weight = t->own_weight;
    return rows;
}

/* A set with the model's predictions as its margins. */
static rt_status find_set(rt_dataset **data, const rt_trainer *t, size_t set)
{
    if (set >= t->set_count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no set %zu among %zu", set, t->set_count);
    RT_TRY(rt_check_trainer(t));
    *data = set == 0 && t->predicted ? t->predicted : &t->sets[set];
    if (!(*data)->source)
        **data = rows_of_set(t, 0);
    return rt_dataset_predict(*data, t->context, t->model, t->model->rounds);
}

rt_status rt_trainer_margins(double *margins, const rt_trainer *t, size_t set)
{
    RT_STANDARD_STATE();
    rt_dataset *data = NULL;
    RT_TRY(find_set(&data, t, set));
    RT_TRY(RT_FETCH(t->context, data->margins));
    rt_margins_by_row(margins, data, t->model->outputs);
    return RT_OK;
}

rt_status rt_trainer_metric(double *value, const rt_trainer *t, size_t set, const char *name)
{
    RT_STANDARD_STATE();
    rt_metric metric = 0;
    rt_dataset *data = NULL;
    RT_TRY(rt_metric_by_name(&metric, name));
    RT_TRY(find_set(&data, t, set));
    return rt_abort_on_failure(t->context, rt_measure(value, t->context, t->model, data, metric));
}

static rt_status measure_used_rounds(double *value, const rt_trainer *t, size_t set,
                                     const char *name)
{
    RT_SCOPED_DATASET rt_dataset data = rows_of_set(t, set);
    rt_metric metric = 0;
    RT_TRY(rt_metric_by_name(&metric, name));
    RT_TRY(rt_check_trainer(t));
    RT_TRY(rt_dataset_predict(&data, t->context, t->model, t->model->used_rounds));
    return rt_measure(value, t->context, t->model, &data, metric);
}

rt_status rt_trainer_evaluate(double *value, const rt_trainer *t, size_t set, const char *name)
{
    RT_STANDARD_STATE();
    if (t->model->used_rounds == t->model->rounds || set >= t->set_count)
        return rt_trainer_metric(value, t, set, name);
    return rt_abort_on_failure(t->context, measure_used_rounds(value, t, set, name));
}
