#include "tree/model/vocabulary.h"

#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"

/* What becomes of one categorical feature's levels. */
typedef struct change {
    uint64_t *needed;  /* of the old levels */
    rt_levels *levels; /* the new ones, or NULL if they stay */
    uint32_t *codes;   /* the new code of each needed level */
} change;

static size_t level_count(const rt_model *model, size_t feature)
{
    return model->schema.features[feature].levels->count;
}

static void need(change *changes, const rt_model *model, size_t feature, const uint64_t *set)
{
    for (size_t word = 0; word < rt_level_set_words(level_count(model, feature)); word++)
        changes[feature].needed[word] |= set[word];
}

/* A level that no split sets apart goes with the missing values, as an unknown one does. */
static rt_status find_needed(change **found, rt_arena *scratch, const rt_model *model)
{
    change *changes = *found = RT_NEW(scratch, change, model->schema.feature_count);
    RT_TRY(rt_arena_status(scratch));
    for (size_t f = 0; f < model->schema.feature_count; f++)
        if (model->schema.features[f].levels)
            changes[f].needed =
                RT_NEW(scratch, uint64_t, rt_level_set_words(level_count(model, f)));
    RT_TRY(rt_arena_status(scratch));
    for (size_t s = 0; s < model->score_split_count; s++)
        need(changes, model, model->score_splits[s].feature, model->score_splits[s].apart);
    for (size_t t = 0; t < model->rounds * model->outputs; t++) {
        const rt_tree *tree = &model->trees[t];
        for (const rt_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
            if (node->apart && !node->score_split)
                need(changes, model, node->feature, node->apart);
    }
    return RT_OK;
}

static bool are_alike(const rt_levels *a, const rt_levels *b)
{
    bool alike = a->count == b->count && a->unnamed == b->unnamed && a->kind == b->kind;
    for (size_t level = 0; alike && level < a->count; level++)
        alike = !strcmp(a->names[level], b->names[level]);
    return alike;
}

/* The new levels are the needed ones and `added`, which may be NULL. */
static rt_status plan(change *c, rt_arena *arena, rt_arena *scratch, const rt_levels *old,
                      const rt_levels *added)
{
    if (added && are_alike(old, added))
        return RT_OK;
    size_t count = added ? added->count : 0;
    const char **names = RT_NEW(scratch, const char *, old->count + count);
    c->codes = RT_NEW(scratch, uint32_t, old->count);
    RT_TRY(rt_arena_status(scratch));
    for (size_t level = 0; level < count; level++)
        names[level] = added->names[level];
    RT_FOR_EACH_LEVEL(level, c->needed, old->count)
        names[count++] = old->names[level];
    if (!added && count == old->count)
        return RT_OK;

    const rt_levels *source = added ? added : old;
    RT_TRY(rt_levels_of_kind(&c->levels, arena, source->kind, names, count));
    if (c->levels->count > RT_MAX_NAMED_LEVELS)
        return RT_FAIL(RT_ERROR_DATA, "the model would name over %d levels of one feature",
                       RT_MAX_NAMED_LEVELS);
    const size_t all = source->count + source->unnamed;
    c->levels->unnamed = all - rt_min(all, c->levels->count);
    RT_FOR_EACH_LEVEL(level, c->needed, old->count)
        c->codes[level] = (uint32_t)rt_levels_code(c->levels, old->names[level]);
    return RT_OK;
}

/* NULL if memory ran out. */
static const uint64_t *recode(rt_model *model, const change *changes, size_t feature,
                              const uint64_t *set)
{
    const change *c = &changes[feature];
    if (!c->levels)
        return set;
    uint64_t *recoded = RT_NEW(&model->arena, uint64_t, rt_level_set_words(c->levels->count));
    if (recoded)
        RT_FOR_EACH_LEVEL(level, set, level_count(model, feature))
            rt_level_set_add(recoded, c->codes[level]);
    return recoded;
}

static rt_status recode_tree(rt_tree *tree, rt_model *model, const change *changes,
                             const rt_score_split *splits)
{
    rt_node *nodes = RT_NEW(&model->arena, rt_node, tree->count);
    for (size_t n = 0; nodes && n < tree->count; n++) {
        rt_node *node = memcpy(&nodes[n], &tree->nodes[n], sizeof *node);
        if (node->apart)
            node->apart = node->score_split ? splits[node->score_split - 1].apart
                                            : recode(model, changes, node->feature, node->apart);
    }
    tree->nodes = nodes;
    return rt_arena_status(&model->arena);
}

/* Nothing is overwritten, so a failure leaves the model as it was. */
static rt_status apply(rt_model *model, const change *changes)
{
    const size_t features = model->schema.feature_count,
                 tree_count = model->rounds * model->outputs;
    size_t changed = 0;
    for (size_t f = 0; f < features; f++)
        changed += changes[f].levels != NULL;
    if (!changed)
        return RT_OK;

    rt_field *fields = RT_NEW(&model->arena, rt_field, features);
    rt_score_split *splits = NULL;
    rt_tree *trees = NULL;
    RT_TRY(RT_RESERVE(&model->arena, splits, model->score_split_count));
    RT_TRY(RT_RESERVE(&model->arena, trees, tree_count));
    RT_TRY(rt_arena_status(&model->arena));
    for (size_t f = 0; f < features; f++) {
        fields[f] = model->schema.features[f];
        fields[f].levels = changes[f].levels ? changes[f].levels : fields[f].levels;
    }
    for (size_t s = 0; s < model->score_split_count; s++) {
        splits[s] = model->score_splits[s];
        splits[s].apart = recode(model, changes, splits[s].feature, splits[s].apart);
    }
    for (size_t t = 0; t < tree_count; t++) {
        trees[t] = model->trees[t];
        RT_TRY(recode_tree(&trees[t], model, changes, splits));
    }
    RT_TRY(rt_arena_status(&model->arena));

    model->schema.features = fields;
    model->score_splits = splits;
    model->trees = trees;
    return RT_OK;
}

static rt_status change_levels(rt_model *model, const rt_schema *added)
{
    RT_SCOPED rt_arena scratch = {0};
    change *changes = NULL;
    RT_TRY(find_needed(&changes, &scratch, model));
    for (size_t f = 0; f < model->schema.feature_count; f++)
        if (model->schema.features[f].levels)
            RT_TRY(plan(&changes[f], &model->arena, &scratch, model->schema.features[f].levels,
                        added ? added->features[f].levels : NULL));
    return apply(model, changes);
}

rt_status rt_renew_levels(rt_model *model, const rt_context *context, const rt_table *table)
{
    if (!model->schema.learns_levels)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    rt_schema added = model->schema;
    RT_TRY(rt_collect_features(&added, &scratch, context, table, rt_rarity_of(&model->settings)));
    return change_levels(model, &added);
}

rt_status rt_model_trim(rt_model *model)
{
    RT_STANDARD_STATE();
    return model->schema.learns_levels ? change_levels(model, NULL) : RT_OK;
}

rt_status rt_trimmed_snapshot(rt_model **trimmed, const rt_model *model)
{
    RT_TRY(rt_model_snapshot(trimmed, model));
    return rt_model_trim(*trimmed);
}
