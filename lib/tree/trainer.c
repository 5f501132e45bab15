/* Boosting: gradients, one tree for each output, and the margins of every watched table. */
#include "runtime/collective.h"
#include "runtime/host_state.h"
#include "tree/agreement.h"
#include "tree/callbacks.h"
#include "tree/grower.h"
#include "tree/metric.h"
#include "tree/objective.h"
#include "tree/queries.h"
#include "tree/stop_vote.h"
#include "tree/stopping.h"

struct rt_trainer {
    rt_arena arena;
    const rt_context *context;
    rt_model *model;
    rt_dataset *sets; /* the training table, then the watched ones */
    size_t set_count;

    rt_callbacks callbacks;

    rt_cuts *cuts;
    rt_cuts *round_cuts; /* with approx; they have the same segments */
    rt_matrix *matrix;
    rt_gradients **gradients; /* one for each output */
    size_t gradient_count;
    rt_sampler sampler;
    rt_growth_rules rules;
    rt_grower *grower;
    bool warned, failed;
};

static rt_status watch(const rt_trainer *t, rt_dataset *data)
{
    RT_TRY(rt_check_watched_set(t->model, t->context, data, t->set_count));
    if (rt_votes_on_stopping(&t->model->settings))
        RT_TRY(rt_ballot_open(data, t->context, t->model, t->set_count));
    return rt_tree_kernels_for(t->context).keep_features(data, t->context, t->model);
}

static rt_status add_set(rt_trainer *t, const rt_table *table)
{
    RT_TRY(RT_RESERVE(&t->arena, t->sets, t->set_count + 1));
    rt_dataset *data = &t->sets[t->set_count];
    *data = (rt_dataset){.callbacks = &t->callbacks};
    rt_status status = rt_dataset_load(data, t->context, t->model, table, t->model->rounds);
    if (status == RT_OK && t->set_count > 0)
        status = watch(t, data);
    if (status == RT_OK)
        t->set_count++;
    else
        rt_dataset_close(data);
    return status;
}

static rt_status cut_features(rt_cuts **cuts, const rt_trainer *t, const rt_table *table)
{
    const rt_settings *settings = &t->model->settings;
    const rt_cut_options options = {.size = sizeof options,
                                    .max_bin = (int)settings->max_bin,
                                    .positional = rt_relaxes(settings, RT_RELAX_BINS),
                                    .every_value = settings->tree_method == RT_METHOD_EXACT};
    return rt_cuts_compute(cuts, t->context, table, &options);
}

static rt_status bin_features(rt_trainer *t, const rt_cuts *cuts)
{
    RT_TRY(rt_matrix_create(&t->matrix, t->context, &t->sets[0].table, cuts));
    return rt_grower_create(&t->grower, &t->rules, t->matrix);
}

static void drop_bins(rt_trainer *t)
{
    rt_grower_free(t->grower);
    rt_matrix_free(t->matrix);
    rt_cuts_free(t->round_cuts);
    t->grower = NULL;
    t->matrix = NULL;
    t->round_cuts = NULL;
}

/* Each row weighs the sum of its unrounded hessians. */
static rt_status cut_by_hessians(rt_trainer *t)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_table weighted = t->sets[0].table;
    double *weights = RT_NEW(&scratch, double, weighted.rows);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t k = 0; k < t->model->outputs; k++)
        RT_TRY(RT_FETCH(t->context, t->gradients[k]->pairs));
    for (size_t row = 0; row < weighted.rows; row++) {
        for (size_t k = 0; k < t->model->outputs; k++)
            weights[row] += rt_sum_value(RT_SUMS_FLOAT64, t->gradients[k]->pairs.host[row].hessian);
        weights[row] = fmax(weights[row], DBL_TRUE_MIN);
    }
    weighted.weight =
        (rt_column){.size = sizeof(rt_column), .cells = weights, .stride = sizeof *weights};
    drop_bins(t);
    RT_TRY(cut_features(&t->round_cuts, t, &weighted));
    return bin_features(t, t->round_cuts);
}

static rt_status set_rules(rt_trainer *t)
{
    const rt_table *table = &t->sets[0].table;
    t->rules = (rt_growth_rules){.context = t->context, .model = t->model, .sampler = &t->sampler};
    RT_TRY(rt_constraints_parse(&t->rules.constraints, &t->arena, t->model));
    if (rt_refitted_quantile(&t->model->settings) == 0)
        return RT_OK;
    double *labels = RT_NEW(&t->arena, double, table->rows);
    RT_TRY(rt_arena_status(&t->arena));
    rt_column_read(labels, &table->label, 0, table->rows);
    t->rules.residuals.labels = labels;
    return rt_weights_in_steps(&t->rules.residuals.steps, &t->arena, t->context, table);
}

