/* A jansson constructor that fails returns NULL, and each container passes that on. */
#include "runtime/error.h"
#include "runtime/file.h"
#include "runtime/host_state.h"
#include "tree/json_text.h"
#include "tree/model_json.h"
#include "tree/settings_json.h"

static json_t *position_json(size_t position)
{
    return position == RT_NO_POSITION ? json_null() : json_integer((json_int_t)position);
}

static json_t *levels_json(const rt_levels *levels)
{
    json_t *names = levels ? json_array() : json_null();
    for (size_t i = 0; levels && i < levels->count; i++)
        rt_json_append(&names, json_string(levels->names[i]));
    return names;
}

static json_t *features_json(const rt_schema *schema)
{
    const bool named = schema->features[0].name;
    json_t *names = named ? json_array() : json_null(), *categorical = json_array();
    for (size_t f = 0; f < schema->feature_count; f++) {
        const rt_field *field = &schema->features[f];
        if (named)
            rt_json_append(&names, json_string(field->name));
        if (field->levels)
            rt_json_append(&categorical, json_pack("{sI so}", "feature", (json_int_t)f, "levels",
                                                   levels_json(field->levels)));
    }
    return json_pack("{sI so so}", "count", (json_int_t)schema->feature_count, "names", names,
                     "categorical", categorical);
}

static json_t *base_margin_names_json(const rt_schema *schema)
{
    json_t *names = json_array();
    for (size_t k = 0; k < schema->base_margin_count; k++)
        rt_json_append(&names, json_pack("s?", schema->base_margins[k].name));
    return names;
}

static json_t *side_json(const rt_layout *layout, size_t side)
{
    return position_json(rt_side_position(layout, side));
}

static json_t *layout_json(const rt_schema *schema)
{
    const rt_layout *layout = &schema->layout;
    json_t *margins = json_array(), *ignored = json_array();
    for (size_t side = RT_MARGIN_SIDE; side < rt_schema_side_count(schema); side++)
        rt_json_append(&margins, side_json(layout, side));
    for (size_t i = 0; i < layout->ignored_count; i++)
        rt_json_append(&ignored, position_json(layout->ignored[i]));
    return json_pack("{so so so so so so ss?}", "columns", position_json(layout->columns), "label",
                     side_json(layout, RT_LABEL_SIDE), "weight", side_json(layout, RT_WEIGHT_SIDE),
                     "group", side_json(layout, RT_GROUP_SIDE), "base_margin_columns", margins,
                     "ignored", ignored, "missing", layout->missing);
}

static json_t *node_value_json(const rt_tree *tree, size_t n, const rt_schema *schema)
{
    const rt_node *node = &tree->nodes[n];
    if (!node->apart)
        return rt_json_from_real(rt_is_leaf(tree->nodes, n) ? node->leaf : node->threshold);
    json_t *codes = json_array();
    for (size_t level = 0; level < schema->features[node->feature].levels->count; level++)
        if (rt_level_set_has(node->apart, level))
            rt_json_append(&codes, json_integer((json_int_t)level));
    return codes;
}

static json_t *tree_json(const rt_tree *tree, const rt_schema *schema)
{
    json_t *left = json_array(), *feature = json_array(), *value = json_array();
    json_t *missing_left = json_array(), *gain = json_array(), *cover = json_array();
    for (size_t n = 0; n < tree->count; n++) {
        const rt_node *node = &tree->nodes[n];
        const bool leaf = rt_is_leaf(tree->nodes, n);
        rt_json_append(&left, json_integer(leaf ? -1 : (json_int_t)node->left));
        rt_json_append(&feature, json_integer(leaf ? -1 : (json_int_t)node->feature));
        rt_json_append(&value, node_value_json(tree, n, schema));
        rt_json_append(&missing_left, json_integer(!leaf && node->missing_left));
        rt_json_append(&gain, rt_json_from_real(node->gain));
        rt_json_append(&cover, rt_json_from_real(node->cover));
    }
    return json_pack("{so so so so so so}", "left", left, "feature", feature, "value", value,
                     "missing_left", missing_left, "gain", gain, "cover", cover);
}

