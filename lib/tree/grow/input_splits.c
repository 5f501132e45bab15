#include "tree/grow/input_splits.h"

#include "tree/model/digest.h"
#include "tree/predict/margins.h"

static bool is_on(const rt_score_split *split, const rt_input *input)
{
    return input->scores && split->feature == input->feature &&
           split->statistic == input->statistic;
}

static rt_status add_score_split(rt_model *model, rt_score_split split, const float *scores)
{
    const size_t levels = model->schema.features[split.feature].levels->count;
    uint64_t *apart = RT_NEW(&model->arena, uint64_t, rt_level_set_words(levels));
    RT_TRY(rt_arena_status(&model->arena));
    for (size_t level = 0; level < levels; level++)
        if (!isnan(scores[level]) &&
            (scores[level] <= (float)split.threshold) != split.missing_left)
            rt_level_set_add(apart, level);
    split.apart = apart;
    rt_hash_score_split(&split, &model->schema);
    RT_TRY(RT_RESERVE_SHARED(&model->arena, model->score_splits, model->score_split_count + 1));
    model->score_splits[model->score_split_count++] = split;
    return RT_OK;
}

/* A resumed model may have it already. */
static rt_status find_score_split(uint32_t *number, rt_model *model, const rt_input *input,
                                  rt_score_split wanted)
{
    size_t s = model->stale_score_splits;
    for (; s < model->score_split_count; s++) {
        const rt_score_split *split = &model->score_splits[s];
        if (is_on(split, input) && split->threshold == wanted.threshold &&
            split->missing_left == wanted.missing_left)
            break;
    }
    if (s == model->score_split_count)
        RT_TRY(add_score_split(model, wanted, input->scores));
    *number = (uint32_t)s + 1;
    return RT_OK;
}

static rt_status state_score_split(rt_node *node, rt_model *model, const rt_input *input)
{
    const rt_score_split split = {.feature = input->feature,
                                  .statistic = input->statistic,
                                  .threshold = (uint32_t)fmin(node->threshold, RT_TOP_SCORE),
                                  .missing_left = node->missing_left};
    uint32_t *number = &input->splits[split.missing_left][split.threshold];
    if (!*number)
        RT_TRY(find_score_split(number, model, input, split));
    node->score_split = *number;
    node->apart = model->score_splits[*number - 1].apart;
    node->threshold = 0;
    return RT_OK;
}

rt_status rt_state_split(rt_node *node, rt_model *model, const rt_inputs *inputs)
{
    const rt_input *input = &inputs->columns[node->feature];
    const size_t own_levels = inputs->table.features[node->feature].level_count;
    node->feature = input->feature;
    if (input->scores)
        return state_score_split(node, model, input);
    if (!node->apart)
        return RT_OK;
    const size_t levels = model->schema.features[node->feature].levels->count;
    uint64_t *apart = RT_NEW(&model->arena, uint64_t, rt_level_set_words(levels));
    RT_TRY(rt_arena_status(&model->arena));
    RT_FOR_EACH_LEVEL(level, node->apart, own_levels)
        rt_level_set_add(apart, input->levels ? input->levels[level] : level);
    node->apart = apart;
    return RT_OK;
}

/* ---- Another model's rounds ---- */

static rt_status adopt_set(rt_node *node, rt_model *model, const rt_inputs *inputs,
                           const rt_model *other)
{
    const rt_score_split *split =
        node->score_split ? &other->score_splits[node->score_split - 1] : NULL;
    for (size_t c = 0; split && c < inputs->table.feature_count; c++) {
        if (is_on(split, &inputs->columns[c])) {
            node->threshold = split->threshold;
            return state_score_split(node, model, &inputs->columns[c]);
        }
    }
    const rt_levels *ours = model->schema.features[node->feature].levels;
    const rt_levels *theirs = other->schema.features[node->feature].levels;
    uint64_t *apart = RT_NEW(&model->arena, uint64_t, rt_level_set_words(ours->count));
    RT_TRY(rt_arena_status(&model->arena));
    RT_FOR_EACH_LEVEL(level, node->apart, theirs->count) {
        const float code = rt_levels_code(ours, theirs->names[level]);
        if (!isnan(code))
            rt_level_set_add(apart, (size_t)code);
    }
    node->apart = apart;
    node->score_split = 0;
    return RT_OK;
}

