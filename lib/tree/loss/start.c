#include "tree/loss/start.h"

#include "reprosum/math/elementary_rule.h"
#include "runtime/context.h"
#include "table/text/number.h"
#include "tree/data/dataset.h"
#include "tree/data/mean.h"
#include "tree/data/row_quantiles.h"

#include <stdio.h>

#define LEAST_BASE_PROBABILITY 0x1p-40

#define BAD_LABEL(table, ...)                                                                      \
    RT_FAIL(RT_ERROR_DATA, "%s: the label, %s, %s", rt_name_table(table).text,                     \
            rt_name_column(table, &(table)->label).text, rt_phrase_of(__VA_ARGS__).text)

static bool is_zero_or_one(const rt_levels *classes)
{
    return classes->count == 1 && classes->values &&
           (classes->values[0] == 0 || classes->values[0] == 1);
}

/* `*classes` is NULL if there are too many for the objective, and stays so if it has none. */
static rt_status check_classes(rt_levels **classes, rt_arena *arena,
                               const rt_objective_info *objective, const rt_table *table)
{
    if (!rt_has_classes(objective)) {
        *classes = NULL;
        return table->label.levels ? BAD_LABEL(table, "holds text or categories, and the objective "
                                                      "needs numbers; choose another {objective}")
                                   : RT_OK;
    }
    if (!*classes && objective->link == RT_LINK_LOGIT)
        return BAD_LABEL(
            table,
            "has more than two values; use {objective=multiclass} or {objective=regression}");
    if (!*classes)
        return BAD_LABEL(table,
                         "has more classes than the limit of %d; check that it is the right "
                         "column, or use {objective=regression} for numbers",
                         RT_MAX_CLASSES);
    if (table->label.remainders)
        return BAD_LABEL(table, "has integers that float64 would round; list it in {categorical}");
    if (objective->link == RT_LINK_LOGIT && is_zero_or_one(*classes))
        return rt_levels_create(classes, arena, (const char *const[]){"0", "1"}, 2);
    if ((*classes)->count < 2)
        return BAD_LABEL(table, "has only one class; add rows of another");
    return RT_OK;
}

rt_status rt_choose_objective(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_settings *s = &model->settings;
    const bool by_groups = s->objective == RT_OBJECTIVE_AUTO && rt_table_group(table);
    s->objective = by_groups ? RT_OBJECTIVE_RANKING : s->objective;
    if (s->objective == RT_OBJECTIVE_AUTO && table->later_label_count)
        s->objective = RT_OBJECTIVE_REGRESSION;
    const bool inferred = s->objective == RT_OBJECTIVE_AUTO;
    const bool many =
        inferred ? table->label.categorical : rt_objective_in(s)->link == RT_LINK_SOFTMAX;
    rt_levels *classes = NULL;
    if (inferred || rt_has_classes(rt_objective_in(s)))
        RT_TRY(rt_levels_collect(&classes, &model->arena, context, table, &table->label,
                                 many ? RT_MAX_CLASSES : 2));
    if (inferred)
        s->objective = classes && classes->count == 2 ? RT_OBJECTIVE_BINARY
                       : many                         ? RT_OBJECTIVE_MULTICLASS
                                                      : RT_OBJECTIVE_REGRESSION;
    const rt_objective_info *o = rt_objective_in(s);
    RT_TRY(check_classes(&classes, &model->arena, o, table));

    model->schema.label.levels = classes;
    if (classes)
        RT_TRY(rt_name_classes(&model->schema, &model->arena, table));
    RT_TRY(rt_settle_outputs(model));

    const char *how = inferred    ? ", inferred from the label"
                      : by_groups ? ", since the rows have groups"
                                  : "";
    if (o->link == RT_LINK_LOGIT)
        rt_say(context, RT_NOTE, "objective %s%s: %s against %s", o->name, how,
               rt_quote(rt_model_class(model, 1)).text, rt_quote(rt_model_class(model, 0)).text);
    else if (o->link == RT_LINK_SOFTMAX)
        rt_say(context, RT_NOTE, "objective %s%s: %zu classes", o->name, how, model->outputs);
    else
        rt_say(context, RT_NOTE, "objective %s%s", o->name, how);
    return RT_OK;
}

static void flag_class(double *labels, const void *code, rt_range block, size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < block.count; i++)
        labels[i] = labels[i] == *(const double *)code;
}

