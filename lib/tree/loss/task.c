#include "tree/loss/task.h"

#include "reprosum/math/elementary_rule.h"
#include "runtime/context.h"
#include "table/text/number.h"
#include "tree/data/mean.h"
#include "tree/data/row_quantiles.h"
#include "tree/metrics/measure.h"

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
static rt_status check_classes(rt_levels **classes, rt_arena *arena, rt_objective objective,
                               const rt_table *table)
{
    if (!rt_has_classes(objective)) {
        *classes = NULL;
        return table->label.levels ? BAD_LABEL(table, "holds text or categories, and the objective "
                                                      "needs numbers; choose another {objective}")
                                   : RT_OK;
    }
    if (!*classes && objective == RT_OBJECTIVE_BINARY)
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
    if (objective == RT_OBJECTIVE_BINARY && is_zero_or_one(*classes))
        return rt_levels_create(classes, arena, (const char *const[]){"0", "1"}, 2);
    if ((*classes)->count < 2)
        return BAD_LABEL(table, "has only one class; add rows of another");
    return RT_OK;
}

rt_status rt_choose_objective(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_objective objective = rt_objective_of(model);
    if (objective == RT_OBJECTIVE_AUTO && rt_table_group(table))
        objective = RT_OBJECTIVE_RANKING;
    const bool inferred = objective == RT_OBJECTIVE_AUTO;
    const bool many = inferred ? table->label.categorical : objective == RT_OBJECTIVE_MULTICLASS;
    rt_levels *classes = NULL;
    if (inferred || rt_has_classes(objective))
        RT_TRY(rt_levels_collect(&classes, &model->arena, context, table, &table->label,
                                 many ? RT_MAX_CLASSES : 2));
    if (inferred)
        objective = classes && classes->count == 2 ? RT_OBJECTIVE_BINARY
                    : many                         ? RT_OBJECTIVE_MULTICLASS
                                                   : RT_OBJECTIVE_REGRESSION;
    RT_TRY(check_classes(&classes, &model->arena, objective, table));

    const char *how = inferred                              ? ", inferred from the label"
                      : rt_objective_of(model) == objective ? ""
                                                            : ", since the rows have groups";
    model->settings.objective = objective;
    model->schema.label.levels = classes;
    if (classes)
        RT_TRY(rt_name_classes(&model->schema, &model->arena, table));
    model->outputs = objective == RT_OBJECTIVE_MULTICLASS ? classes->count : 1;

    if (objective == RT_OBJECTIVE_BINARY)
        rt_say(context, RT_NOTE, "objective binary%s: %s against %s", how,
               rt_quote(rt_model_class(model, 1)).text, rt_quote(rt_model_class(model, 0)).text);
    else if (objective == RT_OBJECTIVE_MULTICLASS)
        rt_say(context, RT_NOTE, "objective multiclass%s: %zu classes", how, classes->count);
    else
        rt_say(context, RT_NOTE, "objective %s%s", rt_objective_name(objective), how);
    return RT_OK;
}

static void flag_class(double *labels, const void *code, rt_range block, size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < block.count; i++)
        labels[i] = labels[i] == *(const double *)code;
}

/* To XGBoost, alpha is the L1 penalty. To LightGBM, it is the parameter of these two objectives. */
static rt_status check_alpha(const rt_settings *s)
{
    const char *own = s->objective == RT_OBJECTIVE_QUANTILE ? "quantile-alpha"
                      : s->objective == RT_OBJECTIVE_HUBER  ? "huber-slope"
                                                            : NULL;
    if (own && s->reg_alpha > 0 && rt_settings_were_aliased(s, "reg-alpha") &&
        !rt_settings_were_given(s, own))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "under %s, alpha has two meanings; set %s for LightGBM's, or reg-alpha for "
                       "XGBoost's L1 penalty",
                       rt_objective_name((rt_objective)s->objective), own);
    return RT_OK;
}

