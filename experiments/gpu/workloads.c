#include "workloads.h"

#include <omp.h>
#include <string.h>

enum { PATIENCE_MS = 5000 }; /* a side that has taken so long gets no more turns */

const workload *workloads(void)
{
    static const workload small_size[] = {{"small", "binary", 300, 3, .depth = 2, 2}, {0}};
    static const workload full_size[] = {{"tall", "binary", 1000000, 28, .depth = 8, 50},
                                         {"medium", "regression", 500000, 90, .depth = 6, 50},
                                         {"wide", "binary", 50000, 2000, .depth = 6, 10},
                                         {"tiny", "regression", 4000, 6, .depth = 5, 100},
                                         {"classes", "multiclass", 500000, 54, .depth = 8, 20},
                                         {"tall-x10", "binary", 10000000, 28, .depth = 8, 50},
                                         {0}};
    return asked.small ? small_size : full_size;
}

const workload *shapes(void)
{
    static const workload small_size[] = {
        {"one-hot", "binary", 300, 40, 2, 1, .kind = INDICATORS},
        {"small-integers", "binary", 300, 9, 2, 1, .kind = SMALL_INTEGERS},
        {"many-levels", "binary", 300, 6, 2, 1, .kind = MANY_LEVELS},
        {"text", "binary", 100, 300, 0, 1, 3, WORDS},
        {0}};
    static const workload full_size[] = {
        {"leaf-wise", "binary", 100000, 50, 0, 100, 31, CONTINUOUS},
        {"small-deep", "binary", 10000, 100, 8, 100, .kind = CONTINUOUS},
        {"one-hot", "binary", 200000, 500, 6, 100, .kind = INDICATORS},
        {"small-integers", "binary", 300000, 120, 6, 60, .kind = SMALL_INTEGERS},
        {"many-levels", "binary", 300000, 15, 6, 60, .kind = MANY_LEVELS},
        {"text", "binary", 20000, 30000, 0, 20, 31, WORDS},
        {0}};
    return asked.small ? small_size : full_size;
}

const rt_settings *settings_of_workload(const workload *w)
{
    char words[128];
    snprintf(words, sizeof words,
             "objective=%s max-depth=%d rounds=%d max-leaves=%d min-child-samples=%d", w->objective,
             w->depth, w->rounds, w->leaves, w->leaves ? 20 : 1);
    return settings_in(words);
}

json_t *describe_workload(const workload *w)
{
    return json_pack("{ss ss sI sI si si si}", "workload", w->name, "objective", w->objective,
                     "rows", (json_int_t)w->rows, "features", (json_int_t)w->features, "depth",
                     w->depth, "leaves", w->leaves, "rounds", w->rounds);
}

static void fit(timed_fits *s, const rt_table *table, const rt_settings *settings)
{
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    const double start = omp_get_wtime();
    must(rt_model_create(&model, s->context, table, settings));
    must(rt_trainer_create(&trainer, s->context, model, table));
    const double ready = omp_get_wtime();
    while (!rt_model_finished(model))
        must(rt_trainer_step(trainer));
    must(rt_finish(s->context));
    const double boosted = omp_get_wtime();
    rt_trainer_free(trainer);
    const double fitted = omp_get_wtime();

    s->prediction_count = rt_table_rows(table) * rt_model_outputs(model);
    if (!s->predictions)
        s->predictions = host_array(s->prediction_count, sizeof(double));
    const double asked_at = omp_get_wtime();
    must(rt_predict(s->predictions, s->context, model, table, RT_PREDICT_MARGIN));
    s->ms[PREDICTION][s->turns] = (omp_get_wtime() - asked_at) * 1e3;
    s->ms[SET_UP][s->turns] = (ready - start) * 1e3;
    s->ms[ROUND][s->turns] = (boosted - ready) * 1e3 / (double)rt_model_rounds(model);
    s->ms[WHOLE_FIT][s->turns++] = (fitted - start) * 1e3;
    rt_model_fingerprint(s->fingerprint, model);
    rt_model_free(model);
}

bool race_fits(timed_fits *sides, size_t count, const rt_table *table, const rt_settings *settings)
{
    bool same = true;
    for (size_t turn = 0; turn < (asked.small ? 1 : MOST_TURNS); turn++) {
        for (timed_fits *s = sides; s < sides + count; s++) {
            if (s->ms[WHOLE_FIT][0] * (double)turn > PATIENCE_MS)
                continue;
            fit(s, table, settings);
            same &=
                !strcmp(s->fingerprint, sides->fingerprint) &&
                !memcmp(s->predictions, sides->predictions, s->prediction_count * sizeof(double));
        }
    }
    return same;
}

json_t *times_of_fits(timed_fits *side)
{
    static const char *const names[PHASES] = {"set_up", "round", "whole_fit", "prediction"};
    json_t *phases = json_pack("{sI}", "turns", (json_int_t)side->turns);
    for (size_t p = 0; p < PHASES; p++)
        json_object_set_new(phases, names[p], summary_of(side->ms[p], side->turns));
    return phases;
}
