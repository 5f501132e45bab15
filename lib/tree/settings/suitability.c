/* Whether settings suit the objective, and each other. */
#include "runtime/context.h"
#include "runtime/loops.h"
#include "table/text/number.h"
#include "tree/settings/settings.h"

#include <string.h>

rt_status rt_check_metric(const rt_settings *s, rt_metric metric)
{
    const rt_objective_info *objective = rt_objective_in(s);
    const rt_judged judges = rt_info_of(metric)->judges;
    if (judges == RT_OF_CALLBACK ||
        (judges == RT_OF_CLASSES ? rt_has_classes(objective) : objective->link != RT_LINK_SOFTMAX))
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT, "the metric %s does not apply to a %s model; use %s",
                   rt_info_of(metric)->name, objective->name,
                   objective->ranks          ? "ndcg"
                   : judges == RT_OF_CLASSES ? "one such as rmse or mae"
                                             : "mlogloss, merror or auc");
}

rt_status rt_check_metrics(const rt_settings *s)
{
    for (size_t m = 0; m < s->metrics.count; m++)
        RT_TRY(rt_check_metric(s, s->metrics.at[m]));
    for (size_t m = 0; m < s->stop_metrics.count; m++)
        RT_TRY(rt_check_metric(s, s->stop_metrics.at[m]));
    return RT_OK;
}

rt_metric_list rt_reported_metrics(const rt_settings *s)
{
    rt_metric_list list = s->metrics;
    if (!list.count)
        rt_metric_list_add(&list, rt_objective_in(s)->metric);
    return list;
}

static rt_status apply_cutoffs(rt_metric_list *list, const rt_real_list *cutoffs)
{
    const rt_metric_list given = *list;
    bool fits = true;
    list->count = 0;
    for (size_t m = 0; given.count && m < given.count + 2; m++) { /* so that both ends stay */
        const rt_metric metric = m == 0             ? given.first
                                 : m <= given.count ? given.at[m - 1]
                                                    : given.last;
        const bool is_open = rt_info_of(metric)->of_groups && !rt_cutoff_of(metric);
        for (size_t c = 0; c < (is_open ? cutoffs->count : 1); c++)
            fits &= rt_metric_list_add(
                list, is_open ? rt_with_cutoff(metric, (size_t)cutoffs->at[c]) : metric);
    }
    return fits ? RT_OK
                : RT_FAIL(RT_ERROR_ARGUMENT, "{eval_at} makes more than %d metrics",
                          RT_MOST_METRICS);
}

rt_status rt_apply_cutoffs(rt_settings *s)
{
    if (!s->cutoffs.count)
        return RT_OK;
    s->metrics = rt_reported_metrics(s);
    RT_TRY(apply_cutoffs(&s->metrics, &s->cutoffs));
    return apply_cutoffs(&s->stop_metrics, &s->cutoffs);
}

/* The parameter of another objective keeps its default, unless that one's metric is in use. */
static rt_status check_idle_parameter(const rt_settings *s, const rt_objective_info *other)
{
    const rt_settings usual = rt_default_settings();
    char texts[2][RT_SETTING_TEXT_BYTES];
    const bool is_measured = !rt_has_classes(other) && !other->ranks &&
                             (rt_metric_list_has(&s->metrics, other->metric) ||
                              rt_metric_list_has(&s->stop_metrics, other->metric));
    if (is_measured || !strcmp(rt_settings_get(texts[0], s, other->parameter),
                               rt_settings_get(texts[1], &usual, other->parameter)))
        return RT_OK;
    return RT_FAIL(
        RT_ERROR_ARGUMENT,
        "%s does nothing under the objective %s; leave it out, or set the objective to %s",
        other->parameter, rt_objective_in(s)->name, other->name);
}

static rt_status check_alpha(const rt_settings *s)
{
    if (s->alpha > 0 && s->objective == RT_OBJECTIVE_HUBER &&
        !rt_settings_were_given(s, "huber-slope"))
        return RT_FAIL(RT_ERROR_ARGUMENT, "under pseudo-huber, alpha has two meanings; set "
                                          "huber-slope for LightGBM's, or reg-alpha for "
                                          "XGBoost's L1 penalty");
    if (!isnan(s->alpha) && s->objective == RT_OBJECTIVE_QUANTILE &&
        !rt_settings_were_given(s, "quantile-alpha"))
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "under quantile, alpha is the quantile, between 0 and 1; the L1 penalty is reg-alpha");
    if (!isnan(s->alpha) && s->alpha != s->reg_alpha &&
        (s->objective != RT_OBJECTIVE_QUANTILE || s->alpha != s->quantiles.at[0]))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "alpha is another name for reg-alpha here; give only one");
    return RT_OK;
}

static rt_status check_holding_out(const rt_settings *s)
{
    if (s->folds && s->validation_fraction > 0)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "hold rows out by folds or by {validation_fraction}, but not both");
    if (s->folds == 1 || s->fold > s->folds || (s->folds && !s->fold))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "{folds} must be at least 2, and {fold} one of them, counted from 1");
    return RT_OK;
}

rt_status rt_check_task(const rt_settings *s)
{
    const rt_objective_info *o = rt_objective_in(s);
    for (const rt_objective_info *other = rt_objectives; other < rt_objectives + RT_OBJECTIVE_COUNT;
         other++)
        if (other->parameter && !(o->parameter && !strcmp(o->parameter, other->parameter)))
            RT_TRY(check_idle_parameter(s, other));

    RT_TRY(check_alpha(s));
    RT_TRY(check_holding_out(s));
    if (s->class_weight && !rt_has_classes(o))
        return RT_FAIL(RT_ERROR_ARGUMENT, "{class_weight} needs an objective with classes, not %s",
                       o->name);

    const double score = s->base_score;
    if (o->link == RT_LINK_LOGIT && (score < 0 || score > 1))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "for a binary objective, base-score is a probability from 0 to 1, not %s",
                       rt_spell_number(score).text);
    if (o->link == RT_LINK_LOG && score <= 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "for %s, base-score is a mean above 0, not %s", o->name,
                       rt_spell_number(score).text);
    return rt_check_metrics(s);
}

void rt_warn_of_idle_settings(const rt_context *context, const rt_settings *s)
{
    const size_t depth = rt_depth_limit(s);
    if (depth < 32 && s->max_leaves > UINT64_C(1) << depth)
        rt_say(context, RT_WARNING,
               "max-depth allows only %zu leaves; set it to 0 to reach max-leaves",
               (size_t)1 << depth);
    if (s->objective == RT_OBJECTIVE_QUANTILE && s->alpha > 0 && s->alpha == s->reg_alpha &&
        s->alpha != s->quantiles.at[0])
        rt_say(context, RT_WARNING,
               "alpha is taken as the L1 penalty, since {quantile_alpha} is given; write "
               "{reg_alpha} to say so");
    if (s->subsample < rt_row_share(s))
        rt_say(context, RT_WARNING,
               "as in LightGBM, no rows are drawn until {subsample_freq}, its bagging_freq, is "
               "above 0");
    if (s->tree_learner != RT_LEARNER_VOTING && s->top_k != rt_default_settings().top_k)
        rt_say(context, RT_WARNING, "top-k does nothing unless tree-learner is voting");
}
