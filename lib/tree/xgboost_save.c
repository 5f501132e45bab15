/* A model as XGBoost's JSON. Nodes keep their numbers, so leaf indices agree. */
#include "tree/objective.h"
#include "tree/objective_rule.h"
#include "tree/xgboost.h"

#include <stdlib.h>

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

/* ---- The names of levels, by which XGBoost recodes a data frame ---- */

static bool are_integers(const rt_levels *levels)
{
    for (size_t i = 0; levels->values && i < levels->count; i++)
        if (levels->values[i] != floor(levels->values[i]) || fabs(levels->values[i]) > INT32_MAX)
            return false;
    return levels->values;
}

static json_t *encoding_json(const rt_levels *levels)
{
    enum { INT64_TYPE = 15 };
    json_t *values = json_array();
    if (levels && levels->count && are_integers(levels)) {
        for (size_t i = 0; i < levels->count; i++)
            rt_json_append(&values, json_integer((json_int_t)levels->values[i]));
        return json_pack("{si so}", "type", INT64_TYPE, "values", values);
    }
    json_t *offsets = levels && levels->count ? json_pack("[i]", 0) : json_array();
    for (size_t i = 0; levels && i < levels->count; i++) {
        for (const char *c = levels->names[i]; *c; c++)
            rt_json_append(&values, json_integer((signed char)*c));
        rt_json_append(&offsets, json_integer((json_int_t)json_array_size(values)));
    }
    return json_pack("{so so}", "offsets", offsets, "values", values);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(**(const char **const *)a, **(const char **const *)b);
}

/* Appends the codes, in the order of their encodings. */
static void append_order(json_t **order, const rt_levels *levels)
{
    RT_SCOPED rt_arena scratch = {0};
    const char ***names = RT_NEW(&scratch, const char **, levels->count);
    if (!names) {
        rt_json_append(order, NULL);
        return;
    }
    for (size_t i = 0; i < levels->count; i++)
        names[i] = &levels->names[i];
    if (!are_integers(levels))
        qsort(names, levels->count, sizeof *names, by_name);
    for (size_t i = 0; i < levels->count; i++)
        rt_json_append(order, json_integer(names[i] - levels->names));
}

static json_t *categories_json(const rt_schema *schema)
{
    bool any = false;
    for (size_t f = 0; f < schema->feature_count; f++)
        any |= schema->features[f].levels != NULL;
    json_t *encodings = json_array(), *order = json_array();
    json_t *segments = any ? json_pack("[i]", 0) : json_array();
    for (size_t f = 0; any && f < schema->feature_count; f++) {
        rt_json_append(&encodings, encoding_json(schema->features[f].levels));
        if (schema->features[f].levels)
            append_order(&order, schema->features[f].levels);
        rt_json_append(&segments, json_integer((json_int_t)json_array_size(order)));
    }
    return json_pack("{so so so}", "enc", encodings, "feature_segments", segments, "sorted_idx",
                     order);
}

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

/* XGBoost lists the codes that go right, and never none. The code after the last goes with the
 * missing values, which keeps the list from being empty. */
static void append_levels(tree_arrays *a, const rt_node *node, size_t n, size_t levels)
{
    const size_t first = json_array_size(a->categories);
    for (size_t code = 0; code <= levels; code++)
        if (rt_value_goes_right(node, (double)code))
            append_index(&a->categories, code);
    append_index(&a->categories_nodes, n);
    append_index(&a->categories_segments, first);
    append_index(&a->categories_sizes, json_array_size(a->categories) - first);
}

static void append_node(tree_arrays *a, const rt_model *model, const rt_node *nodes, size_t n,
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
        append_levels(a, node, n, model->schema.features[node->feature].levels->count);
}

/* `offset` is added to every leaf. */
static json_t *tree_json(const rt_model *model, size_t t, double offset)
{
    const rt_tree *tree = &model->trees[t];
#define CREATE(name) .name = json_array(),
    tree_arrays a = {TREE_ARRAYS(CREATE)};
    append_index(&a.parents, INT32_MAX);
    for (size_t n = 0; n < tree->count; n++)
        append_node(&a, model, tree->nodes, n, offset);
#define FORMAT(name) "so "
#define MEMBER(name) #name, a.name,
    return json_pack("{" TREE_ARRAYS(FORMAT) "sI s{ss so so ss}}", TREE_ARRAYS(MEMBER) "id",
                     (json_int_t)t, "tree_param", "num_deleted", "0", "num_feature",
                     count_text(model->schema.feature_count), "num_nodes", count_text(tree->count),
                     "size_leaf_vector", "1");
}

/* ---- The whole ---- */

/* The base score is a response, which as a float cannot carry a margin far from 0. Such a margin
 * goes into the leaves of the first tree. */
