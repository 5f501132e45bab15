/* A model as JSON. A jansson constructor that fails returns NULL, and containers pass that on. */
#include "tree/io/model_save.h"

#include "runtime/file.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/io/json_text.h"
#include "tree/io/model_json.h"
#include "tree/io/tree_columns.h"
#include "tree/model/vocabulary.h"

#include <stdlib.h>

static json_t *position_json(size_t position)
{
    return position == RT_NO_POSITION ? json_null() : json_integer((json_int_t)position);
}

static json_t *texts_json(const char *const *texts, size_t count)
{
    json_t *list = texts ? json_array() : json_null();
    for (size_t i = 0; texts && i < count; i++)
        rt_json_append(&list, json_string(texts[i]));
    return list;
}

/* Adds to an object, which it takes over, the members that say how a field is read. */
static json_t *with_type(json_t *object, const rt_field *field)
{
    const rt_reading reading = field->notation.reading;
    if (json_object_update_new(object,
                               json_pack("{ss ss* ss*}", "type", rt_type_names[field->type],
                                         "reading", reading ? rt_reading_names[reading] : NULL,
                                         "unit", field->notation.unit)) == 0)
        return object;
    return json_decref(object), NULL;
}

static json_t *label_json(const rt_schema *schema)
{
    const rt_levels none = {0}, *classes = schema->label.levels ? schema->label.levels : &none;
    return with_type(json_pack("{ss? so ss* so}", "name", schema->label.name, "classes",
                               texts_json(classes->names, classes->count), "kind",
                               classes->count ? rt_level_kind_names[classes->kind] : NULL,
                               "spellings", texts_json(schema->class_names, classes->count)),
                     &schema->label);
}

/* The features that have a rank, by rank. */
static json_t *order_json(const rt_model *model)
{
    if (!model->ranks)
        return json_null();
    json_t *order = json_array();
    for (size_t f = 0; f < model->schema.feature_count; f++)
        if (model->ranks[f] != RT_UNRANKED)
            rt_json_append(&order, json_null());
    for (size_t f = 0; order && f < model->schema.feature_count; f++)
        if (model->ranks[f] != RT_UNRANKED &&
            json_array_set_new(order, model->ranks[f], json_integer((json_int_t)f)) != 0)
            return json_decref(order), NULL;
    return order;
}

static json_t *features_json(const rt_model *model)
{
    const rt_schema *schema = &model->schema;
    const bool named = schema->features[0].name;
    json_t *names = named ? json_array() : json_null(), *categorical = json_array(),
           *typed = json_array();
    for (size_t f = 0; f < schema->feature_count; f++) {
        const rt_field *field = &schema->features[f];
        if (named)
            rt_json_append(&names, json_string(field->name));
        if (field->type != RT_NUMBER || field->notation.reading || field->notation.unit)
            rt_json_append(&typed, with_type(json_pack("{sI}", "feature", (json_int_t)f), field));
        if (field->levels)
            rt_json_append(&categorical,
                           json_pack("{sI ss sI so}", "feature", (json_int_t)f, "kind",
                                     rt_level_kind_names[field->levels->kind], "unnamed",
                                     (json_int_t)field->levels->unnamed, "levels",
                                     texts_json(field->levels->names, field->levels->count)));
    }
    return json_pack("{sI so so so so}", "count", (json_int_t)schema->feature_count, "names", names,
                     "order", order_json(model), "types", typed, "categorical", categorical);
}

static json_t *names_json(const rt_field *fields, size_t count)
{
    json_t *names = json_array();
    for (size_t k = 0; k < count; k++)
        rt_json_append(&names, json_pack("s?", fields[k].name));
    return names;
}

static json_t *side_json(const rt_layout *layout, size_t side)
{
    return position_json(rt_side_position(layout, side));
}

static json_t *layout_json(const rt_schema *schema)
{
    const rt_layout *layout = &schema->layout;
    json_t *labels = json_array(), *margins = json_array(), *ignored = json_array();
    for (size_t side = RT_SINGLE_SIDES; side < rt_schema_side_count(schema); side++)
        rt_json_append(side < rt_schema_margin_side(schema) ? &labels : &margins,
                       side_json(layout, side));
    for (size_t i = 0; i < layout->ignored_count; i++)
        rt_json_append(&ignored, position_json(layout->ignored[i]));
    return json_pack("{so so so so so so so ss?}", "columns", position_json(layout->columns),
                     "label", side_json(layout, RT_LABEL_SIDE), "weight",
                     side_json(layout, RT_WEIGHT_SIDE), "group", side_json(layout, RT_GROUP_SIDE),
                     "later_labels", labels, "base_margin_columns", margins, "ignored", ignored,
                     "missing", layout->missing);
}

static json_t *level_set_json(const uint64_t *set, size_t levels)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t length = rt_ceil_div(levels, 4);
    char *digits = RT_NEW(&scratch, char, length + 1);
    for (size_t i = 0; digits && i < length; i++)
        digits[i] = RT_SET_DIGITS[set[i / 16] >> i % 16 * 4 & 15];
    return json_string(digits);
}