/* `odds` is a factor on those of a binary score. */
static double margin_of(const rt_model *model, double score, double odds)
{
    const rt_link link = rt_objective_of(model)->link;
    const double p = fmin(fmax(score, LEAST_BASE_PROBABILITY), 1 - LEAST_BASE_PROBABILITY);
    double x = score > 0 ? score : LEAST_BASE_PROBABILITY;
    if (link == RT_LINK_LOGIT)
        x = fmin(fmax(p / (1 - p) * odds, DBL_MIN), DBL_MAX);
    else if (link == RT_LINK_SOFTMAX)
        x = p;
    else if (link == RT_LINK_IDENTITY)
        return score;
    return rt_relaxes(&model->settings, RT_RELAX_LIBM) ? log(x) : rs_log_rule(x);
}

static rt_status find_label_quantile(double *score, const rt_context *context,
                                     const rt_table *table, double alpha)
{
    RT_SCOPED rt_arena scratch = {0};
    double *labels = NULL;
    RT_TRY(rt_column_unpack(&labels, &scratch, context, &table->label, table->rows));
    rt_row_sets all = {.labels = labels, .stretches = &(rt_range){0, table->rows}, .count = 1};
    RT_TRY(rt_weights_in_steps(&all.steps, &scratch, context, table));
    return rt_quantiles_of(score, context, &all, alpha);
}

static rt_status fit_score(double *score, const rt_model *model, const rt_context *context,
                           const rt_table *table, size_t output)
{
    const rt_objective_info *o = rt_objective_of(model);
    if (o->centre == RT_ZERO)
        return *score = 0, RT_OK;
    if (o->centre != RT_MEAN)
        return find_label_quantile(score, context, table,
                                   rt_central_quantile(&model->settings, output));
    return rt_weighted_mean(score, context, table, o->link == RT_LINK_SOFTMAX ? flag_class : NULL,
                            &(double){(double)output});
}

static void flag_positive(double *labels, const void *job, rt_range block, size_t thread)
{
    (void)job, (void)thread;
    for (size_t i = 0; i < block.count; i++)
        labels[i] = labels[i] > 0;
}

/* Under poisson and tweedie a hessian grows with the labels. This finds that of a row which is
 * predicted at the mean of those above 0. For counts it is at least 1. */
static rt_status lower_to_hessian(double *hessian, const rt_settings *s, const rt_context *context,
                                  const rt_table *table)
{
    if (!rt_takes_counts(rt_objective_in(s)))
        return RT_OK;
    double mean = 0, share = 0;
    RT_TRY(rt_weighted_mean(&mean, context, table, NULL, NULL));
    RT_TRY(rt_weighted_mean(&share, context, table, flag_positive, NULL));
    const double power = rt_objective_in(s)->metric == RT_METRIC_TWEEDIE ? s->tweedie_power : 1;
    if (mean > 0 && mean < share)
        *hessian = fmin(*hessian, rs_exp_rule((2 - power) * rs_log_rule(mean / share)));
    return RT_OK;
}

rt_status rt_resolve_row_hessian(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_settings *s = &model->settings;
    double weight = 1, hessian = 1;
    RT_TRY(rt_mean_weight(&weight, context, table));
    for (size_t k = 0; k < rt_table_labels(table); k++) {
        const rt_table own = rt_table_for(table, k);
        RT_TRY(lower_to_hessian(&hessian, s, context, &own));
    }
    const double usual = fmin(weight, 1) * hessian;
    s->reg_lambda = isnan(s->reg_lambda) ? usual : s->reg_lambda;
    s->min_child_weight = isnan(s->min_child_weight) ? usual : s->min_child_weight;
    return RT_OK;
}

rt_status rt_fit_base_margins(rt_model *model, const rt_context *context, const rt_table *table)
{
    const double given = model->settings.base_score;
    model->base_margins = RT_NEW(&model->arena, double, model->outputs);
    model->gradient_scales = RT_NEW(&model->arena, double, model->outputs);
    RT_TRY(rt_arena_status(&model->arena));
    if (rt_table_base_margins(table))
        return isnan(given)
                   ? RT_OK
                   : RT_FAIL(RT_ERROR_ARGUMENT,
                             "base margins take the place of base-score; give only one of them");

    for (size_t k = 0; k < model->outputs; k++) {
        if (!isnan(given)) {
            model->base_margins[k] =
                rt_joint_outputs(model) > 1 ? given : margin_of(model, given, 1);
            continue;
        }
        double score = 0;
        const rt_table own = rt_table_for(table, k);
        RT_TRY(fit_score(&score, model, context, &own, k));
        if (!isfinite(score))
            return BAD_LABEL(table, "adds up to more than a double holds; scale it down");
        model->base_margins[k] = margin_of(model, score, model->settings.scale_pos_weight);
    }
    return RT_OK;
}
