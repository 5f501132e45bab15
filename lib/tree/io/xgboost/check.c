/* Refusing the export of a model that XGBoost would get wrong. */
#include "table/schema/missing.h"
#include "table/text/number.h"
#include "tree/io/xgboost/xgboost.h"
#include "tree/loss/start.h"
#include "tree/objectives/objective_rule.h"

#include <stdlib.h>

rt_phrase rt_xgboost_name_feature(const rt_schema *schema, size_t feature)
{
    if (schema->features[feature].name)
        return rt_quote(schema->features[feature].name);
    rt_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "f%zu", feature);
    return phrase;
}

/* ---- Predictions ---- */

static rt_status check_scale(const rt_model *model)
{
    double largest = 0;
    for (size_t k = 0; k < model->outputs; k++)
        largest = fmax(largest, fabs(model->base_margins[k]));
    const bool logarithmic = rt_objective_of(model)->link == RT_LINK_LOG;
    if (logarithmic && largest > 87) /* e^87 and e^-87 are normal floats */
        return RT_FAIL(RT_ERROR_DATA, "the model's predictions are too large or too small for "
                                      "XGBoost's float32; scale the label, and train again");
    for (size_t t = 0; t < rt_model_trees(model); t++)
        for (size_t n = 0; n < model->trees[t].count; n++)
            largest = fmax(largest, fabs(model->trees[t].nodes[n].leaf));
    if (!logarithmic && !model->schema.label.levels && largest > 0 && largest < FLT_MIN)
        return RT_FAIL(RT_ERROR_DATA, "the model's values are too small for XGBoost's float32; "
                                      "scale the label up, and train again");
    return RT_OK;
}

/* ---- Levels ---- */

static bool is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* Before 3.4, XGBoost cuts the bytes of a pandas frame's categories at offsets in characters. What
 * it then seeks depends on the frame, and no file loads in 3.4 alone. */
static rt_status check_levels(const rt_schema *schema, size_t feature)
{
    const rt_levels *levels = schema->features[feature].levels;
    if (levels->values && !rt_levels_are_integers(levels))
        return RT_FAIL(RT_ERROR_DATA,
                       "the categories of %s are numbers but not int64, which XGBoost cannot take; "
                       "make them integers or words, or the feature a number, and train again",
                       rt_xgboost_name_feature(schema, feature).text);
    for (size_t level = 0; level < levels->count; level++)
        if (!is_ascii(levels->names[level]))
            return RT_FAIL(RT_ERROR_DATA,
                           "the category %s of %s is not ASCII, so XGBoost before 3.4 would take "
                           "one category for another; give them ASCII names or integers, and "
                           "train again",
                           rt_quote(levels->names[level]).text,
                           rt_xgboost_name_feature(schema, feature).text);
    return RT_OK;
}

/* ---- Numbers ---- */

/* XGBoost's file has no place for a number that stands for a missing value. */
static rt_status check_missing(const rt_schema *schema, const rt_missing *missing,
                               const rt_node *node)
{
    for (size_t i = 0; i < missing->numbers.count; i++)
        if (rt_value_goes_right(node, (float)missing->numbers.at[i]) == node->missing_left)
            return RT_FAIL(RT_ERROR_DATA,
                           "the model takes %s in %s as missing, which an export cannot tell "
                           "XGBoost; make those cells NaN, and train again with no number among "
                           "the missing values",
                           rt_spell_number(missing->numbers.at[i]).text,
                           rt_xgboost_name_feature(schema, node->feature).text);
    return RT_OK;
}

static rt_status too_fine(const rt_schema *schema, const rt_node *node)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "the model parts values of %s near %s that XGBoost's float32 cannot tell apart; "
                   "shift or scale the feature, or round it to float32, and train again",
                   rt_xgboost_name_feature(schema, node->feature).text,
                   rt_spell_number(node->threshold).text);
}

