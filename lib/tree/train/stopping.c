#include "tree/train/stopping.h"

#include "runtime/context.h"
#include "runtime/loops.h"
#include "tree/metrics/measure.h"
#include "tree/train/stop_vote.h"

/* ---- Settings ---- */

static bool has_threshold(const rt_settings *s)
{
    return !isnan(s->stopping_threshold) || !isnan(s->divergence_threshold);
}

bool rt_model_stops_early(const rt_model *model)
{
    return model->settings.early_stopping_rounds || has_threshold(&model->settings);
}

/* Negated where need be, so that lower is better. */
static double as_loss(rt_metric metric, double value)
{
    return rt_info_of(metric)->higher_is_better ? -value : value;
}

rt_status rt_resolve_stopping(rt_model *model)
{
    rt_settings *s = &model->settings;
    if (!rt_model_stops_early(model)) {
        if (s->stop_metrics.count || s->stop_set || s->min_delta > 0 || rt_votes_on_stopping(s))
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "stop-metric, stop-set, stop-vote and min-delta do nothing alone; set "
                           "early-stopping-rounds or a threshold too");
        return RT_OK;
    }
    const rt_metric_list reported = rt_reported_metrics(&model->settings);
    if (!s->stop_metrics.count && s->stop_on == RT_STOP_ON_ANY)
        s->stop_metrics = reported;
    if (!s->stop_metrics.count)
        rt_metric_list_add(&s->stop_metrics,
                           s->stop_on == RT_STOP_ON_FIRST ? reported.first : reported.last);
    if (has_threshold(s) && s->stop_metrics.count > 1)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "a threshold is for one metric; choose that one with stop-metric");
    const rt_metric metric = s->stop_metrics.at[0];
    if (as_loss(metric, s->divergence_threshold) < as_loss(metric, s->stopping_threshold))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s values of %s are better, so divergence-threshold cannot be better than "
                       "stopping-threshold",
                       rt_info_of(metric)->higher_is_better ? "higher" : "lower",
                       s->stop_metrics.names[0]);
    return RT_OK;
}

void rt_resolve_stop_set(rt_model *model, size_t watched)
{
    rt_settings *s = &model->settings;
    if (rt_model_stops_early(model) && s->stop_on == RT_STOP_ON_LAST && !s->stop_set)
        s->stop_set = watched;
}

/* ---- Curves ---- */

void rt_score_name(char name[RT_SCORE_NAME_BYTES], size_t set, const char *metric)
{
    if (set < 2)
        snprintf(name, RT_SCORE_NAME_BYTES, "%s-%s", set ? "valid" : "train", metric);
    else
        snprintf(name, RT_SCORE_NAME_BYTES, "valid%zu-%s", set, metric);
}

const rt_curve *rt_model_curve(const rt_model *model, size_t index)
{
    return index < model->curve_count ? &model->curves[index].shown : NULL;
}

static rt_tracked_curve *find_curve(const rt_model *model, size_t set, rt_metric metric)
{
    for (size_t c = 0; c < model->curve_count; c++)
        if (model->curves[c].shown.set == set && model->curves[c].metric == metric)
            return &model->curves[c];
    return NULL;
}

/* With NaN for the round to come. */
static rt_status make_room(rt_tracked_curve *curve, rt_model *model)
{
    RT_TRY(RT_RESERVE_SHARED(&model->arena, curve->values, model->rounds + 1));
    curve->values[model->rounds] = NAN;
    curve->shown.values = curve->values;
    return RT_OK;
}

rt_status rt_open_curve(rt_tracked_curve **curve, rt_model *model, size_t set, rt_metric metric)
{
    *curve = find_curve(model, set, metric);
    if (*curve)
        return RT_OK;
    char metric_name[RT_METRIC_NAME_BYTES], name[RT_SCORE_NAME_BYTES];
    rt_metric_name(metric_name, metric);
    rt_score_name(name, set, metric_name);
    rt_tracked_curve made = {.shown = {.name = rt_arena_string(&model->arena, name),
                                       .set = set,
                                       .metric = rt_arena_string(&model->arena, metric_name)},
                             .metric = metric};
    RT_TRY(rt_arena_status(&model->arena));
    RT_TRY(make_room(&made, model));
    for (size_t round = 0; round < model->rounds; round++)
        made.values[round] = NAN;
    RT_TRY(RT_RESERVE(&model->arena, model->curves, model->curve_count + 1));
    *curve = &model->curves[model->curve_count++];
    **curve = made;
    return RT_OK;
}