static json_t *curves_json(const rt_model *model)
{
    json_t *curves = json_array();
    for (size_t c = 0; c < model->curve_count; c++) {
        const rt_curve *curve = rt_model_curve(model, c);
        json_t *values = json_array();
        for (size_t round = 0; round < model->rounds; round++) {
            const double value = curve->values[round];
            rt_json_append(&values, isnan(value) ? json_null() : rt_json_from_real(value));
        }
        rt_json_append(&curves, json_pack("{sI ss so}", "set", (json_int_t)curve->set, "metric",
                                          curve->metric, "values", values));
    }
    return curves;
}

static json_t *stop_json(const rt_model *model)
{
    if (!model->stop)
        return json_null();
    json_t *votes = json_array();
    for (size_t rank = 0; rank < model->vote_count; rank++)
        rt_json_append(&votes, json_string(rt_model_stop_vote(model, rank)));
    return json_pack("{ss sI so}", "check", rt_stop_name(model->stop), "curve",
                     (json_int_t)model->stop_curve, "votes", votes);
}

static json_t *model_json(const rt_model *model)
{
    const rt_schema *schema = &model->schema;
    json_t *base_margins = json_array(), *trees = json_array();
    for (size_t k = 0; k < model->outputs; k++)
        rt_json_append(&base_margins, json_real(model->base_margins[k]));
    for (size_t t = 0; t < model->rounds * model->outputs; t++)
        rt_json_append(&trees, tree_json(&model->trees[t], schema));
    char fingerprint[RT_FINGERPRINT_BYTES], checksum[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);

    json_t *document = json_pack(
        "{ss si ss ss so so s{ss? so} ss? ss? so so ss ss ss so so sI so so}", "format",
        RT_MODEL_FORMAT, "version", RT_MODEL_VERSION, "fingerprint", fingerprint, "checksum", "",
        "settings", rt_settings_json(&model->settings), "features", features_json(schema), "label",
        "name", schema->label.name, "classes", levels_json(schema->label.levels), "weight",
        schema->weight.name, "group", schema->group.name, "base_margin_columns",
        base_margin_names_json(schema), "layout", layout_json(schema), "rows_hash",
        model->rows_hash, "cuts_hash", model->cuts_hash, "shards_hash", model->shards_hash,
        "curves", curves_json(model), "stop", stop_json(model), "best_round",
        (json_int_t)model->used_rounds - 1, "base_margins", base_margins, "trees", trees);
    rt_json_checksum(checksum, document);
    if (json_string_set(json_object_get(document, "checksum"), checksum) == 0)
        return document;
    json_decref(document);
    return NULL;
}

/* One line for each member and for each tree, so that models can be read and diffed. */
static rt_status write_document(FILE *stream, const void *content)
{
    json_t *document = (json_t *)content;
    const char *before = "{\n";
    for (void *at = json_object_iter(document); at; at = json_object_iter_next(document, at)) {
        const json_t *value = json_object_iter_value(at);
        fprintf(stream, "%s\"%s\": ", before, json_object_iter_key(at));
        before = ",\n";
        if (value != json_object_get(document, "trees")) {
            rt_json_write(stream, value, RT_JSON_COMPACT);
            continue;
        }
        fputs("[", stream);
        for (size_t t = 0; t < json_array_size(value); t++) {
            fputs(t ? ",\n" : "\n", stream);
            rt_json_write(stream, json_array_get(value, t), RT_JSON_COMPACT);
        }
        fputs("\n]", stream);
    }
    fputs("\n}\n", stream);
    return RT_OK;
}

static rt_status cannot_encode(const char *path)
{
    return RT_FAIL(RT_ERROR_DATA, "%s: a name or level is not UTF-8, or memory ran out", path);
}

rt_status rt_model_write(FILE *stream, const rt_model *model)
{
    RT_STANDARD_STATE();
    json_auto_t *document = model_json(model);
    return document ? write_document(stream, document) : cannot_encode("the model");
}

const rt_output_kind rt_model_output = {"a model", .json_mark = "\"" RT_MODEL_FORMAT "\""};

rt_status rt_model_save(const rt_model *model, const char *path)
{
    RT_STANDARD_STATE();
    json_auto_t *document = model_json(model);
    return document ? rt_write_output(path, &rt_model_output, write_document, document)
                    : cannot_encode(path);
}
