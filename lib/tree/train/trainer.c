/* Boosting: gradients, one tree for each output, and the margins of every watched table. */
#include "tree/train/trainer.h"

#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "tree/grow/histogram_pool.h"
#include "tree/grow/input_splits.h"
#include "tree/inputs/counted.h"
#include "tree/inputs/identity.h"
#include "tree/loss/callbacks.h"
#include "tree/loss/kernels.h"
#include "tree/loss/queries.h"
#include "tree/predict/margins.h"
#include "tree/train/agreement.h"
#include "tree/train/stopping.h"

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
    RT_TRY(rt_matrix_create_with(&t->matrix, t->context, t->cells, cuts,
                                 rt_pool_packing(t->context, &t->model->settings)));
    if (t->model->settings.tree_method != RT_METHOD_APPROX) {
        t->cells = NULL;
        rt_arena_release(&t->sent);
    }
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
    rt_table weighted = *t->cells;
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

static rt_status keep_residuals(rt_trainer *t)
{
    const rt_table *table = &t->sets[0].table;
    if (rt_refitted_quantile(&t->model->settings, 0) == 0)
        return RT_OK;
    RT_TRY(rt_unpack_labels(&t->labels, &t->arena, table));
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
    const rt_table *table = &t->sets[0].table;
    RT_TRY(rt_noise_meter_init(&t->meter, &t->arena, t->context, t->model, table));
    for (; t->gradient_count < t->model->outputs; t->gradient_count++) {
        RT_TRY(rt_gradients_create(&t->gradients[t->gradient_count], t->context, table->rows,
                                   &rounding));
        t->gradients[t->gradient_count]->shares = t->meter.shares;
    }
    return RT_OK;
}

static void note_identifiers(const rt_trainer *t)
{
    const rt_table *table = t->sets[0].source;
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_levels *levels = t->features[f].levels;
        if (levels && !levels->count && levels->unnamed)
            rt_say(t->context, RT_NOTE,
                   "%s plays no part: each of its %zu categories has too few rows to learn from",
                   rt_name_column(table, &table->features[f]).text, levels->unnamed);
    }
}

static rt_status identify_rows(rt_identity_list *identities, rt_arena *arena, const rt_trainer *t,
                               rt_feature_list used)
{
    const rt_table *table = &t->sets[0].table;
    RT_TRY(RT_NEW_MIRROR(*identities, arena, t->context, table->rows));
    if (!rt_relaxes(&t->model->settings, RT_RELAX_SAMPLING))
        return rt_identify_rows(identities->host, t->context, t->model, table, used);
    for (size_t row = 0; row < table->rows; row++)
        identities->host[row] = (rt_identity){row, rt_rank(t->context)};
    return RT_OK;
}

/* The objective's own gradients, even if the trees' come from a callback. */
static rt_status differentiate_objective(const rt_trainer *t, const rt_dataset *data)
{
    if (rt_objective_of(t->model)->ranks)
        return rt_queries_differentiate(t->gradients[0], data->queries, &t->model->settings,
                                        data->margins.host);
    return rt_cpu_loss_kernels.differentiate(t->gradients, t->context, t->model, data);
}

