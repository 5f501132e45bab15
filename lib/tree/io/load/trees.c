/* The members of a model file that hold its trees. */
#include "tree/io/load/members.h"
#include "tree/io/tree_columns.h"

static bool read_digits(const uint64_t **apart, rt_model *model, const json_t *json, size_t levels)
{
    const char *digits = json_string_value(json);
    const size_t length = rt_ceil_div(levels, 4);
    if (!digits || strlen(digits) != length || strspn(digits, RT_SET_DIGITS) != length)
        return false;
    uint64_t *set = RT_NEW(&model->arena, uint64_t, rt_level_set_words(levels));
    const char *const all = RT_SET_DIGITS;
    for (size_t i = 0; set && i < length; i++)
        set[i / 16] |= (uint64_t)(strchr(all, digits[i]) - all) << i % 16 * 4;
    *apart = set;
    return set && !(set[levels / 64] >> levels % 64);
}

static bool read_score_split(rt_score_split *split, rt_model *model, const json_t *json)
{
    size_t feature = 0, statistic = 0, threshold = 0, missing_left = 0;
    if (!rt_json_to_index(&feature, json_object_get(json, "feature"),
                          model->schema.feature_count) ||
        !rt_json_to_index(&statistic, json_object_get(json, "statistic"),
                          RT_FIRST_MEAN_STATISTIC + model->outputs) ||
        !rt_json_to_index(&threshold, json_object_get(json, "threshold"), RT_TOP_SCORE + 1) ||
        !rt_json_to_index(&missing_left, json_object_get(json, "missing_left"), 2))
        return false;
    *split = (rt_score_split){(uint32_t)feature, (uint32_t)statistic, (uint32_t)threshold,
                              .missing_left = missing_left};
    const rt_levels *levels = model->schema.features[feature].levels;
    if (!levels ||
        !read_digits(&split->apart, model, json_object_get(json, "apart"), levels->count))
        return false;
    rt_hash_score_split(split, &model->schema);
    return true;
}

bool rt_read_model_score_splits(rt_model *model, const json_t *json)
{
    if (RT_RESERVE(&model->arena, model->score_splits, json_array_size(json)) != RT_OK)
        return false;
    for (size_t s = 0; s < json_array_size(json); s++)
        if (!read_score_split(&model->score_splits[s], model, json_array_get(json, s)))
            return false;
    model->score_split_count = json_array_size(json);
    return !json || json_is_array(json);
}

bool rt_read_model_stale_score_splits(rt_model *model, const json_t *json)
{
    return !json ||
           rt_json_to_index(&model->stale_score_splits, json, model->score_split_count + 1);
}

static bool to_index(size_t *index, double value, size_t limit)
{
    *index = value >= 0 && value < (double)limit ? (size_t)value : 0;
    return (double)*index == value && *index < limit;
}

static bool take_index(size_t *index, rt_packed_array *array, size_t limit)
{
    double value = 0;
    return rt_take_real(&value, array) && to_index(index, value, limit);
}

/* After its opening bracket. */
static bool take_level_set(rt_node *node, rt_model *model, rt_packed_array *values, size_t levels)
{
    uint64_t *set = RT_NEW(&model->arena, uint64_t, rt_level_set_words(levels));
    for (size_t level = 0; set && !rt_take_bracket(']', values);) {
        if (!take_index(&level, values, levels))
            return false;
        rt_level_set_add(set, level);
    }
    node->apart = set;
    return set;
}

static bool take_score_split(rt_node *node, const rt_model *model, rt_packed_array *values)
{
    size_t s = 0;
    if (!take_index(&s, values, model->score_split_count))
        return false;
    const rt_score_split *split = &model->score_splits[s];
    node->score_split = (uint32_t)s + 1;
    node->apart = split->apart;
    return split->feature == node->feature && split->missing_left == node->missing_left;
}

/* `*queued` counts the nodes that have a parent so far, and the root. */
static bool take_node(rt_node *node, size_t index, size_t *queued, rt_model *model,
                      rt_packed_array columns[RT_NODE_FIELDS])
{
    double of[RT_NODE_FIELDS] = {0};
    for (rt_node_field field = 0; field < RT_NODE_FIELDS; field++)
        if (field != RT_VALUE_FIELD && !rt_take_real(&of[field], &columns[field]))
            return false;
    rt_packed_array *values = &columns[RT_VALUE_FIELD];
    if (of[RT_LEFT_FIELD] == -1) {
        *node = rt_leaf_node(index, 0, of[RT_COVER_FIELD]);
        return rt_take_real(&node->leaf, values) && isfinite(node->leaf);
    }

    size_t feature = 0, missing_left = 0;
    if (of[RT_LEFT_FIELD] != (double)*queued ||
        !to_index(&feature, of[RT_FEATURE_FIELD], model->schema.feature_count) ||
        !to_index(&missing_left, of[RT_MISSING_LEFT_FIELD], 2))
        return false;
    *node = (rt_node){.feature = (uint32_t)feature,
                      .left = (uint32_t)*queued,
                      .missing_left = missing_left,
                      .gain = of[RT_GAIN_FIELD],
                      .cover = of[RT_COVER_FIELD]};
    *queued += 2;
    const rt_levels *levels = model->schema.features[feature].levels;
    if (model->settings.column_order != RT_ORDER_AS_GIVEN &&
        (!model->ranks || model->ranks[feature] == RT_UNRANKED))
        return false;
    if (!levels)
        return rt_take_real(&node->threshold, values);
    return rt_take_bracket('[', values) ? take_level_set(node, model, values, levels->count)
                                        : take_score_split(node, model, values);
}

static bool read_tree(rt_tree *tree, rt_model *model, const json_t *json)
{
    rt_packed_array columns[RT_NODE_FIELDS];
    for (rt_node_field field = 0; field < RT_NODE_FIELDS; field++) {
        columns[field] = rt_packed_array_of(json_object_get(json, rt_node_field_names[field]));
        if (!rt_take_bracket('[', &columns[field]))
            return false;
    }
    double left = 0;
    for (rt_packed_array lefts = columns[RT_LEFT_FIELD]; rt_take_real(&left, &lefts);)
        tree->count++;
    tree->nodes = RT_NEW(&model->arena, rt_node, tree->count);

    size_t queued = 1, level_end = 1;
    for (size_t n = 0; tree->nodes && n < tree->count; n++) {
        if (n == level_end) {
            tree->depth++;
            level_end = queued;
        }
        if (n >= queued || !take_node(&tree->nodes[n], n, &queued, model, columns))
            return false;
    }
    return tree->nodes && queued == tree->count && tree->depth <= RT_MAX_DEPTH;
}

bool rt_read_model_trees(rt_model *model, const json_t *json)
{
    const size_t count = json_array_size(json);
    model->rounds = count / model->outputs;
    if (!json_is_array(json) || count % model->outputs ||
        RT_RESERVE(&model->arena, model->trees, count) != RT_OK)
        return false;
    for (size_t t = 0; t < count; t++)
        if (!read_tree(&model->trees[t], model, json_array_get(json, t)))
            return false;
    return true;
}
