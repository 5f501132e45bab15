/* `inspect`: a model's summary, importances, curves or trees. */
#include "support/command.h"
#include "support/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const importance_names[] = {[RT_IMPORTANCE_WEIGHT] = "weight",
                                               [RT_IMPORTANCE_GAIN] = "gain",
                                               [RT_IMPORTANCE_COVER] = "cover",
                                               [RT_IMPORTANCE_TOTAL_GAIN] = "total_gain",
                                               [RT_IMPORTANCE_TOTAL_COVER] = "total_cover"};
enum { IMPORTANCES = COUNT_OF(importance_names) };

typedef struct ranked {
    size_t feature;
    double importances[IMPORTANCES];
} ranked;

static int most_important_first(const void *a_, const void *b_)
{
    const ranked *a = a_, *b = b_;
    const double x = a->importances[RT_IMPORTANCE_TOTAL_GAIN];
    const double y = b->importances[RT_IMPORTANCE_TOTAL_GAIN];
    return x != y ? (x < y) - (x > y) : (a->feature > b->feature) - (a->feature < b->feature);
}

static rt_status rank_features(ranked **ranking, rt_arena *arena, const rt_model *model)
{
    const size_t features = rt_model_features(model);
    double *values = RT_NEW(arena, double, features);
    *ranking = RT_NEW(arena, ranked, features);
    RT_TRY(rt_arena_status(arena));
    for (size_t kind = 0; kind < IMPORTANCES; kind++) {
        RT_TRY(rt_model_importances(values, model, (rt_importance)kind));
        for (size_t f = 0; f < features; f++) {
            (*ranking)[f].feature = f;
            (*ranking)[f].importances[kind] = values[f];
        }
    }
    qsort(*ranking, features, sizeof **ranking, most_important_first);
    return RT_OK;
}

static json_t *summary_json(const rt_model *model)
{
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    return json_pack(
        "{ss ss* sI sI sI sI sI sI}", "fingerprint", fingerprint, "depends_on",
        rt_model_depends_on_shards(model) ? "how the rows were divided among ranks" : NULL,
        "features", (json_int_t)rt_model_features(model), "outputs",
        (json_int_t)rt_model_outputs(model), "rounds", (json_int_t)rt_model_rounds(model), "trees",
        (json_int_t)rt_model_trees(model), "leaves", (json_int_t)rt_model_leaves(model), "depth",
        (json_int_t)rt_model_depth(model));
}

static json_t *ranking_json(const ranked *ranking, const rt_model *model)
{
    json_t *list = json_array();
    for (const ranked *row = ranking; row < ranking + rt_model_features(model); row++) {
        json_t *entry = json_pack("{sI ss?}", "feature", (json_int_t)row->feature, "name",
                                  rt_model_feature_name(model, row->feature));
        for (size_t kind = 0; kind < IMPORTANCES; kind++)
            json_object_set_new(entry, importance_names[kind], json_double(row->importances[kind]));
        json_array_append_new(list, entry);
    }
    return list;
}

static void print_ranking(const ranked *ranking, const rt_model *model)
{
    for (size_t kind = 0; kind < IMPORTANCES; kind++)
        printf("%12s ", importance_names[kind]);
    puts(" feature");
    size_t unused = 0;
    for (const ranked *row = ranking; row < ranking + rt_model_features(model); row++) {
        if (row->importances[RT_IMPORTANCE_WEIGHT] == 0) {
            unused++;
            continue;
        }
        for (size_t kind = 0; kind < IMPORTANCES; kind++)
            printf("%12.6g ", row->importances[kind]);
        const char *name = rt_model_feature_name(model, row->feature);
        if (name)
            printf(" %s\n", rt_quote(name).text);
        else
            printf(" f%zu\n", row->feature);
    }
    if (unused)
        printf("and %zu that no tree splits\n", unused);
}

static rt_status print_curves(const rt_model *model)
{
    if (!rt_model_curve(model, 0))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the model has no learning curve; train it with --valid, which may name the "
                       "training rows too");
    fputs("round", stdout);
    for (size_t c = 0; rt_model_curve(model, c); c++)
        printf(",%s", rt_model_curve(model, c)->name);
    for (size_t round = 0; round < rt_model_rounds(model); round++) {
        printf("\n%zu", round);
        for (size_t c = 0; rt_model_curve(model, c); c++) {
            const double value = rt_model_curve(model, c)->values[round];
            printf(",%s", isnan(value) ? "" : rt_spell_number(value).text);
        }
    }
    putchar('\n');
    return RT_OK;
}

static rt_status inspect(request *r, const rt_context *context)
{
    const bool one_tree = r->has_tree || r->graphviz;
    if (one_tree + r->curves + r->json > 1)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "choose one of a tree, --curve and --json, which has the curves too");
    OWNED(rt_model) model = NULL;
    RT_TRY(read_model(&model, r, context));
    if (r->curves)
        return print_curves(model);
    if (one_tree)
        return rt_model_write_tree(stdout, model, r->tree,
                                   r->graphviz ? RT_TREE_GRAPHVIZ : RT_TREE_TEXT);

    ranked *ranking = NULL;
    RT_TRY(rank_features(&ranking, &r->arena, model));
    json_auto_t *summary = summary_json(model),
                *settings = rt_settings_json(rt_model_settings(model));
    add_stopping_json(summary, model);
    if (r->json)
        return print_json(json_pack("{sO sO so so}", "summary", summary, "settings", settings,
                                    "importances", ranking_json(ranking, model), "curves",
                                    curves_json(model)));
    enum { NAME_WIDTH = 30 };
    RT_TRY(print_members(json_incref(summary), NAME_WIDTH));
    putchar('\n');
    RT_TRY(print_members(json_incref(settings), NAME_WIDTH));
    putchar('\n');
    print_ranking(ranking, model);
    return RT_OK;
}

enum { KEY_TREE = KEY_FIRST_OWN, KEY_GRAPHVIZ, KEY_CURVE };

static rt_status take(request *r, int key, const char *text)
{
    if (key == KEY_GRAPHVIZ)
        return r->graphviz = true, RT_OK;
    if (key == KEY_CURVE)
        return r->curves = true, RT_OK;
    r->has_tree = true;
    return take_count(&r->tree, "tree", text, 0, SIZE_MAX);
}

const command inspect_command = {
    .name = "inspect",
    .operands = "MODEL",
    .summary = "Print a model's summary and importances, a tree, or its learning curves",
    .details = "Importances have XGBoost's names: weight is the number of a feature's splits, and "
               "gain and cover are means over them. To draw a tree:\n\n"
               "  reprotree inspect model.json --tree 3 --graphviz | dot -Tsvg > tree.svg",
    .least_operands = 1,
    .most_operands = 1,
    .takes = TAKES_JSON,
    .options =
        (const option[]){
            OPTION("tree", KEY_TREE, "N", "Print this tree; they count from 0, by round and class"),
            OPTION("graphviz", KEY_GRAPHVIZ, NULL, "Print the tree (default: 0) for Graphviz"),
            OPTION("curve", KEY_CURVE, NULL, "Print the validation scores of each round, as CSV"),
            USED_ROUNDS_OPTION,
            {0}},
    .take = take,
    .run = inspect};
