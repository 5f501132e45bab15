/* The common form of an XGBoost model. Each reader returns false at the first thing wrong. */
#include "tree/io/common_tree.h"
#include "tree/io/model_json.h"

#include <stdlib.h>

/* Where the largest member of a list may still be unknown. XGBoost's codes are floats. */
enum { MAX_CODES = 1 << 24 };

static const json_t *cell(const json_t *object, const char *array, size_t index)
{
    return json_array_get(json_object_get(object, array), index);
}

static bool read_float(double *value, const json_t *json)
{
    *value = (float)json_number_value(json);
    return json_is_number(json);
}

/* ---- Features ---- */

static const char *level_name(rt_arena *arena, const json_t *encoding, size_t code)
{
    const json_t *values = json_object_get(encoding, "values");
    if (!json_object_get(encoding, "offsets")) {
        char digits[32];
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT,
                 json_integer_value(json_array_get(values, code)));
        return rt_arena_string(arena, digits);
    }
    size_t first = 0, end = 0;
    if (!rt_json_to_index(&end, cell(encoding, "offsets", code + 1), json_array_size(values) + 1) ||
        !rt_json_to_index(&first, cell(encoding, "offsets", code), end + 1))
        return NULL;
    char *name = RT_NEW(arena, char, end - first + 1);
    for (size_t i = first; name && i < end; i++)
        name[i - first] = (char)json_integer_value(json_array_get(values, i));
    return name;
}

static bool read_levels(rt_field *field, rt_arena *arena, const json_t *encoding)
{
    const size_t offsets = json_array_size(json_object_get(encoding, "offsets"));
    const size_t count =
        offsets ? offsets - 1 : json_array_size(json_object_get(encoding, "values"));
    if (count == 0)
        return true;
    rt_levels *levels = RT_NEW(arena, rt_levels, 1);
    if (!levels || !(levels->names = RT_NEW(arena, const char *, count)))
        return false;
    for (; levels->count < count; levels->count++)
        if (!(levels->names[levels->count] = level_name(arena, encoding, levels->count)))
            return false;
    field->levels = levels;
    return true;
}

static bool read_features(rt_common_model *form, const json_t *learner, const char *count)
{
    form->feature_count = strtoull(count, NULL, 10);
    if (form->feature_count == 0 || form->feature_count > RT_MAX_COLUMNS)
        return false;
    rt_field *features = RT_NEW(&form->arena, rt_field, form->feature_count);
    form->features = features;
    for (size_t f = 0; features && f < form->feature_count; f++) {
        features[f].name = json_string_value(cell(learner, "feature_names", f));
        if (!read_levels(&features[f], &form->arena, cell(form->categories, "enc", f)))
            return false;
    }
    return features;
}

bool rt_same_xgboost_codes(const rt_common_model *a, size_t feature_of_a, const rt_common_model *b,
                           size_t feature_of_b)
{
    const rt_levels *levels = a->features[feature_of_a].levels;
    if (!levels || !b->features[feature_of_b].levels)
        return !levels && !b->features[feature_of_b].levels;
    const json_t *x = a->categories, *y = b->categories;
    const size_t from_x = (size_t)json_integer_value(cell(x, "feature_segments", feature_of_a));
    const size_t from_y = (size_t)json_integer_value(cell(y, "feature_segments", feature_of_b));
    bool same = json_equal(cell(x, "enc", feature_of_a), cell(y, "enc", feature_of_b));
    for (size_t i = 0; same && i < levels->count; i++)
        same = json_integer_value(cell(x, "sorted_idx", from_x + i)) ==
               json_integer_value(cell(y, "sorted_idx", from_y + i));
    return same;
}

/* The text is a list, or before XGBoost 3.1 one number for all outputs. */
static bool read_base_scores(rt_common_model *form, const char *text, const char *classes,
                             const char *targets)
{
    form->outputs = rt_max(rt_max(strtoull(classes, NULL, 10), strtoull(targets, NULL, 10)), 1);
    double *scores =
        form->outputs <= RT_MAX_CLASSES ? RT_NEW(&form->arena, double, form->outputs) : NULL;
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    bool readable = scores;
    for (size_t k = 0; readable && k < form->outputs; k++)
        readable = read_float(&scores[k], json_is_array(json) ? json_array_get(json, k) : json);
    json_decref(json);
    form->base_scores = scores;
    return readable;
}