static rt_status make_inputs(rt_trainer *t)
{
    rt_dataset *data = &t->sets[0];
    rt_feature_list used;
    RT_TRY(rt_order_features(&used, &t->arena, t->model, t->context, &data->table,
                             &t->rules.constraints, data->places));
    const bool many_levelled = rt_any_is_many_levelled(t->model, used);
    rt_table as_given = data->table;
    as_given.weight = t->own_weight;
    if (many_levelled)
        RT_TRY(rt_is_counted(&t->meter.counted, t->context, t->model, &as_given));
    const bool counted = t->meter.counted;
    if (counted)
        rt_say(t->context, RT_NOTE, "the weights are taken as counts of identical rows");
    const bool scored = many_levelled && !counted && t->model->settings.level_folds > 1;
    const bool ranked = rt_objective_of(t->model)->ranks;
    const bool drawn = rt_row_share(&t->model->settings) < 1;
    RT_SCOPED rt_arena scratch = {0};
    rt_identity_list identities = {0};
    if (scored || ranked || drawn)
        RT_TRY(identify_rows(&identities, drawn ? &t->arena : &scratch, t, used));
    if (drawn) {
        t->identities = identities;
        RT_TRY(RT_SEND(t->context, identities));
    }
    if (ranked)
        RT_TRY(rt_queries_create(&data->queries, &data->arena, t->context, data, identities.host));
    if (scored)
        RT_TRY(differentiate_objective(t, data));
    const rt_input_sources sources = {t->model, &data->table,    used,        counted,
                                      scored,   identities.host, t->gradients};
    RT_TRY(rt_inputs_create(&t->inputs, &t->arena, t->context, &sources));
    if (t->inputs.has_scores || t->model->settings.class_weight)
        t->predicted = RT_NEW(&t->arena, rt_dataset, 1);
    return rt_arena_status(&t->arena);
}

static rt_status prepare(rt_trainer *t, const rt_table *source, const rt_callbacks *callbacks)
{
    rt_model *model = t->model;
    t->rules = (rt_growth_rules){
        .context = t->context, .model = model, .inputs = &t->inputs, .sampler = &t->sampler};
    RT_TRY(rt_adopt_callbacks(&t->callbacks, model, callbacks));
    RT_TRY(rt_agree_on_model(t->context, model));
    RT_TRY(rt_constraints_parse(&t->rules.constraints, &t->arena, model));
    RT_TRY(rt_open_sets(t, source));
    note_identifiers(t);
    RT_TRY(create_gradients(t));
    RT_TRY(rt_loss_kernels_for(t->context).keep_labels(t->sets, t->context, model, t->gradients));
    RT_TRY(make_inputs(t));
    RT_TRY(rt_retrace_rounds(t->sets, t->context, model, &t->inputs));

    t->cells = &t->inputs.table;
    if (t->cells->rows >= RT_LEAST_SENT_ROWS && !rt_relaxes(&model->settings, RT_RELAX_BINS))
        RT_TRY(rt_send_for_binning(&t->cells, &t->sent, t->context));
    RT_TRY(cut_features(&t->cuts, t, t->cells));
    rt_note_cuts(model, &t->inputs, t->cuts);
    t->sampler =
        (rt_sampler){t->context, model, &t->inputs, t->cuts, .identities = t->identities.device};
    RT_TRY(rt_sampler_init(&t->sampler, &t->arena));
    RT_TRY(keep_residuals(t));
    return model->settings.tree_method == RT_METHOD_APPROX ? RT_OK : bin_features(t, t->cuts);
}

rt_status rt_trainer_create_with(rt_trainer **trainer, const rt_context *context, rt_model *model,
                                 const rt_table *table, const rt_callbacks *callbacks)
{
    RT_STANDARD_STATE();
    rt_arena arena = {0};
    rt_trainer *made = RT_NEW(&arena, rt_trainer, 1);
    RT_TRY(rt_abort_on_failure(context, rt_arena_status(&arena)));
    *made = (rt_trainer){
        .arena = arena, .context = context, .model = model, .first_round = model->rounds};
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
    if (t->predicted)
        rt_dataset_close(t->predicted);
    rt_arena_release(&t->sent);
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
    for (size_t tree = t->first_round * model->outputs; tree < model->rounds * model->outputs;
         tree++)
        if (model->trees[tree].depth > 0)
            return;
    if (t->first_round > 0)
        rt_say(t->context, RT_WARNING,
               "no new tree has a split; the model keeps its min-child-weight of %g, so if these "
               "rows weigh less than its first did, scale their weights up",
               model->settings.min_child_weight);
    else
        rt_say(
            t->context, RT_WARNING,
            "no tree has a split, so the model predicts a constant; %sif the rows are few or their "
            "weights small, lower min-child-weight",
            rt_objective_of(model)->ranks ? "check that groups hold rows of different labels, and "
                                          : "");
}

