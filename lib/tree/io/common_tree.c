#include "tree/io/common_tree.h"

#include "table/text/number.h"
#include "tree/io/json_text.h"

static rt_status common_node(rt_common_node *out, rt_common_model *form, const rt_node *nodes,
                             size_t n)
{
    const rt_node *node = &nodes[n];
    if (rt_is_leaf(nodes, n)) {
        *out = (rt_common_node){.leaf = true, .value = node->leaf, .cover = node->cover};
        return RT_OK;
    }
    const bool yes_is_right = node->apart && node->missing_left;
    *out = (rt_common_node){.value = node->threshold,
                            .gain = node->gain,
                            .cover = node->cover,
                            .feature = node->feature,
                            .yes = node->left + yes_is_right,
                            .no = node->left + !yes_is_right,
                            .missing = node->left + !node->missing_left};
    if (!node->apart)
        return RT_OK;
    RT_TRY(RT_RESERVE(&form->arena, out->codes, 1));
    RT_FOR_EACH_LEVEL(level, node->apart, form->features[node->feature].levels->count) {
        RT_TRY(RT_RESERVE(&form->arena, out->codes, out->code_count + 1));
        out->codes[out->code_count++] = level;
    }
    return RT_OK;
}

rt_status rt_common_model_of(rt_common_model *form, const rt_model *model, rt_range trees)
{
    *form = (rt_common_model){.objective = rt_objective_of(model)->name,
                              .classes = model->schema.label.levels,
                              .cuts_hash = *model->cuts_hash ? model->cuts_hash : NULL,
                              .features = model->schema.features,
                              .feature_count = model->schema.feature_count,
                              .ranks = model->ranks,
                              .base_scores = model->base_margins,
                              .outputs = model->outputs,
                              .tree_count = trees.count};
    form->trees = RT_NEW(&form->arena, rt_common_tree, trees.count);
    RT_TRY(rt_arena_status(&form->arena));
    for (size_t t = 0; t < trees.count; t++) {
        const rt_tree *tree = &model->trees[trees.first + t];
        rt_common_node *nodes = RT_NEW(&form->arena, rt_common_node, tree->count);
        RT_TRY(rt_arena_status(&form->arena));
        form->trees[t] = (rt_common_tree){.nodes = nodes, .count = tree->count};
        for (size_t n = 0; n < tree->count; n++)
            RT_TRY(common_node(&nodes[n], form, tree->nodes, n));
    }
    return RT_OK;
}

void rt_write_quoted(FILE *stream, const char *text)
{
    json_t *string = json_string(text);
    if (string)
        rt_json_write(stream, string, RT_JSON_SPACED);
    else
        fputs("(not UTF-8)", stream);
    json_decref(string);
}

void rt_write_number(FILE *stream, const rt_common_model *form, double value)
{
    if (form->of_xgboost)
        fprintf(stream, "%.*g", FLT_DECIMAL_DIG, value);
    else
        fputs(rt_spell_number(value).text, stream);
}

void rt_write_question(FILE *stream, const rt_common_model *form, const rt_common_node *node)
{
    const rt_field *field = &form->features[node->feature];
    if (node->leaf)
        fputs("leaf", stream);
    else if (field->name)
        rt_write_quoted(stream, field->name);
    else
        fprintf(stream, "f%zu", node->feature);
    if (!node->codes) {
        fputs(node->leaf ? " " : form->of_xgboost ? " < " : " <= ", stream);
        rt_write_number(stream, form, node->value);
        if (!node->leaf && field->type == RT_TIME && isfinite(node->value))
            fprintf(stream, " (%s)", rt_spell_time(node->value).text);
        return;
    }
    fputs(" in {", stream);
    for (size_t i = 0; i < node->code_count; i++) {
        fputs(i ? ", " : "", stream);
        if (field->levels)
            rt_write_quoted(stream, field->levels->names[node->codes[i]]);
        else
            fprintf(stream, "code %zu", node->codes[i]);
    }
    fputc('}', stream);
}

void rt_write_node(FILE *stream, const rt_common_model *form, const rt_common_node *node)
{
    rt_write_question(stream, form, node);
    if (!node->leaf) {
        fprintf(stream, "  yes %zu, no %zu, missing %zu  gain ", node->yes, node->no,
                node->missing);
        rt_write_number(stream, form, node->gain);
    }
    fputs("  cover ", stream);
    rt_write_number(stream, form, node->cover);
}
