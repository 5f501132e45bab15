/* A model as XGBoost's JSON. Nodes keep their numbers, so leaf indices agree. */
#include "runtime/loops.h"
#include "tree/grow/steps.h"
#include "tree/io/xgboost/xgboost.h"
#include "tree/objectives/objective_rule.h"

/* XGBoost wants its parameters as text. */
static json_t *count_text(size_t count)
{
    return json_sprintf("%zu", count);
}

static json_t *float_json(double value)
{
    return json_real((float)fmax(fmin(value, FLT_MAX), -FLT_MAX));
}

bool rt_xgboost_takes_names(const rt_schema *schema)
{
    for (size_t f = 0; f < schema->feature_count; f++)
        for (const char *c = schema->features[f].name; c && *c; c++)
            if ((unsigned char)*c < ' ' || strchr("[]<", *c))
                return false;
    return true;
}

/* What all parts of a document depend on. */
typedef struct plan {
    const rt_model *model;
    rt_xgboost_codes *codes; /* of each feature; NULL if no node splits levels */
    bool folded;             /* the base margins are in the leaves of the first round */
    size_t rounds;
} plan;

/* ---- Trees ---- */

#define TREE_ARRAYS(X)                                                                             \
    X(left_children)                                                                               \
    X(right_children)                                                                              \
    X(parents)                                                                                     \
    X(split_indices)                                                                               \
    X(split_type)                                                                                  \
    X(split_conditions)                                                                            \
    X(default_left)                                                                                \
    X(base_weights)                                                                                \
    X(loss_changes)                                                                                \
    X(sum_hessian) X(categories) X(categories_nodes) X(categories_segments) X(categories_sizes)

typedef struct tree_arrays {
#define DECLARE(name) json_t *name;
    TREE_ARRAYS(DECLARE)
} tree_arrays;

static void append_index(json_t **array, size_t index)
{
    rt_json_append(array, json_integer((json_int_t)index));
}

/* XGBoost lists the codes that go right, and never none. Some guard goes with the missing values,
 * which keeps the list from being empty. */
static void append_levels(tree_arrays *a, const plan *p, const rt_node *node, size_t n)
{
    const rt_xgboost_codes codes = p->codes[node->feature];
    const size_t levels = p->model->schema.features[node->feature].levels->count;
    const size_t first = json_array_size(a->categories);
    for (size_t code = 0; code < codes.count; code++) {
        const bool named = code >= codes.first && code - codes.first < levels;
        if (rt_value_goes_right(node, named ? (double)(code - codes.first) : NAN))
            append_index(&a->categories, code);
    }
    append_index(&a->categories_nodes, n);
    append_index(&a->categories_segments, first);
    append_index(&a->categories_sizes, json_array_size(a->categories) - first);
}

static void append_node(tree_arrays *a, const plan *p, const rt_node *nodes, size_t n,
                        double offset)
{
    const rt_node *node = &nodes[n];
    const bool leaf = rt_is_leaf(nodes, n);
    const double value = leaf ? node->leaf + offset : 0;
    rt_json_append(&a->left_children, json_integer(leaf ? -1 : (json_int_t)node->left));
    rt_json_append(&a->right_children, json_integer(leaf ? -1 : (json_int_t)node->left + 1));
    append_index(&a->split_indices, node->feature);
    append_index(&a->split_type, node->apart != NULL);
    append_index(&a->default_left, !leaf && node->missing_left);
    rt_json_append(&a->split_conditions,
                   float_json(leaf || node->apart ? value : rt_xgboost_threshold(node->threshold)));
    rt_json_append(&a->base_weights, float_json(value));
    rt_json_append(&a->loss_changes, float_json(node->gain));
    rt_json_append(&a->sum_hessian, float_json(node->cover));
    for (int child = 0; !leaf && child < 2; child++) /* children come in their parents' order */
        append_index(&a->parents, n);
    if (node->apart)
        append_levels(a, p, node, n);
}

/* Before 3.1, XGBoost would ignore the names of categories and take a frame's own codes. It stops
 * at these words and shows them, where later versions read the number and no further. */
