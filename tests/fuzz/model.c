/* Loads, uses and compares models. An input is a JSON array of two, each ours or XGBoost's.
 *
 * Anyone can recompute a model's hashes, so the harness does, and the checks behind them are met.
 */
#include "harness.h"

#include "runtime/loops.h"
#include "tree/io/model_json.h"

#include <stdlib.h>

enum { ROWS = 4, MOST_COLUMNS = 100 };

static char last_fingerprint[RT_FINGERPRINT_BYTES];

void real_fingerprint(char *hex, const rt_model *model) __asm__("__real_rt_model_fingerprint");
void noted_fingerprint(char *hex, const rt_model *model) __asm__("__wrap_rt_model_fingerprint");

/* The linker puts this in the loader's way, to learn the fingerprint that it expects. */
void noted_fingerprint(char *hex, const rt_model *model)
{
    real_fingerprint(hex, model);
    memcpy(last_fingerprint, hex, sizeof last_fingerprint);
}

static void seal(json_t *document)
{
    rt_model *model = NULL;
    char *text = json_dumps(document, JSON_COMPACT | JSON_ENCODE_ANY);
    const bool is_sealed = text && succeeds(rt_model_parse(&model, text, strlen(text)));
    free(text);
    if (is_sealed) {
        rt_model_free(model);
        return;
    }
    char checksum[RT_FINGERPRINT_BYTES];
    json_object_set_new(document, "fingerprint", json_string(last_fingerprint));
    rt_json_checksum(checksum, document, NULL);
    json_object_set_new(document, "checksum", json_string(checksum));
}

/* Rows with missing, infinite and ordinary cells, and with the model's first levels. */
static rt_table *table_for(const rt_schema *schema)
{
    static const double numbers[ROWS] = {NAN, -INFINITY, 0.5, 3}, codes[ROWS] = {NAN, 0, 1, 2};
    static const double zeros[ROWS];
    rt_table *table = NULL;
    REQUIRE(rt_table_create(&table, ROWS) == RT_OK);
    for (size_t f = 0; f < schema->feature_count; f++) {
        const rt_levels *levels = schema->features[f].levels;
        rt_column column = {.size = sizeof column, .cells = numbers, .stride = sizeof(double)};
        if (levels && levels->count >= ROWS - 1) {
            column.cells = codes;
            column.categorical = true;
            column.levels = levels->names;
            column.level_count = levels->count;
        }
        REQUIRE(rt_table_add(table, RT_FEATURE, &column) == RT_OK);
    }
    const rt_column margin = {.size = sizeof margin, .cells = zeros, .stride = sizeof(double)};
    for (size_t k = 0; k < schema->base_margin_count; k++)
        REQUIRE(rt_table_add(table, RT_BASE_MARGIN, &margin) == RT_OK);
    return table;
}

static void predict(const rt_model *model)
{
    const rt_context *context = fuzz_context();
    const size_t features = rt_model_features(model), outputs = rt_model_outputs(model);
    RT_SCOPED rt_arena arena = {0};
    double *predictions = RT_NEW(&arena, double, ROWS *outputs);
    double *contributions = RT_NEW(&arena, double, (features + 1) * ROWS * outputs);
    double *importances = RT_NEW(&arena, double, features);
    uint32_t *leaves = RT_NEW(&arena, uint32_t, rt_model_trees(model) * ROWS);
    REQUIRE(rt_arena_status(&arena) == RT_OK);
    rt_table *table = table_for(&model->schema);
    succeeds(rt_predict(predictions, context, model, table, RT_PREDICT_RESPONSE));
    succeeds(rt_predict_leaves(leaves, context, model, table));
    succeeds(rt_predict_contributions(contributions, context, model, table));
    succeeds(rt_model_importances(importances, model, RT_IMPORTANCE_GAIN));
    rt_table_free(table);
}

/* Files without names are matched by the model's layout. */
static void read_rows(const rt_schema *schema)
{
    char ones[2 * MOST_COLUMNS];
    for (size_t i = 0; i < sizeof ones; i++)
        ones[i] = i % 2 ? ',' : '1';
    write_file("dense", ones, 2 * schema->layout.columns - 1);
    write_file("sparse", "1 0:1 1:2", strlen("1 0:1 1:2"));
    const char *const paths[] = {"dense", "sparse"};
    for (size_t i = 0; i < RT_COUNT_OF(paths); i++) {
        const rt_read_options options = {.size = sizeof options, .schema = schema};
        rt_table *table = NULL;
        if (succeeds(rt_table_read(&table, fuzz_context(), &paths[i], 1, &options)))
            check_table(table);
        rt_table_free(table);
    }
}

/* False if the files are refused. */
static bool compare(rt_difference_kind *kind, const char *first, const char *second)
{
    rt_difference *difference = NULL;
    if (!succeeds(rt_compare_model_files(&difference, first, second)))
        return false;
    *kind = difference->kind;
    rt_difference_free(difference);
    return true;
}

static void use(const rt_model *model, const char *path)
{
    rt_difference_kind kind = RT_SAME;
    predict(model);
    read_rows(&model->schema);
    if (succeeds(rt_model_export_xgboost(fuzz_context(), model, "exported")))
        REQUIRE(compare(&kind, path, "exported") && kind == RT_SAME);
    REQUIRE(rt_model_save(model, "saved") == RT_OK);
    REQUIRE(compare(&kind, path, "saved") && kind == RT_SAME);
}

static void try_document(json_t *document, const char *path)
{
    const bool is_ours = !json_object_get(document, "learner");
    if (is_ours)
        seal(document);
    char *text = json_dumps(document, JSON_COMPACT | JSON_ENCODE_ANY);
    write_file(path, text ? text : "", text ? strlen(text) : 0);
    free(text);

    rt_model *model = NULL;
    rt_difference_kind kind = RT_SAME;
    if (!is_ours)
        REQUIRE(!compare(&kind, path, path) || kind == RT_SAME);
    else if (succeeds(rt_model_load(&model, path)) && model->schema.layout.columns <= MOST_COLUMNS)
        use(model, path);
    rt_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *pair = json_loadb((const char *)data, size, 0, NULL);
    const char *const paths[] = {"first", "second"};
    for (size_t side = 0; side < RT_COUNT_OF(paths); side++)
        try_document(json_array_get(pair, side), paths[side]);
    rt_difference_kind kind;
    compare(&kind, paths[0], paths[1]);
    return 0;
}