rt_status rt_adopt_rounds(rt_model *model, const rt_inputs *inputs, const rt_model *other,
                          size_t rounds)
{
    RT_TRY(RT_RESERVE_SHARED(&model->arena, model->trees, rounds * model->outputs));
    for (size_t t = model->rounds * model->outputs; t < rounds * model->outputs; t++) {
        rt_tree *tree = &model->trees[t];
        *tree = other->trees[t];
        tree->nodes = RT_NEW(&model->arena, rt_node, tree->count);
        RT_TRY(rt_arena_status(&model->arena));
        memcpy(tree->nodes, other->trees[t].nodes, tree->count * sizeof *tree->nodes);
        for (rt_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
            if (node->apart)
                RT_TRY(adopt_set(node, model, inputs, other));
    }
    model->used_rounds = model->rounds = rounds;
    return RT_OK;
}

/* ---- Resuming ---- */

/* The column of each score split, after the model's features. A stale one has none, and gets 0. */
static void find_columns(uint32_t *columns, const rt_model *model, const rt_inputs *inputs)
{
    for (size_t c = 0; c < inputs->table.feature_count; c++)
        for (size_t s = model->stale_score_splits;
             inputs->columns[c].scores && s < model->score_split_count; s++)
            if (is_on(&model->score_splits[s], &inputs->columns[c]))
                columns[s] = (uint32_t)(model->schema.feature_count + c);
}

static void split_by_scores(rt_node *nodes, const rt_tree *tree, const rt_model *model,
                            const uint32_t *columns)
{
    for (size_t n = 0; n < tree->count; n++) {
        const uint32_t number = tree->nodes[n].score_split;
        nodes[n] = tree->nodes[n];
        if (number && columns[number - 1]) {
            nodes[n].feature = columns[number - 1];
            nodes[n].threshold = model->score_splits[number - 1].threshold;
            nodes[n].apart = NULL;
        }
    }
}

/* It predicts with a model whose score splits are numeric, from a table that has the inputs after
 * the features. */
rt_status rt_retrace_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                            const rt_inputs *inputs)
{
    if (!inputs->has_scores || data->rounds == model->rounds)
        return rt_dataset_predict(data, context, model, model->rounds);
    RT_SCOPED_DATASET rt_dataset wide = {.source = data->source,
                                         .table = data->table,
                                         .margins = data->margins,
                                         .rounds = data->rounds};
    rt_model numeric = *model;
    const size_t own = model->schema.feature_count, all = own + inputs->table.feature_count;
    wide.table.feature_count = numeric.schema.feature_count = all;
    numeric.prepared = RT_NEW(&wide.arena, rt_prepared, 1);
    wide.table.features = RT_NEW(&wide.arena, rt_column, all);
    numeric.schema.features = RT_NEW(&wide.arena, rt_field, all);
    numeric.trees = RT_NEW(&wide.arena, rt_tree, model->rounds * model->outputs);
    uint32_t *columns = RT_NEW(&wide.arena, uint32_t, model->score_split_count);
    RT_TRY(rt_arena_status(&wide.arena));
    memcpy(wide.table.features, data->table.features, own * sizeof(rt_column));
    memcpy(wide.table.features + own, inputs->table.features, (all - own) * sizeof(rt_column));
    memcpy(numeric.schema.features, model->schema.features, own * sizeof(rt_field));
    for (const rt_input *input = inputs->columns; input < inputs->columns + (all - own); input++)
        if (input->shown)
            wide.table.features[input->feature].cells = input->shown;

    find_columns(columns, model, inputs);
    for (size_t t = data->rounds * model->outputs; t < model->rounds * model->outputs; t++) {
        numeric.trees[t] = model->trees[t];
        numeric.trees[t].nodes = RT_NEW(&wide.arena, rt_node, model->trees[t].count);
        RT_TRY(rt_arena_status(&wide.arena));
        split_by_scores(numeric.trees[t].nodes, &model->trees[t], model, columns);
    }
    const rt_status status = rt_dataset_predict(&wide, context, &numeric, model->rounds);
    rt_arena_release(&numeric.prepared->arena);
    RT_TRY(status);
    data->rounds = model->rounds;
    return rt_finish(context);
}