/* Only the host has callbacks, ranking, and the system's exp. */
static rt_status differentiate(const rt_trainer *t)
{
    const rt_dataset *data = &t->sets[0];
    if (!t->callbacks.gradients && !rt_objective_of(t->model)->ranks &&
        !rt_relaxes(&t->model->settings, RT_RELAX_LIBM))
        return rt_loss_kernels_for(t->context)
            .differentiate(t->gradients, t->context, t->model, data);
    RT_TRY(RT_FETCH(t->context, data->margins));
    RT_TRY(t->callbacks.gradients ? rt_call_for_gradients(t->gradients, t->context, t->model, data)
                                  : differentiate_objective(t, data));
    RT_TRY(rt_select_device(t->context));
    for (size_t k = 0; k < t->model->outputs; k++)
        RT_TRY(RT_SEND(t->context, t->gradients[k]->pairs));
    return RT_OK;
}

rt_status rt_grow_round(rt_trainer *t)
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
                                                   &t->inputs));
        RT_TRY(rt_gradients_round(t->gradients[k], t->sampler.dropped));
        warn_of_faint_terms(t, &t->gradients[k]->summary);
        t->rules.refitted_quantile = rt_refitted_quantile(&model->settings, k);
        if (t->labels)
            t->rules.residuals.labels =
                t->labels + (data->table.later_label_count ? k : 0) * data->table.rows;
        rt_sampler_draw_features(&t->sampler, model->rounds, k);
        const rt_noise noise = rt_measure_noise(&t->meter, model, k, t->gradients[k]);
        RT_TRY(rt_grow_tree(&model->trees[model->rounds * model->outputs + k],
                            rt_margins_of_output(data, k), t->grower, t->gradients[k], noise));
    }
    data->rounds++;
    return RT_OK;
}

static rt_status boost(rt_trainer *t)
{
    rt_model *model = t->model;
    RT_TRY(rt_grow_round(t));
    RT_TRY(rt_agree_on_round(t->context, model));
    for (size_t s = 1; s < t->set_count; s++)
        RT_TRY(rt_dataset_predict(&t->sets[s], t->context, model, model->rounds + 1));
    RT_TRY(rt_close_round(model, t->context, t->sets, t->set_count - 1));
    model->settings.rounds = rt_max(model->settings.rounds, model->rounds);
    if (model->stop || model->rounds == model->settings.rounds)
        warn_if_nothing_split(t);
    return RT_OK;
}

rt_status rt_check_trainer(const rt_trainer *t)
{
    const rt_model *model = t->model;
    if (t->failed || t->sets[0].rounds != model->rounds || t->features != model->schema.features ||
        strcmp(t->rows_hash, model->rows_hash) != 0)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "this trainer has failed, or its model was changed or trimmed; create a new one");
    return rt_select_device(t->context);
}

rt_status rt_trainer_step(rt_trainer *t)
{
    RT_STANDARD_STATE();
    RT_TRY(rt_check_trainer(t));
    RT_TRY(rt_abort_on_failure(t->context, rt_check_may_continue(t->model, t->set_count - 1)));
    rt_resolve_stop_set(t->model, t->set_count - 1);
    const rt_status status = boost(t);
    t->failed = status != RT_OK;
    return rt_abort_on_failure(t->context, status);
}

rt_status rt_train_on(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_trainer *trainer = NULL;
    rt_status status = rt_trainer_create(&trainer, context, model, table);
    while (status == RT_OK && !rt_model_finished(model))
        status = rt_trainer_step(trainer);
    rt_trainer_free(trainer);
    return status == RT_OK ? rt_model_trim(model) : status;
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
