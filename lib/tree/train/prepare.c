/* Preparing a model to be trained: all that precedes its first tree, or its next. */
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "tree/loss/class_weights.h"
#include "tree/loss/start.h"
#include "tree/model/constraints.h"
#include "tree/train/agreement.h"
#include "tree/train/folds.h"
#include "tree/train/stopping.h"

static rt_status fit(rt_model *model, const rt_context *context, const rt_table *table)
{
    if (table->feature_count == 0)
        return RT_FAIL(RT_ERROR_DATA, "%s has no feature to learn from", rt_name_table(table).text);
    RT_TRY(rt_agree_on_model(context, model));
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open(&data, context, model, table, true));
    RT_TRY(rt_schema_infer(&model->schema, &model->arena, context, &data.table,
                           rt_rarity_of(&model->settings)));
    rt_follow_settings(&model->schema, &model->settings);
    RT_TRY(rt_choose_objective(model, context, &data.table));
    RT_TRY(rt_apply_cutoffs(&model->settings));
    RT_TRY(rt_check_task(&model->settings));
    rt_warn_of_idle_settings(context, &model->settings);
    RT_TRY(rt_check_constraints(model, table));
    RT_TRY(rt_resolve_stopping(model));
    RT_TRY(rt_hold_out(&data, NULL, context, model));

    rt_schema label_only = {.label = model->schema.label};
    data.table.feature_count = 0;
    RT_TRY(rt_dataset_encode(&data, context, &label_only));
    RT_TRY(rt_check_labels(&data, rt_objective_of(model)->labels, rt_objective_of(model)->name));
    RT_TRY(rt_weigh_classes(&data, context, model));
    RT_TRY(rt_resolve_row_hessian(model, context, &data.table));
    return rt_fit_base_margins(model, context, &data.table);
}

rt_status rt_model_create(rt_model **model, const rt_context *context, const rt_table *table,
                          const rt_settings *settings)
{
    RT_STANDARD_STATE();
    rt_model *made = NULL;
    RT_TRY(rt_abort_on_failure(context, rt_model_blank(&made)));
    rt_status status = rt_settings_copy(&made->settings, settings);
    if (status == RT_OK)
        status = fit(made, context, table);
    if (status == RT_OK)
        *model = made;
    else
        rt_model_free(made);
    return rt_abort_on_failure(context, status);
}

rt_status rt_model_amend(rt_model *model, const rt_settings *settings)
{
    RT_STANDARD_STATE();
    rt_settings amended = model->settings;
    RT_TRY(rt_settings_amend(&amended, settings));
    RT_TRY(rt_apply_cutoffs(&amended));
    RT_TRY(rt_check_metrics(&amended));
    if (amended.rounds < model->rounds)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the model already has %zu rounds, and rounds counts them all; set it to "
                       "at least that",
                       model->rounds);
    model->settings = amended;
    return RT_OK;
}
