/* A model for each fold, and one without trees that follows their mean scores and says when to
 * stop. */
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "tree/train/stopping.h"

enum { USUAL_FOLDS = 5 };

typedef struct validation {
    rt_cv shown;
    rt_arena arena;
    rt_model *mean, **models;
    rt_trainer **trainers; /* of the folds that are under way */
} validation;

typedef struct job {
    validation *made;
    const rt_context *context;
    rt_context quiet; /* for saying nothing once for each fold */
    const rt_table *table;
    const rt_callbacks *callbacks;
} job;

/* It measures all that may stop the mean, and never stops by itself. */
static rt_status create_fold(const job *j, rt_settings settings, size_t fold)
{
    const rt_metric_list *deciding = &j->made->mean->settings.stop_metrics;
    settings.metrics = rt_reported_metrics(&j->made->mean->settings);
    for (size_t m = 0; m < deciding->count; m++)
        if (!rt_metric_list_add(&settings.metrics, deciding->at[m]))
            return RT_FAIL(RT_ERROR_ARGUMENT, "there are more than %d metrics", RT_MOST_METRICS);
    settings.fold = fold + 1;
    rt_never_stop(&settings);
    return rt_model_create(&j->made->models[fold], &j->quiet, j->table, &settings);
}

static rt_status advance_fold(const job *j, size_t fold, size_t rounds)
{
    rt_model *model = j->made->models[fold];
    rt_trainer **trainer = &j->made->trainers[fold];
    if (!*trainer)
        RT_TRY(rt_trainer_create_with(trainer, fold ? &j->quiet : j->context, model, j->table,
                                      j->callbacks));
    while (model->rounds < rounds)
        RT_TRY(rt_is_cancelled(j->context) ? rt_cancellation() : rt_trainer_step(*trainer));
    if (rt_model_finished(model)) {
        rt_trainer_free(*trainer);
        *trainer = NULL;
    }
    return RT_OK;
}

/* RS_MEAN or RS_STD over the folds. */
static double summarise(const validation *v, rs_operation operation, size_t curve, size_t round)
{
    double scores[RT_MOST_FOLDS], result = NAN;
    for (size_t f = 0; f < v->shown.folds; f++)
        scores[f] = v->models[f]->curves[curve].values[round];
    const rs_options options = {.size = sizeof options, .threads = 1};
    return rs_reduce(&result, operation, rs_doubles(scores, v->shown.folds), NULL, &options) ==
                   RS_OK
               ? result
               : NAN;
}

static rt_status train_folds(const job *j)
{
    const validation *v = j->made;
    rt_model *mean = v->mean;
    while (!rt_model_finished(mean)) {
        const size_t rounds = rt_model_stops_early(mean) ? mean->rounds + 1 : mean->settings.rounds;
        for (size_t f = 0; f < v->shown.folds; f++)
            RT_TRY(advance_fold(j, f, rounds));
        while (mean->rounds < rounds) {
            double means[RT_MOST_METRICS];
            for (size_t c = 0; c < v->models[0]->curve_count; c++)
                means[c] = summarise(v, RS_MEAN, c, mean->rounds);
            RT_TRY(rt_close_round_like(mean, j->context, v->models[0], means));
        }
    }
    return RT_OK;
}

static rt_status conclude(validation *v)
{
    const rt_model *mean = v->mean;
    rt_cv_curve *curves = RT_NEW(&v->arena, rt_cv_curve, mean->curve_count);
    for (size_t c = 0; c < mean->curve_count; c++) {
        double *deviations = RT_NEW(&v->arena, double, mean->rounds);
        RT_TRY(rt_arena_status(&v->arena));
        for (size_t round = 0; round < mean->rounds; round++)
            deviations[round] = summarise(v, RS_STD, c, round);
        const rt_curve *own = rt_model_curve(mean, c);
        curves[c] = (rt_cv_curve){own->name, own->metric, own->values, deviations};
    }
    for (size_t f = 0; f < v->shown.folds; f++) {
        RT_TRY(rt_model_use_rounds(v->models[f], mean->used_rounds));
        RT_TRY(rt_model_trim(v->models[f]));
    }
    v->shown = (rt_cv){v->shown.folds,    v->models, mean->rounds,
                       mean->used_rounds, curves,    mean->curve_count};
    return RT_OK;
}

static rt_status cross_validate(const job *j, rt_settings settings)
{
    validation *v = j->made;
    if (settings.fold || rt_votes_on_stopping(&settings))
        return RT_FAIL(RT_ERROR_ARGUMENT, "cross-validation takes neither {fold} nor {stop_vote}");
    settings.folds = settings.folds ? settings.folds : USUAL_FOLDS;
    settings.fold = 1;
    RT_TRY(rt_model_create(&v->mean, j->context, j->table, &settings));
    v->models = RT_NEW(&v->arena, rt_model *, settings.folds);
    v->trainers = RT_NEW(&v->arena, rt_trainer *, settings.folds);
    RT_TRY(rt_arena_status(&v->arena));
    v->shown.folds = settings.folds;
    for (size_t f = 0; f < v->shown.folds; f++)
        RT_TRY(create_fold(j, settings, f));
    const rt_status status = train_folds(j);
    for (size_t f = 0; f < v->shown.folds; f++)
        rt_trainer_free(v->trainers[f]);
    return status == RT_OK ? conclude(v) : status;
}

rt_status rt_cross_validate(rt_cv **cv, const rt_context *context, const rt_table *table,
                            const rt_settings *settings, const rt_callbacks *callbacks)
{
    RT_STANDARD_STATE();
    rt_arena arena = {0};
    job j = {RT_NEW(&arena, validation, 1), context, *context, table, callbacks};
    RT_TRY(rt_abort_on_failure(context, rt_arena_status(&arena)));
    j.made->arena = arena;
    j.quiet.execution.on_message = NULL;
    const rt_status status = cross_validate(&j, settings ? *settings : rt_default_settings());
    if (status == RT_OK)
        *cv = &j.made->shown;
    else
        rt_cv_free(&j.made->shown);
    return rt_abort_on_failure(context, status);
}

void rt_cv_free(rt_cv *cv)
{
    validation *v = (validation *)cv;
    if (!v)
        return;
    for (size_t f = 0; f < cv->folds; f++)
        rt_model_free(v->models[f]);
    rt_model_free(v->mean);
    rt_arena_release(&v->arena);
}