static rt_status create_gradients(rt_trainer *t)
{
    const rt_settings *settings = &t->model->settings;
    const rt_rounding rounding = {.size = sizeof rounding,
                                  .sums = rt_relaxes(settings, RT_RELAX_SUMS)     ? RT_SUMS_FLOAT64
                                          : rt_relaxes(settings, RT_RELAX_SUMS32) ? RT_SUMS_FLOAT32
                                                                                  : RT_SUMS_EXACT,
                                  .grid_bits = (int)settings->grid_bits,
                                  .bound = (rt_grid_bound)settings->grid_bound};
    t->gradients = RT_NEW(&t->arena, rt_gradients *, t->model->outputs);
    RT_TRY(rt_arena_status(&t->arena));
    for (; t->gradient_count < t->model->outputs; t->gradient_count++)
        RT_TRY(rt_gradients_create(&t->gradients[t->gradient_count], t->context,
                                   t->sets[0].table.rows, &rounding));
    return RT_OK;
}

static rt_status prepare(rt_trainer *t, const rt_table *source, const rt_callbacks *callbacks)
{
    const rt_settings *settings = &t->model->settings;
    RT_TRY(rt_adopt_callbacks(&t->callbacks, t->model, callbacks));
    RT_TRY(rt_agree_on_model(t->context, t->model));
    RT_TRY(add_set(t, source));
    rt_dataset *data = &t->sets[0];
    const rt_table *table = &data->table;
    RT_TRY(create_gradients(t));
    RT_TRY(rt_tree_kernels_for(t->context).keep_labels(data, t->context, t->model, t->gradients));

    RT_TRY(cut_features(&t->cuts, t, table));
    RT_TRY(rt_note_training_rows(t->model, t->context, table, t->cuts));
    RT_TRY(rt_sampler_init(&t->sampler, &t->arena, t->context, settings, table, t->cuts));
    if (settings->objective == RT_OBJECTIVE_RANKING)
        RT_TRY(rt_queries_create(&data->queries, &data->arena, t->context, data,
                                 t->sampler.identities.host));
    RT_TRY(set_rules(t));
    return settings->tree_method == RT_METHOD_APPROX ? RT_OK : bin_features(t, t->cuts);
}

rt_status rt_trainer_create_with(rt_trainer **trainer, const rt_context *context, rt_model *model,
                                 const rt_table *table, const rt_callbacks *callbacks)
{
    RT_STANDARD_STATE();
    rt_arena arena = {0};
    rt_trainer *made = RT_NEW(&arena, rt_trainer, 1);
    RT_TRY(rt_abort_on_failure(context, rt_arena_status(&arena)));
    *made = (rt_trainer){.arena = arena, .context = context, .model = model};
    const uint64_t had_callback = model->settings.callback_gradients;
    const rt_status status = prepare(made, table, callbacks);
    if (status == RT_OK) {
        *trainer = made;
    } else {
        model->settings.callback_gradients = had_callback;
        rt_trainer_free(made);
    }
    return rt_abort_on_failure(context, status);
}

rt_status rt_trainer_create(rt_trainer **trainer, const rt_context *context, rt_model *model,
                            const rt_table *table)
{
    return rt_trainer_create_with(trainer, context, model, table, NULL);
}

void rt_trainer_observe(rt_trainer *t, const rt_observer *observer)
{
    t->rules.observer = observer;
}

void rt_trainer_free(rt_trainer *t)
{
    if (!t)
        return;
    drop_bins(t);
    for (size_t k = 0; k < t->gradient_count; k++)
        rt_gradients_free(t->gradients[k]);
    rt_cuts_free(t->cuts);
    for (size_t s = 0; s < t->set_count; s++)
        rt_dataset_close(&t->sets[s]);
    rt_arena_release(&t->arena);
}

static void warn_of_faint_terms(rt_trainer *t, const rt_gradient_summary *summary)
{
    const size_t faint = rt_max(summary->faint_gradients, summary->faint_hessians);
    if (t->warned || faint <= summary->rows / 20)
        return;
    t->warned = true;
    rt_say(t->context, RT_WARNING,
           "in round %zu, %zu of %zu %s are smaller than one step of their %d-bit grid, and lose "
           "their size to rounding; %s",
           t->model->rounds, faint, summary->rows,
           faint == summary->faint_gradients ? "gradients" : "hessians",
           summary->gradient_grid.bits,
           summary->gradient_grid.bits < RS_MAX_GRID_BITS
               ? "raise grid-bits"
               : "those rows are fitted already, or others have extreme labels or weights");
}

static void warn_if_nothing_split(const rt_trainer *t)
{
    const rt_model *model = t->model;
    for (size_t tree = 0; tree < model->rounds * model->outputs; tree++)
        if (model->trees[tree].depth > 0)
            return;
    rt_say(t->context, RT_WARNING,
           "no tree has a split, so the model predicts a constant; %sif the rows are few or their "
           "weights small, lower min-child-weight",
           rt_objective_of(model) == RT_OBJECTIVE_RANKING
               ? "check that groups hold rows of different labels, and "
               : "");
}