static bool is_beyond_floats(double threshold)
{
    const double size = fabs(threshold);
    return (isfinite(size) && size > FLT_MAX) || (size > 0 && size < FLT_TRUE_MIN / 2.0);
}

/* If a training value lies between two such thresholds, it crosses one when it is rounded. */
static bool become_one(const rt_node *a, const rt_node *b)
{
    return a->feature == b->feature && a->threshold != b->threshold &&
           rt_xgboost_threshold(a->threshold) == rt_xgboost_threshold(b->threshold);
}

static bool is_cut(const rt_node *nodes, size_t n)
{
    return !rt_is_leaf(nodes, n) && !nodes[n].apart;
}

/* Some training value lies between two thresholds on one path. */
static rt_status check_paths(const rt_schema *schema, const rt_tree *tree)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *parents = RT_NEW(&scratch, size_t, tree->count);
    RT_TRY(rt_arena_status(&scratch));
    const rt_node *nodes = tree->nodes;
    for (size_t n = 0; n < tree->count; n++) {
        if (!rt_is_leaf(nodes, n))
            parents[nodes[n].left] = parents[nodes[n].left + 1] = n;
        for (size_t below = n; below && is_cut(nodes, n); below = parents[below])
            if (become_one(&nodes[n], &nodes[parents[below]]))
                return too_fine(schema, &nodes[n]);
    }
    return RT_OK;
}

static int by_cut(const void *a_, const void *b_)
{
    const rt_node *a = a_, *b = b_;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    return (a->threshold > b->threshold) - (a->threshold < b->threshold);
}

/* Where all trees have the same bins, some training value lies between any two thresholds. */
static rt_status check_bins(const rt_model *model)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_node *cuts = NULL;
    size_t count = 0;
    for (const rt_tree *tree = model->trees; tree < model->trees + rt_model_trees(model); tree++) {
        RT_TRY(RT_RESERVE(&scratch, cuts, count + tree->count));
        for (size_t n = 0; n < tree->count; n++)
            if (is_cut(tree->nodes, n))
                cuts[count++] = tree->nodes[n];
    }
    if (count)
        qsort(cuts, count, sizeof *cuts, by_cut);
    for (size_t i = 1; i < count; i++)
        if (become_one(&cuts[i - 1], &cuts[i]))
            return too_fine(&model->schema, &cuts[i]);
    return RT_OK;
}

/* ---- The whole ---- */

static rt_status check_splits(const rt_model *model)
{
    const rt_schema *schema = &model->schema;
    RT_SCOPED rt_arena scratch = {0};
    bool *checked = RT_NEW(&scratch, bool, schema->feature_count);
    RT_TRY(rt_arena_status(&scratch));
    rt_missing missing;
    RT_TRY(rt_missing_create(&missing, &scratch, schema->layout.missing, false));
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        for (size_t n = 0; n < model->trees[t].count; n++) {
            const rt_node *node = &model->trees[t].nodes[n];
            if (is_cut(model->trees[t].nodes, n)) {
                if (is_beyond_floats(node->threshold))
                    return too_fine(schema, node);
                RT_TRY(check_missing(schema, &missing, node));
            } else if (node->apart && !checked[node->feature]) {
                checked[node->feature] = true;
                RT_TRY(check_levels(schema, node->feature));
            }
        }
    }
    return RT_OK;
}

rt_status rt_xgboost_check(const rt_model *model)
{
    if (model->outputs > rt_joint_outputs(model))
        return RT_FAIL(RT_ERROR_DATA, "a model of several quantiles or labels cannot be exported "
                                      "to XGBoost; train one for each, or export it as C");
    RT_TRY(check_scale(model));
    RT_TRY(check_splits(model));
    if (model->settings.tree_method == RT_METHOD_HIST)
        return check_bins(model);
    for (size_t t = 0; t < rt_model_trees(model); t++)
        RT_TRY(check_paths(&model->schema, &model->trees[t]));
    return RT_OK;
}