#define NONE_DELETED_FROM_3_1 "0, and this model's categories need XGBoost 3.1 or later"

static json_t *tree_json(const plan *p, size_t t)
{
    const rt_model *model = p->model;
    rt_node lone_leaf = rt_leaf_node(0, 0, 1);
    const rt_tree *tree = model->used_rounds ? &model->trees[t] : &(rt_tree){&lone_leaf, 1, 0};
    const double offset = p->folded && t < model->outputs ? model->base_margins[t] : 0;
#define CREATE(name) .name = json_array(),
    tree_arrays a = {TREE_ARRAYS(CREATE)};
    append_index(&a.parents, INT32_MAX);
    for (size_t n = 0; n < tree->count; n++)
        append_node(&a, p, tree->nodes, n, offset);
#define FORMAT(name) "so "
#define MEMBER(name) #name, a.name,
    return json_pack("{" TREE_ARRAYS(FORMAT) "sI s{ss so so ss}}", TREE_ARRAYS(MEMBER) "id",
                     (json_int_t)t, "tree_param", "num_deleted",
                     p->codes && !t ? NONE_DELETED_FROM_3_1 : "0", "num_feature",
                     count_text(model->schema.feature_count), "num_nodes", count_text(tree->count),
                     "size_leaf_vector", "1");
}

/* ---- The whole ---- */

/* A base score is a response, which as a float cannot carry a margin far from 0. */
static bool must_fold(const rt_model *model, rt_xgboost_scores scores)
{
    for (size_t k = 1; scores == RT_ONE_BASE_SCORE && k < model->outputs; k++)
        if (model->base_margins[k] != model->base_margins[0])
            return true;
    const rt_objective_info *objective = rt_objective_of(model);
    const double reach = objective->link == RT_LINK_LOGIT ? 4
                         : objective->link == RT_LINK_LOG ? 80
                                                          : INFINITY;
    return fabs(model->base_margins[0]) > reach;
}

static float base_score(const plan *p, size_t output)
{
    const rt_objective_info *objective = rt_objective_of(p->model);
    const double margin = p->folded ? 0 : p->model->base_margins[output];
    double score = objective->link == RT_LINK_LOG ? rs_exp_rule(margin) : margin, complement = 0;
    if (objective->link == RT_LINK_LOGIT)
        rt_logistic(&complement, &score, &margin, 1, false);
    return (float)score + 0.0F; /* "-0" would be read as an integer, and lose its sign */
}

static json_t *base_score_text(const plan *p, rt_xgboost_scores scores)
{
    if (scores == RT_ONE_BASE_SCORE)
        return json_sprintf("%.*g", FLT_DECIMAL_DIG, base_score(p, 0));
    enum { ITEM_BYTES = 20 };
    RT_SCOPED rt_arena scratch = {0};
    char *list = RT_NEW(&scratch, char, p->model->outputs *ITEM_BYTES), *end = list;
    for (size_t k = 0; list && k < p->model->outputs; k++)
        end +=
            snprintf(end, ITEM_BYTES, "%c%.*g", k ? ',' : '[', FLT_DECIMAL_DIG, base_score(p, k));
    return list ? json_sprintf("%s]", list) : NULL;
}

static bool splits_levels(const rt_model *model)
{
    for (size_t t = 0; t < rt_model_trees(model); t++)
        for (size_t n = 0; n < model->trees[t].count; n++)
            if (model->trees[t].nodes[n].apart)
                return true;
    return false;
}

static json_t *booster_json(const plan *p)
{
    const size_t outputs = p->model->outputs;
    json_t *categories = p->codes
                             ? rt_xgboost_categories(p->codes, &p->model->schema)
                             : json_pack("{s[] s[] s[]}", "enc", "feature_segments", "sorted_idx");
    json_t *trees = json_array(), *owners = json_array(), *starts = json_array();
    for (size_t t = 0; t < p->rounds * outputs; t++) {
        rt_json_append(&trees, tree_json(p, t));
        append_index(&owners, t % outputs);
    }
    for (size_t round = 0; round <= p->rounds; round++)
        append_index(&starts, round * outputs);
    return json_pack("{ss s{so s{ss so} so so so}}", "name", "gbtree", "model", "cats", categories,
                     "gbtree_model_param", "num_parallel_tree", "1", "num_trees",
                     count_text(p->rounds * outputs), "iteration_indptr", starts, "tree_info",
                     owners, "trees", trees);
}