void rt_extend_curve(rt_tracked_curve *curve, const rt_settings *settings, size_t round,
                     double value)
{
    curve->values[round] = value;
    const double best = curve->best_rounds
                            ? as_loss(curve->metric, curve->values[curve->best_rounds - 1])
                            : INFINITY;
    if (isfinite(value) && as_loss(curve->metric, value) < best - settings->min_delta)
        curve->best_rounds = round + 1;
}

/* ---- The verdict ---- */

bool rt_decides(const rt_settings *s, size_t set, rt_metric metric)
{
    return rt_metric_list_has(&s->stop_metrics, metric) && (!s->stop_set || s->stop_set == set);
}

rt_stop rt_check_curve(const rt_tracked_curve *curve, const rt_settings *s, size_t round)
{
    const double loss = as_loss(curve->metric, curve->values[round]);
    if (!isfinite(loss))
        return RT_STOP_NON_FINITE;
    if (loss <= as_loss(curve->metric, s->stopping_threshold))
        return RT_STOP_TARGET;
    if (loss > as_loss(curve->metric, s->divergence_threshold))
        return RT_STOP_DIVERGENCE;
    const bool waited =
        s->early_stopping_rounds && round + 1 - curve->best_rounds >= s->early_stopping_rounds;
    return waited ? RT_STOP_PATIENCE : RT_STOP_NONE;
}

/* The earliest check decides, and then the earliest curve. The deciding curves are in the order of
 * their sets and metrics, since the first round adds them all. `votes` is NULL without a vote. */
static void judge(rt_model *model, const rt_votes *votes)
{
    const rt_settings *s = &model->settings;
    model->used_rounds = model->rounds;
    for (size_t c = 0; c < model->curve_count; c++) {
        const rt_tracked_curve *curve = &model->curves[c];
        if (!rt_decides(s, curve->shown.set, curve->metric))
            continue;
        if (s->early_stopping_rounds)
            model->used_rounds = rt_min(model->used_rounds, curve->best_rounds);
        const rt_stop check =
            votes ? rt_count_votes(votes, s, c) : rt_check_curve(curve, s, model->rounds - 1);
        if (check && (!model->stop || check < model->stop)) {
            model->stop = check;
            model->stop_curve = c;
        }
    }
    if (model->stop)
        model->used_rounds = model->stop == RT_STOP_TARGET
                                 ? model->rounds
                                 : model->curves[model->stop_curve].best_rounds;
}

const char *rt_stop_name(rt_stop stop)
{
    static const char *const names[] = {"none", "non-finite", "target", "divergence", "patience"};
    return (size_t)stop < RT_COUNT_OF(names) ? names[stop] : NULL;
}

rt_stop rt_model_stop(const rt_model *model)
{
    return model->stop;
}

const rt_curve *rt_model_stop_curve(const rt_model *model)
{
    return model->stop ? rt_model_curve(model, model->stop_curve) : NULL;
}

bool rt_model_finished(const rt_model *model)
{
    return model->stop || model->rounds >= model->settings.rounds;
}

/* ---- Training ---- */

#define SAME_SETS "resume with the validation sets that it began with, in their order"

static bool is_watched(const rt_model *model, rt_metric metric)
{
    const rt_metric_list reported = rt_reported_metrics(&model->settings);
    return rt_metric_list_has(&reported, metric) ||
           rt_metric_list_has(&model->settings.stop_metrics, metric);
}

static rt_status not_the_set(const rt_dataset *data, size_t set)
{
    return RT_FAIL(
        RT_ERROR_ARGUMENT,
        "%s is not the model's validation set %zu, which decides when it stops; " SAME_SETS,
        rt_name_table(&data->table).text, set);
}

rt_status rt_check_watched_set(const rt_model *model, const rt_context *context, rt_dataset *data,
                               size_t set)
{
    const rt_settings *s = &model->settings;
    if (!model->rounds)
        return RT_OK;
    for (size_t m = 0; m < s->stop_metrics.count; m++)
        if (rt_decides(s, set, s->stop_metrics.at[m]) &&
            !find_curve(model, set, s->stop_metrics.at[m]))
            return not_the_set(data, set);

    bool changed = false;
    for (const rt_tracked_curve *c = model->curves; c && c < model->curves + model->curve_count;
         c++) {
        const double before = c->values[model->rounds - 1];
        if (c->shown.set != set || isnan(before) || !is_watched(model, c->metric))
            continue;
        double now = NAN;
        RT_TRY(rt_measure(&now, context, model, data, c->metric));
        if (now != before && rt_decides(s, set, c->metric))
            return not_the_set(data, set);
        changed |= now != before;
    }
    if (changed)
        rt_say(context, RT_WARNING,
               "%s is not the model's validation set %zu, so that set's curves will join the "
               "scores of two tables",
               rt_name_table(&data->table).text, set);
    return RT_OK;
}

