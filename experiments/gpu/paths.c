/* Small fits that take the paths which the goldens and the benchmarks do not. With those of the
 * other sections they launch every kernel, so a sanitizer sees them all. */
#include "check.h"
#include "table/columns/storage.h"

#include <reprotree/frontend/gpu_table.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 600, FEATURES = 6, THINNED = 3, KEPT_ONE_IN = 9 };

typedef struct path {
    const char *objective, *settings;
    rt_evaluator evaluator;
    int shards, block_threads;
} path;

/* With blocks of 32, a feature with a bin for each value spans several tiles. The usual and the
 * largest blocks take all the shared memory that they can. */
static const path paths[] = {
    {"multiclass", "subsample=0.8 grid-bound=largest metric=auc", RT_EVALUATOR_PER_SEGMENT, 1, 32},
    {"binary", "min-child-samples=3 max-bin=32", RT_EVALUATOR_PER_SEGMENT, 2, 32},
    {"binary", "tree-learner=voting top-k=1 max-bin=32", RT_EVALUATOR_DEVICE_WIDE, 2, 32},
    {"regression", "tree-method=exact", RT_EVALUATOR_DEVICE_WIDE, 1, 32},
    {"regression", "tree-method=exact min-child-samples=3", RT_EVALUATOR_DEVICE_WIDE, 1, 32},
    /* Plain atomics are exact here, as the first round's gradients are halves. */
    {"binary", "relax=sums base-score=0.5 max-bin=32", RT_EVALUATOR_AUTO, 1, 32},
    {"binary", "relax=sums32 base-score=0.5 max-bin=32", RT_EVALUATOR_AUTO, 1, 32},
    {"binary", "many-levels=3 subsample=0.8 metric=auc", RT_EVALUATOR_PER_SEGMENT, 1, 256},
    {"poisson", "colsample-bynode=0.7", RT_EVALUATOR_DEVICE_WIDE, 1, 1024},
};

/* Categories, missing cells, and sparse copies of the first features. */
static rt_table *table_for(const path *p)
{
    const rt_table *dense = table_of((rt_synthesis){
        .objective = p->objective, .rows = ROWS, .features = FEATURES, .mixed = true});
    rt_table *table = NULL;
    must(rt_table_create(&table, ROWS));
    must(rt_table_add(table, RT_LABEL, rt_table_label(dense)));
    for (size_t f = 0; f < FEATURES + THINNED; f++) {
        rt_column column = *rt_table_feature(dense, f < FEATURES ? f : 0);
        column.name = NULL;
        if (f >= FEATURES) {
            column.sparse = true;
            column.entries = ROWS / KEPT_ONE_IN;
            uint32_t *rows = host_array(column.entries, sizeof *rows);
            for (size_t e = 0; e < column.entries; e++)
                rows[e] = (uint32_t)(e * KEPT_ONE_IN + f - FEATURES);
            column.entry_rows = rows;
        }
        must(rt_table_add(table, RT_FEATURE, &column));
    }
    return table;
}

/* What the first shard finds. Every shard has all of the rows. */
typedef struct outcome {
    char fingerprint[RT_FINGERPRINT_BYTES];
    double watched[ROWS * 4], metric;
    uint32_t leaves[ROWS * 4];
} outcome;

typedef struct trial {
    const rt_table *table;
    const rt_settings *settings;
    outcome *outcome;
} trial;

static rt_status run_shard(const rt_context *context, void *trial_)
{
    const trial *t = trial_;
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    must(rt_model_create(&model, context, t->table, t->settings));
    must(rt_trainer_create(&trainer, context, model, t->table));
    must(rt_trainer_watch(trainer, t->table));
    must(rt_trainer_step(trainer));
    if (rt_context_execution(context)->collective->rank == 0) {
        rt_model_fingerprint(t->outcome->fingerprint, model);
        t->outcome->metric = rt_model_curve(model, 0)->values[0];
        must(rt_trainer_margins(t->outcome->watched, trainer, 1));
        must(rt_predict_leaves(t->outcome->leaves, context, model, t->table));
    }
    rt_trainer_free(trainer);
    rt_model_free(model);
    return RT_OK;
}

static json_t *check_path(const path *p)
{
    char words[200];
    snprintf(words, sizeof words, "rounds=1 max-depth=3 %s", p->settings);
    rt_table *table = table_for(p);
    const rt_settings *settings = settings_in(words);
    outcome *outcomes = host_array(2, sizeof *outcomes);
    for (rt_device device = RT_DEVICE_CPU; device <= RT_DEVICE_CUDA; device++) {
        const rt_execution execution = {
            .device = device, .evaluator = p->evaluator, .block_threads = p->block_threads};
        must(rt_run_shards(context_of(execution), p->shards, run_shard,
                           &(trial){table, settings, &outcomes[device]}));
    }
    const bool same =
        !memcmp((const char *)outcomes, (const char *)(outcomes + 1), sizeof *outcomes);
    rt_table_free(table);
    release();
    return json_pack("{ss si so}", "settings", p->settings, "shards", p->shards, "same_bits",
                     compared(same, p->settings));
}