static double value_of_parameter(const rt_model *model, const char *parameter)
{
    const rt_settings *s = &model->settings;
    const double step = rt_largest_step(s);
    const struct {
        const char *name;
        double value;
    } values[] = {{"scale_pos_weight", s->scale_pos_weight},
                  {"num_class", (double)model->outputs},
                  {"max_delta_step", isfinite(step) ? step : 0},
                  {"tweedie_variance_power", fmin(s->tweedie_power, 2 - FLT_EPSILON)},
                  {"huber_slope", s->huber_slope},
                  {"quantile_alpha", s->quantiles.at[0]},
                  {"lambdarank_num_pair_per_sample", (double)s->top_places}};
    size_t i = 0;
    while (i < RT_COUNT_OF(values) && strcmp(values[i].name, parameter) != 0)
        i++;
    return i < RT_COUNT_OF(values) ? values[i].value : 0;
}

static json_t *objective_json(const rt_model *model)
{
    const struct rt_xgboost_objective form = rt_objective_of(model)->xgboost;
    if (!form.section)
        return json_pack("{ss}", "name", form.name);
    const double value = value_of_parameter(model, form.parameter);
    return json_pack("{ss s{so}}", "name", form.name, form.section, form.parameter,
                     json_sprintf("%.10g", fmin(fmax(value, value > 0 ? FLT_MIN : 0), FLT_MAX)));
}

static bool values_fit_floats(const rt_model *model)
{
    bool fit = true;
    for (size_t k = 0; k < model->outputs; k++)
        fit &= fabs(model->base_margins[k]) <= FLT_MAX;
    for (size_t t = 0; t < rt_model_trees(model); t++)
        for (size_t n = 0; n < model->trees[t].count; n++)
            fit &= fabs(model->trees[t].nodes[n].leaf) <= FLT_MAX;
    return fit;
}

rt_status rt_xgboost_document(json_t **document, const rt_model *model, rt_xgboost_scores scores)
{
    if (!rt_objective_of(model)->xgboost.name)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "XGBoost has no objective like %s, so the model cannot take its form",
                       rt_objective_of(model)->name);
    if (!values_fit_floats(model))
        return RT_FAIL(RT_ERROR_DATA, "the model's values are too large for XGBoost's float32; "
                                      "scale the label down, and train again");
    const rt_schema *schema = &model->schema;
    RT_SCOPED rt_arena scratch = {0};
    plan p = {.model = model, .folded = must_fold(model, scores)};
    p.rounds = rt_max(model->used_rounds, p.folded);
    p.codes =
        splits_levels(model) ? RT_NEW(&scratch, rt_xgboost_codes, schema->feature_count) : NULL;
    RT_TRY(rt_arena_status(&scratch));

    const bool named = schema->features[0].name && rt_xgboost_takes_names(schema);
    json_t *names = json_array(), *types = json_array();
    for (size_t f = 0; f < schema->feature_count; f++) {
        if (named)
            rt_json_append(&names, json_string(schema->features[f].name));
        rt_json_append(&types, json_string(schema->features[f].levels ? "c" : "float"));
    }
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    *document =
        json_pack("{s{s{ss} so so so s{so ss so so ss} so} s[iii]}", "learner", "attributes",
                  "reprotree_fingerprint", fingerprint, "feature_names", names, "feature_types",
                  types, "gradient_booster", booster_json(&p), "learner_model_param", "base_score",
                  base_score_text(&p, scores), "boost_from_average", "0", "num_class",
                  count_text(model->outputs > 1 ? model->outputs : 0), "num_feature",
                  count_text(schema->feature_count), "num_target", "1", "objective",
                  objective_json(model), "version", 3, 1, 0);
    return *document ? RT_OK
                     : RT_FAIL(RT_ERROR_DATA, "a feature's name is not UTF-8, or memory ran out");
}