/* What only the host can do: a callback, ranking, and the system's exp. */
static rt_status differentiate_on_host(const rt_trainer *t, const rt_dataset *data)
{
    if (t->callbacks.gradients)
        return rt_call_for_gradients(t->gradients, t->model, data);
    if (rt_objective_of(t->model) == RT_OBJECTIVE_RANKING)
        return rt_queries_differentiate(t->gradients[0], data->queries, &t->model->settings,
                                        data->margins.host);
    return rt_host_tree_kernels(t->context).differentiate(t->gradients, t->context, t->model, data);
}

static rt_status differentiate(const rt_trainer *t)
{
    const rt_dataset *data = &t->sets[0];
    if (!t->callbacks.gradients && rt_objective_of(t->model) != RT_OBJECTIVE_RANKING &&
        !rt_relaxes(&t->model->settings, RT_RELAX_LIBM))
        return rt_tree_kernels_for(t->context)
            .differentiate(t->gradients, t->context, t->model, data);
    RT_TRY(RT_FETCH(t->context, data->margins));
    RT_TRY(differentiate_on_host(t, data));
    for (size_t k = 0; k < t->model->outputs; k++)
        RT_TRY(RT_SEND(t->context, t->gradients[k]->pairs));
    return RT_OK;
}

static rt_status boost(rt_trainer *t)
{
    rt_model *model = t->model;
    rt_dataset *data = &t->sets[0];
    RT_TRY(RT_RESERVE_SHARED(&model->arena, model->trees, (model->rounds + 1) * model->outputs));
    RT_TRY(differentiate(t));
    if (model->settings.tree_method == RT_METHOD_APPROX)
        RT_TRY(cut_by_hessians(t));
    RT_TRY(rt_sampler_draw_rows(&t->sampler, model->rounds));

    for (size_t k = 0; k < model->outputs; k++) {
        if (t->rules.observer)
            RT_TRY(t->rules.observer->on_gradients(t->rules.observer->self, t->gradients[k],
                                                   &data->table));
        RT_TRY(rt_gradients_round(t->gradients[k], t->sampler.dropped));
        warn_of_faint_terms(t, &t->gradients[k]->summary);
        rt_sampler_draw_features(&t->sampler, model->rounds, k);
        RT_TRY(rt_grow_tree(&model->trees[model->rounds * model->outputs + k], &model->arena,
                            rt_margins_of_output(data, k), t->grower, t->gradients[k]));
    }
    RT_TRY(rt_agree_on_round(t->context, model));
    data->rounds++;
    for (size_t s = 1; s < t->set_count; s++)
        RT_TRY(rt_dataset_predict(&t->sets[s], t->context, model, data->rounds));
    RT_TRY(rt_finish(t->context));
    RT_TRY(rt_close_round(model, t->context, t->sets, t->set_count - 1));
    model->settings.rounds = rt_max(model->settings.rounds, model->rounds);
    if (model->stop || model->rounds == model->settings.rounds)
        warn_if_nothing_split(t);
    return RT_OK;
}

static rt_status check_usable(const rt_trainer *t)
{
    if (t->failed || t->sets[0].rounds != t->model->rounds)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "this trainer has failed, or another has changed its model; create a new one");
    return RT_OK;
}

rt_status rt_trainer_step(rt_trainer *t)
{
    RT_STANDARD_STATE();
    RT_TRY(check_usable(t));
    RT_TRY(rt_abort_on_failure(t->context, rt_check_may_continue(t->model, t->set_count - 1)));
    const rt_status status = boost(t);
    t->failed = status != RT_OK;
    return rt_abort_on_failure(t->context, status);
}

rt_status rt_trainer_watch(rt_trainer *t, const rt_table *table)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(t->context, add_set(t, table));
}

static rt_status check_set(const rt_trainer *t, size_t set)
{
    if (set >= t->set_count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no set %zu among %zu", set, t->set_count);
    return check_usable(t);
}

rt_status rt_trainer_margins(double *margins, const rt_trainer *t, size_t set)
{
    RT_TRY(check_set(t, set));
    RT_TRY(RT_FETCH(t->context, t->sets[set].margins));
    rt_margins_by_row(margins, &t->sets[set], t->model->outputs);
    return RT_OK;
}

rt_status rt_trainer_metric(double *value, const rt_trainer *t, size_t set, const char *name)
{
    RT_STANDARD_STATE();
    rt_metric metric = 0;
    RT_TRY(rt_metric_by_name(&metric, name));
    RT_TRY(check_set(t, set));
    return rt_abort_on_failure(t->context,
                               rt_measure(value, t->context, t->model, &t->sets[set], metric));
}

rt_status rt_train_on(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_trainer *trainer = NULL;
    rt_status status = rt_trainer_create(&trainer, context, model, table);
    while (status == RT_OK && !rt_model_finished(model))
        status = rt_trainer_step(trainer);
    rt_trainer_free(trainer);
    return status;
}

rt_status rt_train(rt_model **model, const rt_context *context, const rt_table *table,
                   const rt_settings *settings)
{
    rt_model *made = NULL;
    RT_TRY(rt_model_create(&made, context, table, settings));
    const rt_status status = rt_train_on(made, context, table);
    if (status == RT_OK)
        *model = made;
    else
        rt_model_free(made);
    return status;
}