/* Doubles by column are packed on the GPU as floats by row, and predicted there. */
static json_t *check_device_array(void)
{
    const size_t cells = (size_t)ROWS * FEATURES;
    const rt_table *table =
        table_of((rt_synthesis){.objective = "multiclass", .rows = ROWS, .features = FEATURES});
    const rt_context *cpu = context_of((rt_execution){0}), *gpu = gpu_with(block_sizes[0]);
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    must(rt_model_create(&model, cpu, table, settings_in((char[]){"rounds=1 max-depth=3"})));
    must(rt_trainer_create(&trainer, cpu, model, table));
    must(rt_trainer_step(trainer));

    double *by_column = host_array(cells, sizeof *by_column);
    float *by_row = host_array(cells, sizeof *by_row);
    for (size_t f = 0; f < FEATURES; f++)
        rt_column_read(by_column + f * ROWS, rt_table_feature(table, f), 0, ROWS);
    for (size_t i = 0; i < cells; i++)
        by_row[i] = (float)by_column[i % FEATURES * ROWS + i / FEATURES];
    rt_array array = {sizeof array,
                      ROWS,
                      FEATURES,
                      .type = RT_FLOAT32,
                      .cells = by_row,
                      .row_stride = FEATURES * sizeof(float),
                      .column_stride = sizeof(float)};
    const size_t count = ROWS * rt_model_outputs(model);
    double *expected = host_array(count, sizeof(double)),
           *found = host_array(count, sizeof(double));
    must(rt_predict_array(expected, cpu, model, &array, RT_PREDICT_RESPONSE));

    const rt_strided sent = {device_array(by_column, cells, sizeof(double)),
                             RS_DOUBLE,
                             2,
                             {ROWS, FEATURES},
                             {sizeof(double), ROWS * sizeof(double)}};
    float *packed = device_array(NULL, cells, sizeof *packed);
    double *predictions = device_array(NULL, count, sizeof *predictions);
    must(rt_gpu_pack(packed, RS_FLOAT, gpu, &sent));
    array.cells = packed;
    must(rt_predict_on_gpu(predictions, gpu, model, &array, RT_PREDICT_RESPONSE));
    must(rt_fetch(found, gpu, predictions, count * sizeof *found));
    const bool same = !memcmp((const char *)found, (const char *)expected, count * sizeof *found);
    rt_trainer_free(trainer);
    rt_model_free(model);
    release();
    const char *what = "an array on the GPU";
    return json_pack("{ss si so}", "settings", what, "shards", 1, "same_bits",
                     compared(same, what));
}

/* With weights, so that the sort has to move and add them. */
static json_t *check_device_table(void)
{
    const rt_table *here = table_of((rt_synthesis){
        .objective = "binary", .rows = ROWS, .features = FEATURES, .weight_spread = 2});
    double *cells = host_array((size_t)ROWS * FEATURES, sizeof *cells);
    for (size_t f = 0; f < FEATURES; f++)
        rt_column_read(cells + f * ROWS, rt_table_feature(here, f), 0, ROWS);
    const rt_array array = {sizeof array,
                            ROWS,
                            FEATURES,
                            .cells = device_array(cells, (size_t)ROWS * FEATURES, sizeof *cells),
                            .row_stride = sizeof *cells,
                            .column_stride = ROWS * sizeof *cells};
    rt_table *there = NULL;
    must(rt_table_from_gpu_array(&there, &array));
    must(rt_table_add(there, RT_LABEL, rt_table_label(here)));
    must(rt_table_add(there, RT_WEIGHT, rt_table_weight(here)));
    const rt_settings *settings = settings_in((char[]){"rounds=1 max-depth=3"});
    char prints[2][RT_FINGERPRINT_BYTES];
    for (size_t on_gpu = 0; on_gpu < 2; on_gpu++) {
        rt_model *model = NULL;
        must(rt_train(&model, on_gpu ? gpu_with(block_sizes[0]) : context_of((rt_execution){0}),
                      on_gpu ? there : here, settings));
        rt_model_fingerprint(prints[on_gpu], model);
        rt_model_free(model);
    }
    rt_table_free(there);
    release();
    const char *what = "a table on the GPU";
    return json_pack("{ss si so}", "settings", what, "shards", 1, "same_bits",
                     compared(!strcmp(prints[0], prints[1]), what));
}

json_t *check_paths(void)
{
    json_t *results = json_array();
    for (size_t p = 0; p < RT_COUNT_OF(paths); p++)
        json_array_append_new(results, check_path(&paths[p]));
    json_array_append_new(results, check_device_array());
    json_array_append_new(results, check_device_table());
    return results;
}