rt_status rt_check_may_continue(const rt_model *model, size_t watched)
{
    if (model->stop)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model has stopped early, and takes no more rounds");
    size_t needed = rt_model_stops_early(model) ? rt_max(model->settings.stop_set, 1) : 0;
    for (size_t c = 0; c < model->curve_count; c++)
        if (rt_decides(&model->settings, model->curves[c].shown.set, model->curves[c].metric))
            needed = rt_max(needed, model->curves[c].shown.set);
    if (watched < needed)
        return RT_FAIL(
            RT_ERROR_ARGUMENT, "early stopping needs %zu validation set%s, and has %zu; %s", needed,
            needed == 1 ? "" : "s", watched,
            model->rounds ? SAME_SETS
                          : rt_phrase_of("add {valid}, or set {validation_fraction}").text);
    return RT_OK;
}

static void report_stop(const rt_model *model, const rt_context *context)
{
    static const char *const reasons[] = {[RT_STOP_NON_FINITE] = "is not finite",
                                          [RT_STOP_TARGET] = "reached stopping-threshold",
                                          [RT_STOP_DIVERGENCE] = "passed divergence-threshold",
                                          [RT_STOP_PATIENCE] = "has stopped improving"};
    const bool healthy = model->stop == RT_STOP_TARGET || model->stop == RT_STOP_PATIENCE;
    rt_say(context, healthy ? RT_NOTE : RT_WARNING,
           "stopped early, as %s %s%s; the model holds %zu rounds, and predicts with the first %zu",
           rt_model_stop_curve(model)->name, reasons[model->stop],
           rt_votes_on_stopping(&model->settings) ? " on enough ranks' own rows" : "",
           model->rounds, model->used_rounds);
}

/* Once the curves have their values for it. `votes` is NULL without a vote. */
static void count_round(rt_model *model, const rt_context *context, const rt_votes *votes)
{
    const size_t round = model->rounds++;
    for (size_t c = 0; c < model->curve_count; c++)
        rt_extend_curve(&model->curves[c], &model->settings, round, model->curves[c].values[round]);
    judge(model, votes);
    if (model->stop)
        report_stop(model, context);
    if (model->stop && votes)
        rt_record_votes(model, context, votes);
}

rt_status rt_close_round_like(rt_model *model, const rt_context *context, const rt_model *like,
                              const double *values)
{
    for (size_t c = 0; c < like->curve_count; c++) {
        rt_tracked_curve *curve = NULL;
        RT_TRY(rt_open_curve(&curve, model, like->curves[c].shown.set, like->curves[c].metric));
        RT_TRY(make_room(curve, model));
        curve->values[model->rounds] = values[c];
    }
    count_round(model, context, NULL);
    return RT_OK;
}

rt_status rt_close_round(rt_model *model, const rt_context *context, rt_dataset *sets,
                         size_t watched)
{
    const size_t round = model->rounds;
    for (size_t c = 0; c < model->curve_count; c++)
        RT_TRY(make_room(&model->curves[c], model));
    const rt_metric_list lists[] = {model->settings.stop_metrics,
                                    rt_reported_metrics(&model->settings)};
    for (size_t set = 1; set <= watched; set++) {
        for (const rt_metric_list *list = lists; list < lists + RT_COUNT_OF(lists); list++) {
            for (size_t m = 0; m < list->count; m++) {
                rt_tracked_curve *curve = NULL;
                RT_TRY(rt_open_curve(&curve, model, set, list->at[m]));
                if (isnan(curve->values[round]))
                    RT_TRY(rt_measure(&curve->values[round], context, model, &sets[set],
                                      curve->metric));
            }
        }
    }
    RT_SCOPED rt_arena scratch = {0};
    rt_votes votes = {0};
    const bool by_vote = rt_votes_on_stopping(&model->settings);
    if (by_vote)
        RT_TRY(rt_take_votes(&votes, &scratch, model, context, sets));
    count_round(model, context, by_vote ? &votes : NULL);
    return RT_OK;
}