/* ---- Trees ---- */

static bool read_node(rt_common_node *node, const rt_common_model *form, const json_t *json,
                      size_t n, size_t count)
{
    node->leaf = json_integer_value(cell(json, "left_children", n)) == -1;
    if (!read_float(&node->value, cell(json, "split_conditions", n)) ||
        !read_float(&node->cover, cell(json, "sum_hessian", n)))
        return false;
    if (node->leaf)
        return true;
    const bool readable =
        rt_json_to_index(&node->yes, cell(json, "left_children", n), count) &&
        rt_json_to_index(&node->no, cell(json, "right_children", n), count) &&
        rt_json_to_index(&node->feature, cell(json, "split_indices", n), form->feature_count) &&
        read_float(&node->gain, cell(json, "loss_changes", n));
    const json_t *left = cell(json, "default_left", n);
    node->missing = json_is_true(left) || json_integer_value(left) ? node->yes : node->no;
    return readable;
}

/* Entry `i` of the lists, which hold the codes that go right. `*used` counts the codes so far. */
static bool read_codes(rt_common_tree *tree, size_t *used, rt_common_model *form,
                       const json_t *json, size_t i)
{
    const json_t *all = json_object_get(json, "categories");
    size_t n = 0, first = 0, count = 0;
    if (!rt_json_to_index(&n, cell(json, "categories_nodes", i), tree->count) ||
        !rt_json_to_index(&count, cell(json, "categories_sizes", i),
                          json_array_size(all) - *used + 1) ||
        !rt_json_to_index(&first, cell(json, "categories_segments", i),
                          json_array_size(all) - count + 1))
        return false;
    *used += count;
    rt_common_node *node = &tree->nodes[n];
    if (node->leaf || !json_integer_value(cell(json, "split_type", n))) /* XGBoost ignores them */
        return true;
    if (node->codes || !(node->codes = RT_NEW(&form->arena, size_t, count)))
        return false;
    const rt_levels *levels = form->features[node->feature].levels;
    for (size_t at = first; at < first + count; at++) {
        size_t code = 0;
        if (!rt_json_to_index(&code, json_array_get(all, at), MAX_CODES))
            return false;
        if (!levels || code < levels->count)
            node->codes[node->code_count++] = code;
    }
    const size_t left = node->yes;
    node->yes = node->no;
    node->no = left;
    return true;
}

/* Gives no node two parents, and the root none, so that a walk from the root ends. */
static bool adopt(bool *has_parent, size_t child)
{
    const bool allowed = child != 0 && !has_parent[child];
    has_parent[child] = true;
    return allowed;
}

static bool read_tree(rt_common_tree *tree, rt_common_model *form, const json_t *json)
{
    RT_SCOPED rt_arena scratch = {0};
    tree->count = json_array_size(json_object_get(json, "left_children"));
    tree->nodes = RT_NEW(&form->arena, rt_common_node, tree->count);
    bool *has_parent = RT_NEW(&scratch, bool, tree->count);
    if (!tree->count || !tree->nodes || !has_parent ||
        json_array_size(json_object_get(json, "base_weights")) != tree->count) /* vector leaves */
        return false;
    for (size_t n = 0; n < tree->count; n++) {
        rt_common_node *node = &tree->nodes[n];
        if (!read_node(node, form, json, n, tree->count) ||
            !(node->leaf || (adopt(has_parent, node->yes) && adopt(has_parent, node->no))))
            return false;
    }
    size_t used = 0;
    for (size_t i = 0; cell(json, "categories_nodes", i); i++)
        if (!read_codes(tree, &used, form, json, i))
            return false;
    for (size_t n = 0; n < tree->count; n++)
        if (json_integer_value(cell(json, "split_type", n)) && !tree->nodes[n].leaf &&
            !tree->nodes[n].codes)
            return false;
    return true;
}

