/* A model's snapshots, and what the API tells of it. */
#include "tree/model/model.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"

rt_status rt_model_blank(rt_model **model)
{
    RT_SCOPED rt_arena arena = {0};
    rt_model *made = RT_NEW(&arena, rt_model, 1);
    rt_prepared *prepared = RT_NEW(&arena, rt_prepared, 1);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_model){.arena = rt_arena_take(&arena), .prepared = prepared};
    *model = made;
    return RT_OK;
}

/* Training only appends to the trees, the score splits and the curves' values, by
 * RT_RESERVE_SHARED. */
rt_status rt_model_snapshot(rt_model **snapshot, const rt_model *model)
{
    RT_SCOPED rt_arena arena = {0};
    rt_model *made = RT_NEW(&arena, rt_model, 1);
    rt_prepared *prepared = RT_NEW(&arena, rt_prepared, 1);
    rt_tracked_curve *curves = RT_NEW(&arena, rt_tracked_curve, model->curve_count);
    RT_TRY(rt_arena_status(&arena));
    for (size_t c = 0; c < model->curve_count; c++)
        curves[c] = model->curves[c];
    *made = *model;
    made->arena = rt_arena_take(&arena);
    made->settings.texts = (rt_arena){0};
    made->curves = curves;
    made->prepared = prepared;
    *snapshot = made;
    return RT_OK;
}

void rt_model_free(rt_model *model)
{
    if (!model)
        return;
    rt_arena_release(&model->prepared->arena);
    rt_arena_release(&model->settings.texts);
    rt_arena_release(&model->arena);
}

const rt_settings *rt_model_settings(const rt_model *model)
{
    return &model->settings;
}

const rt_schema *rt_model_schema(const rt_model *model)
{
    return &model->schema;
}

bool rt_model_depends_on_shards(const rt_model *model)
{
    return model->settings.tree_learner == RT_LEARNER_VOTING ||
           rt_votes_on_stopping(&model->settings);
}

bool rt_model_depends_on_column_order(const rt_model *model)
{
    return model->settings.column_order == RT_ORDER_AS_GIVEN;
}

bool rt_model_holds_out(const rt_model *model)
{
    return rt_holds_out(&model->settings);
}

size_t rt_model_rounds(const rt_model *model)
{
    return model->rounds;
}

size_t rt_model_planned_rounds(const rt_model *model)
{
    return model->settings.rounds;
}

size_t rt_model_used_rounds(const rt_model *model)
{
    return model->used_rounds;
}

rt_status rt_model_use_rounds(rt_model *model, size_t rounds)
{
    if (rounds > model->rounds)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model holds %zu rounds, so it cannot use %zu",
                       model->rounds, rounds);
    model->used_rounds = rounds;
    return RT_OK;
}

size_t rt_model_trees(const rt_model *model)
{
    return model->used_rounds * model->outputs;
}

size_t rt_model_leaves(const rt_model *model)
{
    size_t leaves = 0;
    for (size_t t = 0; t < rt_model_trees(model); t++)
        leaves += (model->trees[t].count + 1) / 2;
    return leaves;
}

size_t rt_model_depth(const rt_model *model)
{
    size_t depth = 0;
    for (size_t t = 0; t < rt_model_trees(model); t++)
        depth = rt_max(depth, model->trees[t].depth);
    return depth;
}

size_t rt_model_features(const rt_model *model)
{
    return model->schema.feature_count;
}

const char *rt_model_feature_name(const rt_model *model, size_t feature)
{
    return feature < model->schema.feature_count ? model->schema.features[feature].name : NULL;
}

bool rt_model_feature_is_categorical(const rt_model *model, size_t feature)
{
    return feature < model->schema.feature_count && model->schema.features[feature].levels;
}

size_t rt_model_outputs(const rt_model *model)
{
    return model->outputs;
}

rt_type rt_model_feature_type(const rt_model *model, size_t feature)
{
    return feature < model->schema.feature_count ? model->schema.features[feature].type : RT_OTHER;
}

rt_type rt_model_label_type(const rt_model *model)
{
    return model->schema.label.type;
}

static const rt_levels *levels_of(const rt_model *model, size_t feature)
{
    return feature < model->schema.feature_count ? model->schema.features[feature].levels : NULL;
}

const char *rt_model_level(const rt_model *model, size_t feature, size_t index)
{
    const rt_levels *levels = levels_of(model, feature);
    return levels && index < levels->count ? levels->names[index] : NULL;
}

size_t rt_model_unnamed_levels(const rt_model *model, size_t feature)
{
    const rt_levels *levels = levels_of(model, feature);
    return levels ? levels->unnamed : 0;
}

bool rt_model_levels_are_numbers(const rt_model *model, size_t feature)
{
    const rt_levels *levels = levels_of(model, feature);
    return levels && (levels->kind == RT_NUMBERS || rt_levels_are_integers(levels));
}

int rt_find_among(const rt_levels *levels, const char *text)
{
    RT_STANDARD_STATE();
    const float code = levels ? rt_find_level(levels, text) : NAN;
    return isnan(code) ? -1 : (int)code;
}

int rt_model_find_level(const rt_model *model, size_t feature, const char *text)
{
    return rt_find_among(levels_of(model, feature), text);
}