static json_t *score_splits_json(const rt_model *model)
{
    json_t *splits = json_array();
    for (size_t s = 0; s < model->score_split_count; s++) {
        const rt_score_split *split = &model->score_splits[s];
        const size_t levels = model->schema.features[split->feature].levels->count;
        rt_json_append(&splits,
                       json_pack("{si si si si so}", "feature", (int)split->feature, "statistic",
                                 (int)split->statistic, "threshold", (int)split->threshold,
                                 "missing_left", split->missing_left, "apart",
                                 level_set_json(split->apart, levels)));
    }
    return splits;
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

static json_t *reals_json(const double *values, size_t count)
{
    json_t *reals = json_array();
    for (size_t i = 0; i < count; i++)
        rt_json_append(&reals, json_real(values[i]));
    return reals;
}

/* Its "trees" only hold a place. */
static json_t *model_json(const rt_model *model)
{
    const rt_schema *schema = &model->schema;
    char fingerprint[RT_FINGERPRINT_BYTES], checksum[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);

    json_t *document = json_pack(
        "{ss si ss ss so so so ss? ss? so so so ss ss ss so so sI so so sI so so}", "format",
        RT_MODEL_FORMAT, "version", RT_MODEL_VERSION, "fingerprint", fingerprint, "checksum", "",
        "settings", rt_settings_json(&model->settings), "features", features_json(model), "label",
        label_json(schema), "weight", schema->weight.name, "group", schema->group.name,
        "later_labels", names_json(schema->later_labels, schema->later_label_count),
        "base_margin_columns", names_json(schema->base_margins, schema->base_margin_count),
        "layout", layout_json(schema), "rows_hash", model->rows_hash, "cuts_hash", model->cuts_hash,
        "shards_hash", model->shards_hash, "curves", curves_json(model), "stop", stop_json(model),
        "best_round", (json_int_t)model->used_rounds - 1, "base_margins",
        reals_json(model->base_margins, model->outputs), "gradient_scales",
        reals_json(model->gradient_scales, model->outputs), "stale_score_splits",
        (json_int_t)model->stale_score_splits, "score_splits", score_splits_json(model), "trees",
        json_null());
    rt_json_checksum(checksum, document, model);
    if (json_string_set(json_object_get(document, "checksum"), checksum) == 0)
        return document;
    json_decref(document);
    return NULL;
}

void rt_tree_lines_release(rt_tree_lines *lines)
{
    if (lines->stream)
        fclose(lines->stream);
    free(lines->text);
}

static bool extend_lines(rt_tree_lines *lines, const rt_model *model)
{
    if (!lines->stream && !(lines->stream = open_memstream(&lines->text, &lines->bytes)))
        return false;
    flockfile(lines->stream);
    for (; lines->trees < model->rounds * model->outputs; lines->trees++) {
        fputs(lines->trees ? ",\n" : "\n", lines->stream);
        rt_write_tree_line(lines->stream, &model->trees[lines->trees]);
    }
    funlockfile(lines->stream);
    return fflush(lines->stream) == 0 && !ferror(lines->stream);
}

typedef struct encoded {
    rt_model *trimmed;
    json_t *document;
    const rt_tree_lines *lines;
} encoded;

static void release_encoded(encoded *e)
{
    json_decref(e->document);
    rt_model_free(e->trimmed);
}

static rt_status encode(encoded *e, const rt_model *model, rt_tree_lines *lines, const char *name)
{
    RT_TRY(rt_trimmed_snapshot(&e->trimmed, model));
    e->document = model_json(e->trimmed);
    e->lines = lines;
    if (!e->document || !extend_lines(lines, model))
        return RT_FAIL(RT_ERROR_DATA, "%s: a name or level is not UTF-8, or memory ran out", name);
    return RT_OK;
}

/* One line for each member, score split and tree, so that models can be read and diffed. */
static rt_status write_document(FILE *stream, const void *content)
{
    const encoded *e = content;
    const char *before = "{\n";
    for (void *at = json_object_iter(e->document); at;
         at = json_object_iter_next(e->document, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        fprintf(stream, "%s\"%s\": ", before, key);
        before = ",\n";
        const bool has_trees = !strcmp(key, "trees");
        if (!has_trees && strcmp(key, "score_splits") != 0) {
            rt_json_write(stream, value, RT_JSON_COMPACT);
            continue;
        }
        fputs("[", stream);
        if (has_trees)
            rt_write_tree_lines(stream, e->lines->text, e->lines->bytes, e->trimmed);
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ",\n" : "\n", stream);
            rt_json_write(stream, json_array_get(value, i), RT_JSON_COMPACT);
        }
        fputs("\n]", stream);
    }
    fputs("\n}\n", stream);
    return RT_OK;
}

rt_status rt_model_write(FILE *stream, const rt_model *model)
{
    RT_STANDARD_STATE();
    __attribute__((cleanup(rt_tree_lines_release))) rt_tree_lines lines = {0};
    __attribute__((cleanup(release_encoded))) encoded e = {0};
    RT_TRY(encode(&e, model, &lines, "the model"));
    return write_document(stream, &e);
}

const rt_output_kind rt_model_output = {"a model", .json_mark = "\"" RT_MODEL_FORMAT "\""};

rt_status rt_model_save_with(const rt_model *model, const char *path, rt_tree_lines *lines)
{
    RT_STANDARD_STATE();
    __attribute__((cleanup(release_encoded))) encoded e = {0};
    RT_TRY(encode(&e, model, lines, path));
    return rt_write_output(path, &rt_model_output, write_document, &e);
}

rt_status rt_model_save(const rt_model *model, const char *path)
{
    __attribute__((cleanup(rt_tree_lines_release))) rt_tree_lines lines = {0};
    return rt_model_save_with(model, path, &lines);
}
