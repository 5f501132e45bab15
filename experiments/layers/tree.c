#include "bench.h"

enum { ROWS = 1000000, FEATURES = 28 };

typedef struct job {
    const rt_context *context;
    const rt_table *table;
    rt_model *model;
    rt_trainer *trainer;
    double *predictions;
} job;

static void boost(void *job_)
{
    must(rt_trainer_step(((job *)job_)->trainer));
}

static void predict(void *job_)
{
    const job *j = job_;
    must(rt_predict(j->predictions, j->context, j->model, j->table, RT_PREDICT_RESPONSE));
}

void bench_tree(void)
{
    rt_settings *settings = NULL;
    must(rt_settings_create(&settings, NULL));
    must(rt_settings_set(settings, "max-depth", "8"));
    job j = {.table = bench_table(
                 (rt_synthesis){.objective = "binary", .rows = ROWS, .features = FEATURES}),
             .predictions = bench_array(ROWS, sizeof(double))};
    for_each_isa(isa) {
        j.context = bench_context((rt_execution){.isa = isa});
        must(rt_model_create(&j.model, j.context, j.table, settings));
        must(rt_trainer_create(&j.trainer, j.context, j.model, j.table));
        measure("A round at depth 8", rt_isa_name(isa), "row", ROWS, boost, &j);
        measure("Prediction at depth 8", rt_isa_name(isa), "row and tree",
                ROWS * rt_model_rounds(j.model), predict, &j);
        rt_trainer_free(j.trainer);
        rt_model_free(j.model);
    }
    rt_settings_free(settings);
}