rt_status rt_check_task(const rt_model *model)
{
    const rt_settings *s = &model->settings, usual = rt_default_settings();
    const rt_objective objective = rt_objective_of(model);
    const struct {
        const char *name;
        bool changed;
        rt_objective objective;
        rt_metric metric; /* that reads it too, or 0 */
    } parameters[] = {
        {"scale-pos-weight", s->scale_pos_weight != usual.scale_pos_weight, RT_OBJECTIVE_BINARY, 0},
        {"tweedie-variance-power", s->tweedie_power != usual.tweedie_power, RT_OBJECTIVE_TWEEDIE,
         RT_METRIC_TWEEDIE},
        {"huber-slope", s->huber_slope != usual.huber_slope, RT_OBJECTIVE_HUBER, RT_METRIC_HUBER},
        {"quantile-alpha", s->quantile_alpha != usual.quantile_alpha, RT_OBJECTIVE_QUANTILE,
         RT_METRIC_QUANTILE},
        {"lambdarank-num-pair-per-sample", s->top_places != usual.top_places, RT_OBJECTIVE_RANKING,
         0},
    };
    for (size_t i = 0; i < RT_COUNT_OF(parameters); i++) {
        const rt_metric metric = parameters[i].metric;
        const bool measured = metric && (rt_metric_list_has(&s->metrics, metric) ||
                                         rt_metric_list_has(&s->stop_metrics, metric));
        if (parameters[i].changed && objective != parameters[i].objective && !measured)
            return RT_FAIL(
                RT_ERROR_ARGUMENT,
                "%s does nothing under the objective %s; leave it out, or set the objective to %s",
                parameters[i].name, rt_objective_name(objective),
                rt_objective_name(parameters[i].objective));
    }

    RT_TRY(check_alpha(s));

    const double score = s->base_score;
    if (objective == RT_OBJECTIVE_BINARY && (score < 0 || score > 1))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "for a binary objective, base-score is a probability from 0 to 1, not %s",
                       rt_spell_number(score).text);
    if (rt_has_log_link(objective) && score <= 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "for %s, base-score is a mean above 0, not %s",
                       rt_objective_name(objective), rt_spell_number(score).text);
    return rt_check_metrics(s);
}

void rt_warn_of_idle_settings(const rt_context *context, const rt_settings *s)
{
    const size_t depth = rt_depth_limit(s);
    if (depth < 32 && s->max_leaves > UINT64_C(1) << depth)
        rt_say(context, RT_WARNING,
               "max-depth allows only %zu leaves; set it to 0 to reach max-leaves",
               (size_t)1 << depth);
    if (s->tree_learner != RT_LEARNER_VOTING && s->top_k != rt_default_settings().top_k)
        rt_say(context, RT_WARNING, "top-k does nothing unless tree-learner is voting");
}

/* `odds` is a factor on those of a binary score. */
static double margin_of(const rt_model *model, double score, double odds)
{
    const rt_objective objective = rt_objective_of(model);
    const double p = fmin(fmax(score, LEAST_BASE_PROBABILITY), 1 - LEAST_BASE_PROBABILITY);
    double x = score > 0 ? score : LEAST_BASE_PROBABILITY;
    if (objective == RT_OBJECTIVE_BINARY)
        x = fmin(fmax(p / (1 - p) * odds, DBL_MIN), DBL_MAX);
    else if (objective == RT_OBJECTIVE_MULTICLASS)
        x = p;
    else if (!rt_has_log_link(objective))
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
    switch (rt_objective_of(model)) {
    case RT_OBJECTIVE_RANKING:
        *score = 0;
        return RT_OK;
    case RT_OBJECTIVE_HUBER:
    case RT_OBJECTIVE_ABSOLUTE:
        return find_label_quantile(score, context, table, 0.5);
    case RT_OBJECTIVE_QUANTILE:
        return find_label_quantile(score, context, table, model->settings.quantile_alpha);
    case RT_OBJECTIVE_MULTICLASS:
        return rt_weighted_mean(score, context, table, flag_class, &(double){(double)output});
    default:
        return rt_weighted_mean(score, context, table, NULL, NULL);
    }
}

static void flag_positive(double *labels, const void *job, rt_range block, size_t thread)
{
    (void)job, (void)thread;
    for (size_t i = 0; i < block.count; i++)
        labels[i] = labels[i] > 0;
}

/* Under poisson and tweedie a hessian grows with the labels. This is that of a row which is
 * predicted at the mean of those above 0, or 1 if that is less, as it is for counts. */
static rt_status find_hessian_of_labels(double *hessian, const rt_settings *s,
                                        const rt_context *context, const rt_table *table)
{
    *hessian = 1;
    if (!rt_takes_counts((rt_objective)s->objective))
        return RT_OK;
    double mean = 0, share = 0;
    RT_TRY(rt_weighted_mean(&mean, context, table, NULL, NULL));
    RT_TRY(rt_weighted_mean(&share, context, table, flag_positive, NULL));
    const double power = s->objective == RT_OBJECTIVE_TWEEDIE ? s->tweedie_power : 1;
    if (mean > 0 && mean < share)
        *hessian = rs_exp_rule((2 - power) * rs_log_rule(mean / share));
    return RT_OK;
}

rt_status rt_resolve_row_hessian(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_settings *s = &model->settings;
    double weight = 1, hessian = 1;
    RT_TRY(rt_mean_weight(&weight, context, table));
    RT_TRY(find_hessian_of_labels(&hessian, s, context, table));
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
            model->base_margins[k] = model->outputs > 1 ? given : margin_of(model, given, 1);
            continue;
        }
        double score = 0;
        RT_TRY(fit_score(&score, model, context, table, k));
        if (!isfinite(score))
            return BAD_LABEL(table, "adds up to more than a double holds; scale it down");
        model->base_margins[k] = margin_of(model, score, model->settings.scale_pos_weight);
    }
    return RT_OK;
}