static double offset_of_first_tree(const rt_model *model)
{
    const rt_objective objective = rt_objective_of(model);
    const double reach = objective == RT_OBJECTIVE_BINARY ? 4
                         : rt_has_log_link(objective)     ? 80
                                                          : INFINITY;
    return model->used_rounds && fabs(model->base_margins[0]) > reach ? model->base_margins[0] : 0;
}

static json_t *base_score_text(const rt_model *model)
{
    const rt_objective objective = rt_objective_of(model);
    json_t *scores = json_array();
    for (size_t k = 0; k < model->outputs; k++) {
        const double margin = model->base_margins[k] - offset_of_first_tree(model);
        double score = rt_has_log_link(objective) ? rs_exp_rule(margin) : margin, complement = 0;
        if (objective == RT_OBJECTIVE_BINARY)
            rt_logistic(&complement, &score, &margin, 1, false);
        rt_json_append(&scores, float_json(score));
    }
    char *list = json_dumps(scores, JSON_COMPACT | JSON_REAL_PRECISION(FLT_DECIMAL_DIG));
    json_t *text = json_string(list);
    free(list);
    json_decref(scores);
    return text;
}

static json_t *booster_json(const rt_model *model)
{
    json_t *trees = json_array(), *outputs = json_array(), *rounds = json_array();
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        rt_json_append(&trees, tree_json(model, t, t ? 0 : offset_of_first_tree(model)));
        append_index(&outputs, t % model->outputs);
    }
    for (size_t round = 0; round <= model->used_rounds; round++)
        append_index(&rounds, round * model->outputs);
    return json_pack("{ss s{so s{ss so} so so so}}", "name", "gbtree", "model", "cats",
                     categories_json(&model->schema), "gbtree_model_param", "num_parallel_tree",
                     "1", "num_trees", count_text(rt_model_trees(model)), "iteration_indptr",
                     rounds, "tree_info", outputs, "trees", trees);
}

static json_t *objective_json(const rt_model *model)
{
    const rt_settings *s = &model->settings;
    const double step = rt_largest_step(s);
    const struct {
        const char *name, *group, *parameter;
        double value;
    } forms[] =
        {
            [RT_OBJECTIVE_REGRESSION] = {"reg:squarederror", "reg_loss_param", "scale_pos_weight",
                                         1},
            [RT_OBJECTIVE_BINARY] = {"binary:logistic", "reg_loss_param", "scale_pos_weight",
                                     s->scale_pos_weight},
            [RT_OBJECTIVE_MULTICLASS] = {"multi:softprob", "softmax_multiclass_param", "num_class",
                                         (double)model->outputs},
            [RT_OBJECTIVE_POISSON] = {"count:poisson", "poisson_regression_param", "max_delta_step",
                                      isfinite(step) ? step : 0},
            [RT_OBJECTIVE_GAMMA] = {"reg:gamma", "reg_loss_param", "scale_pos_weight", 1},
            [RT_OBJECTIVE_TWEEDIE] = {"reg:tweedie", "tweedie_regression_param",
                                      "tweedie_variance_power",
                                      fmin(s->tweedie_power, 2 - FLT_EPSILON)},
            [RT_OBJECTIVE_HUBER] = {"reg:pseudohubererror", "pseudo_huber_param", "huber_slope",
                                    s->huber_slope},
            [RT_OBJECTIVE_ABSOLUTE] = {.name = "reg:absoluteerror"},
            [RT_OBJECTIVE_QUANTILE] = {"reg:quantileerror", "quantile_loss_param", "quantile_alpha",
                                       s->quantile_alpha},
            [RT_OBJECTIVE_RANKING] = {"rank:ndcg", "lambdarank_param",
                                      "lambdarank_num_pair_per_sample", (double)s->top_places},
        },
      form = forms[s->objective];
    if (!form.group)
        return json_pack("{ss}", "name", form.name);
    return json_pack(
        "{ss s{so}}", "name", form.name, form.group, form.parameter,
        json_sprintf("%.10g", fmin(fmax(form.value, form.value > 0 ? FLT_MIN : 0), FLT_MAX)));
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

rt_status rt_xgboost_document(json_t **document, const rt_model *model)
{
    if (!values_fit_floats(model))
        return RT_FAIL(RT_ERROR_DATA, "the model's values are too large for XGBoost's float32; "
                                      "scale the label down, and train again");
    const rt_schema *schema = &model->schema;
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
                  types, "gradient_booster", booster_json(model), "learner_model_param",
                  "base_score", base_score_text(model), "boost_from_average", "0", "num_class",
                  count_text(model->outputs > 1 ? model->outputs : 0), "num_feature",
                  count_text(schema->feature_count), "num_target", "1", "objective",
                  objective_json(model), "version", 3, 1, 0);
    return *document ? RT_OK
                     : RT_FAIL(RT_ERROR_DATA, "a feature's name is not UTF-8, or memory ran out");
}
