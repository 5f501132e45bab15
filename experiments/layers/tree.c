#include "bench.h"
#include "tree/model/model.h"

enum { ROWS = 1000000, FEATURES = 28, ROUNDS = 50, CHECKED_ONE_IN = 50 };

bench_fit open_fit(const rt_context *context, const rt_table *table, const rt_settings *settings)
{
    bench_fit fit = {0};
    must(rt_model_create(&fit.model, context, table, settings));
    must(rt_trainer_create(&fit.trainer, context, fit.model, table));
    return fit;
}

void close_fit(const bench_fit *fit)
{
    rt_trainer_free(fit->trainer);
    rt_model_free(fit->model);
}

typedef struct job {
    const rt_context *context;
    const rt_table *table;
    const rt_model *model;
    double *margins;
} job;

static void predict(void *job_)
{
    const job *j = job_;
    must(rt_predict(j->margins, j->context, j->model, j->table, RT_PREDICT_MARGIN));
}

static double walk(const rt_model *model, const rt_table *table, size_t row)
{
    double margin = model->base_margins[0];
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        const rt_node *nodes = model->trees[t].nodes;
        size_t at = 0;
        while (!rt_is_leaf(nodes, at))
            at = nodes[at].left + (cell_of(table, nodes[at].feature, row) > nodes[at].threshold);
        margin += nodes[at].leaf;
    }
    return margin;
}

void bench_prediction(void)
{
    job j = {.table = table_of(
                 (rt_synthesis){.objective = "binary", .rows = ROWS, .features = FEATURES})};
    const bench_fit fit = open_fit(bench_context((rt_execution){.threads = 2}), j.table,
                                   settings_in((char[]){"max-depth=8"}));
    for (size_t round = 0; round < ROUNDS; round++)
        must(rt_trainer_step(fit.trainer));
    j.model = fit.model;
    for_each_isa(isa) {
        j.context = bench_context((rt_execution){.isa = isa});
        j.margins = host_array(ROWS, sizeof(double));
        predict(&j);
        for (size_t row = 0; row < ROWS; row += CHECKED_ONE_IN)
            check(same_bits(j.margins[row], walk(j.model, j.table, row)), "a prediction");
        /* A margin is read, added to and written for each tree. */
        measure(
            (bench_case){
                "Prediction at depth 8", "row and tree", (size_t)ROWS * ROUNDS, {.updates = 1}},
            isa, predict, &j);
    }
    close_fit(&fit);
}