/* A tree's place is its "id". A tree past the end of `weights` has the weight 1. */
static bool read_trees(rt_common_model *form, const json_t *model, const json_t *weights)
{
    const json_t *trees = json_object_get(model, "trees");
    form->tree_count = json_array_size(trees);
    form->trees = RT_NEW(&form->arena, rt_common_tree, form->tree_count);
    for (size_t i = 0, t = 0; form->trees && i < form->tree_count; i++) {
        const json_t *json = json_array_get(trees, i);
        if (!rt_json_to_index(&t, json_object_get(json, "id"), form->tree_count) ||
            form->trees[t].nodes)
            return false;
        rt_common_tree *tree = &form->trees[t];
        tree->weight = 1;
        if (!read_tree(tree, form, json) ||
            !rt_json_to_index(&tree->output, cell(model, "tree_info", t), form->outputs) ||
            (json_array_get(weights, t) && !read_float(&tree->weight, json_array_get(weights, t))))
            return false;
    }
    return form->trees && json_is_array(trees);
}

/* Before XGBoost 2.0 a file lists no `starts`, and its rounds are of equal length. `best` is the
 * text of best_iteration, or NULL. */
static bool read_rounds(rt_common_model *form, const json_t *starts, const char *best)
{
    const size_t best_round = best ? strtoull(best, NULL, 10) : SIZE_MAX;
    for (size_t t = 0, round = 0, end = 0; t < form->tree_count; t++) {
        for (; t >= end; round++) {
            end += form->parallel_trees * form->outputs;
            if (starts &&
                !rt_json_to_index(&end, json_array_get(starts, round + 1), form->tree_count + 1))
                return false;
        }
        form->trees[t].round = round - 1;
        form->best_trees += form->trees[t].round <= best_round;
    }
    return true;
}

/* ---- The whole ---- */

/* The objective has a count of classes of its own, by which it groups the margins. */
static bool objective_fits(const rt_common_model *form, json_t *learner)
{
    const char *classes = NULL;
    return json_unpack(learner, "{s{s{ss}}}", "objective", "softmax_multiclass_param", "num_class",
                       &classes) != 0 ||
           strtoull(classes, NULL, 10) == form->outputs;
}

/* DART's weights are beside a nested gbtree, or from XGBoost 3.4 on in the model itself. */
static bool read_booster(rt_common_model *form, json_t *booster, json_t *learner,
                         const char *features)
{
    const char *kind = "", *parallel = "1", *best = NULL;
    json_t *model = NULL, *weights = json_object_get(booster, "weight_drop");
    json_t *nested = json_object_get(booster, "gbtree");
    if (json_unpack(nested ? nested : booster, "{ss so}", "name", &kind, "model", &model) != 0 ||
        strcmp(kind, "gbtree") != 0 ||
        json_unpack(model, "{s{s?s}}", "gbtree_model_param", "num_parallel_tree", &parallel) != 0 ||
        json_unpack(learner, "{s?{s?s}}", "attributes", "best_iteration", &best) != 0)
        return false;
    form->categories = json_object_get(model, "cats");
    form->parallel_trees = strtoull(parallel, NULL, 10);
    return form->parallel_trees > 0 && form->parallel_trees <= INT32_MAX &&
           read_features(form, learner, features) &&
           read_trees(form, model, weights ? weights : json_object_get(model, "weight_drop")) &&
           read_rounds(form, json_object_get(model, "iteration_indptr"), best);
}

static bool read_model(rt_common_model *form, json_t *learner)
{
    const char *base = "", *classes = "", *targets = "1", *features = "";
    json_t *booster = NULL;
    return json_unpack(learner, "{s{ss} s{ss ss s?s ss} so}", "objective", "name", &form->objective,
                       "learner_model_param", "base_score", &base, "num_class", &classes,
                       "num_target", &targets, "num_feature", &features, "gradient_booster",
                       &booster) == 0 &&
           read_base_scores(form, base, classes, targets) && objective_fits(form, learner) &&
           read_booster(form, booster, learner, features);
}

rt_status rt_common_model_of_xgboost(rt_common_model *form, const json_t *document,
                                     const char *path)
{
    form->of_xgboost = true;
    if (read_model(form, json_object_get(document, "learner")))
        return RT_OK;
    RT_TRY(rt_arena_status(&form->arena));
    return RT_FAIL(
        RT_ERROR_DATA,
        "%s is damaged, or is not a gbtree or dart model with one value in each leaf; no other "
        "model of XGBoost can be read",
        path);
}
