/* A model from its JSON.
 *
 * Anyone can recompute a checksum, so every index is checked too, and no allocation is larger
 * than the file warrants. Each reader returns false at the first thing wrong. Those that
 * accept no member at all are for members that version 1 lacks. */
#include "runtime/collective/packet.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/io/model_json.h"
#include "tree/io/tree_columns.h"
#include "tree/metrics/measure.h"
#include "tree/model/digest.h"
#include "tree/train/stop_vote.h"
#include "tree/train/stopping.h"

static bool read_position(size_t *position, const json_t *json, size_t columns)
{
    *position = RT_NO_POSITION;
    return json_is_null(json) || rt_json_to_index(position, json, columns);
}

static bool read_name(const char **name, rt_model *model, const json_t *json)
{
    *name = rt_arena_string(&model->arena, json_string_value(json));
    return *name || json_is_null(json);
}

/* The place of a text in a list that ends with NULL. No member at all leaves the place as it is. */
static bool read_choice(size_t *place, const json_t *json, const char *const *names)
{
    for (size_t i = 0; json_is_string(json) && names[i]; i++)
        if (!strcmp(json_string_value(json), names[i]))
            return *place = i, true;
    return !json;
}

static bool read_type(rt_field *field, rt_model *model, const json_t *json)
{
    const json_t *unit = json_object_get(json, "unit");
    size_t type = field->type, reading = 0;
    const bool is_known = read_choice(&type, json_object_get(json, "type"), rt_type_names) &&
                          read_choice(&reading, json_object_get(json, "reading"), rt_reading_names);
    field->type = (rt_type)type;
    field->notation.reading = (rt_reading)reading;
    return is_known && (!unit || read_name(&field->notation.unit, model, unit));
}

/* Version 1 kept no types, so its levels must show them. */
static rt_type type_of_levels(const rt_levels *levels)
{
    return rt_levels_are_integers(levels) ? RT_INTEGER : levels->values ? RT_NUMBER : RT_TEXT;
}

/* They must be in their canonical order, because trees refer to them by index. Without a `kind`,
 * they are all that the column had, and so show it themselves. */
static bool read_levels(rt_levels **levels, rt_model *model, const json_t *json, const json_t *kind,
                        size_t limit)
{
    const size_t count = json_array_size(json);
    RT_SCOPED rt_arena scratch = {0};
    const char **names = RT_NEW(&scratch, const char *, count);
    if (!json_is_array(json) || count > limit || !names)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(names[i] = json_string_value(json_array_get(json, i))))
            return false;
    rt_levels *made = NULL;
    size_t known = 0;
    if (!read_choice(&known, kind, rt_level_kind_names))
        return false;
    const rt_status status =
        kind ? rt_levels_of_kind(&made, &model->arena, (rt_level_kind)known, names, count)
             : rt_levels_create(&made, &model->arena, names, count);
    if (status != RT_OK || made->count != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (strcmp(made->names[i], names[i]) != 0)
            return false;
    *levels = made;
    return true;
}

static bool read_categorical(rt_model *model, const json_t *json)
{
    const json_t *unnamed = json_object_get(json, "unnamed");
    rt_levels *levels = NULL;
    size_t f = 0;
    if (!rt_json_to_index(&f, json_object_get(json, "feature"), model->schema.feature_count) ||
        !read_levels(&levels, model, json_object_get(json, "levels"), json_object_get(json, "kind"),
                     RT_MAX_NAMED_LEVELS))
        return false;
    model->schema.features[f].levels = levels;
    model->schema.features[f].type = unnamed ? RT_NUMBER : type_of_levels(levels);
    return !unnamed || rt_json_to_index(&levels->unnamed, unnamed, INT64_MAX);
}

/* A model that has never been trained has none yet. */
static bool read_order(rt_model *model, const json_t *json)
{
    const size_t features = model->schema.feature_count;
    if (model->settings.column_order == RT_ORDER_AS_GIVEN)
        return !json_is_array(json);
    uint32_t *ranks = RT_NEW(&model->arena, uint32_t, features);
    for (size_t f = 0; ranks && f < features; f++)
        ranks[f] = RT_UNRANKED;
    for (size_t rank = 0, f = 0; ranks && rank < json_array_size(json); rank++) {
        if (!rt_json_to_index(&f, json_array_get(json, rank), features) || ranks[f] != RT_UNRANKED)
            return false;
        ranks[f] = (uint32_t)rank;
    }
    model->ranks = json_is_array(json) ? ranks : NULL;
    return ranks;
}

static bool read_features(rt_model *model, const json_t *json)
{
    rt_schema *schema = &model->schema;
    const json_t *names = json_object_get(json, "names");
    const json_t *categorical = json_object_get(json, "categorical");
    if (!rt_json_to_index(&schema->feature_count, json_object_get(json, "count"),
                          RT_MAX_COLUMNS + 1) ||
        schema->feature_count == 0 || !json_is_array(categorical) ||
        !(json_is_null(names) || json_array_size(names) == schema->feature_count) ||
        !(schema->features = RT_NEW(&model->arena, rt_field, schema->feature_count)))
        return false;
    for (size_t f = 0; f < json_array_size(names); f++)
        if (!read_name(&schema->features[f].name, model, json_array_get(names, f)) ||
            !schema->features[f].name)
            return false;
    for (size_t i = 0; i < json_array_size(categorical); i++)
        if (!read_categorical(model, json_array_get(categorical, i)))
            return false;
    const json_t *types = json_object_get(json, "types");
    for (size_t i = 0, f = 0; i < json_array_size(types); i++)
        if (!rt_json_to_index(&f, json_object_get(json_array_get(types, i), "feature"),
                              schema->feature_count) ||
            !read_type(&schema->features[f], model, json_array_get(types, i)))
            return false;
    rt_follow_settings(schema, &model->settings);
    return read_order(model, json_object_get(json, "order"));
}

static bool read_weight(rt_model *model, const json_t *json)
{
    return read_name(&model->schema.weight.name, model, json);
}

static bool read_group(rt_model *model, const json_t *json)
{
    return read_name(&model->schema.group.name, model, json);
}

static bool read_names(rt_field **fields, size_t *count, rt_model *model, const json_t *json)
{
    *count = json_array_size(json);
    *fields = RT_NEW(&model->arena, rt_field, *count);
    for (size_t k = 0; *fields && k < *count; k++)
        if (!read_name(&(*fields)[k].name, model, json_array_get(json, k)))
            return false;
    return *fields && json_is_array(json);
}

static bool read_later_labels(rt_model *model, const json_t *json)
{
    return !json ||
           read_names(&model->schema.later_labels, &model->schema.later_label_count, model, json);
}

static bool read_base_margin_columns(rt_model *model, const json_t *json)
{
    return read_names(&model->schema.base_margins, &model->schema.base_margin_count, model, json);
}

/* Marks a position, which no other column may have. */
static bool occupy(bool *occupied, size_t *count, size_t position)
{
    if (position == RT_NO_POSITION)
        return true;
    const bool was_free = !occupied[position];
    occupied[position] = true;
    ++*count;
    return was_free;
}

static bool read_layout(rt_model *model, const json_t *json)
{
    rt_layout *layout = &model->schema.layout;
    const json_t *list = json_object_get(json, "ignored");
    const json_t *margins = json_object_get(json, "base_margin_columns");
    if (!rt_json_to_index(&layout->columns, json_object_get(json, "columns"), RT_MAX_COLUMNS + 1) ||
        !read_name(&layout->missing, model, json_object_get(json, "missing")) ||
        json_array_size(margins) != model->schema.base_margin_count)
        return false;
    layout->side_count = rt_schema_side_count(&model->schema);
    layout->ignored_count = json_array_size(list);
    RT_SCOPED rt_arena scratch = {0};
    bool *occupied = RT_NEW(&scratch, bool, layout->columns);
    size_t *sides = RT_NEW(&model->arena, size_t, layout->side_count);
    size_t *ignored = RT_NEW(&model->arena, size_t, layout->ignored_count);
    if (!occupied || !sides || !ignored)
        return false;
    layout->sides = sides;
    layout->ignored = ignored;

    size_t others = 0;
    for (size_t side = 0; side < layout->side_count; side++) {
        const size_t first_margin = rt_schema_margin_side(&model->schema);
        const json_t *position =
            side < RT_SINGLE_SIDES ? json_object_get(json, rt_roles[RT_LABEL + side].noun)
            : side < first_margin
                ? json_array_get(json_object_get(json, "later_labels"), side - RT_SINGLE_SIDES)
                : json_array_get(margins, side - first_margin);
        if (!read_position(&sides[side], position, layout->columns) ||
            !occupy(occupied, &others, sides[side]))
            return false;
    }
    for (size_t i = 0; i < layout->ignored_count; i++)
        if (!rt_json_to_index(&ignored[i], json_array_get(list, i), layout->columns) ||
            (i > 0 && ignored[i] <= ignored[i - 1]) || !occupy(occupied, &others, ignored[i]))
            return false;
    return layout->columns == model->schema.feature_count + others;
}

static bool read_spellings(rt_model *model, const json_t *json)
{
    const size_t count = model->schema.label.levels->count;
    if (!json || json_is_null(json))
        return true;
    const char **names = RT_NEW(&model->arena, const char *, count);
    for (size_t k = 0; names && k < count; k++)
        if (!read_name(&names[k], model, json_array_get(json, k)) || !names[k] ||
            rt_find_level(model->schema.label.levels, names[k]) != (float)k)
            return false;
    model->schema.class_names = names;
    return names && json_array_size(json) == count;
}

static bool read_label(rt_model *model, const json_t *json)
{
    rt_field *label = &model->schema.label;
    const json_t *classes = json_object_get(json, "classes");
    if (!read_name(&label->name, model, json_object_get(json, "name")))
        return false;
    if (!rt_has_classes(rt_objective_of(model)))
        return json_is_null(classes) && read_type(label, model, json) &&
               rt_settle_outputs(model) == RT_OK;
    rt_levels *levels = NULL;
    if (!read_levels(&levels, model, classes, json_object_get(json, "kind"), RT_MAX_CLASSES))
        return false;
    label->levels = levels;
    label->type = type_of_levels(levels);
    if (!read_type(label, model, json) ||
        !read_spellings(model, json_object_get(json, "spellings")))
        return false;
    return (rt_objective_of(model)->link == RT_LINK_LOGIT ? levels->count == 2
                                                          : levels->count >= 2) &&
           rt_settle_outputs(model) == RT_OK;
}

static bool read_hash(char hash[RT_FINGERPRINT_BYTES], const json_t *json)
{
    if (!json_is_string(json) || json_string_length(json) >= RT_FINGERPRINT_BYTES)
        return false;
    memcpy(hash, json_string_value(json), json_string_length(json));
    return true;
}

/* One for each output. */
static bool read_reals(double *values, const rt_model *model, const json_t *json)
{
    if (!values || json_array_size(json) != model->outputs)
        return false;
    for (size_t k = 0; k < model->outputs; k++)
        if (!rt_json_to_real(&values[k], json_array_get(json, k)) || !isfinite(values[k]))
            return false;
    return true;
}

static bool read_base_margins(rt_model *model, const json_t *json)
{
    model->base_margins = RT_NEW(&model->arena, double, model->outputs);
    return read_reals(model->base_margins, model, json);
}

static bool read_gradient_scales(rt_model *model, const json_t *json)
{
    model->gradient_scales = RT_NEW(&model->arena, double, model->outputs);
    return !json || read_reals(model->gradient_scales, model, json);
}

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

static bool read_score_splits(rt_model *model, const json_t *json)
{
    if (RT_RESERVE(&model->arena, model->score_splits, json_array_size(json)) != RT_OK)
        return false;
    for (size_t s = 0; s < json_array_size(json); s++)
        if (!read_score_split(&model->score_splits[s], model, json_array_get(json, s)))
            return false;
    model->score_split_count = json_array_size(json);
    return !json || json_is_array(json);
}

static bool read_stale_score_splits(rt_model *model, const json_t *json)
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

static bool read_trees(rt_model *model, const json_t *json)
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

static bool read_curve(rt_model *model, const json_t *json)
{
    const json_t *values = json_object_get(json, "values");
    const char *name = json_string_value(json_object_get(json, "metric"));
    const size_t before = model->curve_count;
    size_t set = 0;
    rt_metric metric = 0;
    rt_tracked_curve *curve = NULL;
    if (!name || rt_metric_by_name(&metric, name) != RT_OK ||
        !rt_json_to_index(&set, json_object_get(json, "set"), INT32_MAX) || set == 0 ||
        json_array_size(values) != model->rounds ||
        rt_open_curve(&curve, model, set, metric) != RT_OK || model->curve_count == before)
        return false;
    for (size_t round = 0; round < model->rounds; round++) {
        const json_t *cell = json_array_get(values, round);
        double value = NAN;
        if (!json_is_null(cell) && !rt_json_to_real(&value, cell))
            return false;
        rt_extend_curve(curve, &model->settings, round, value);
    }
    return true;
}

static bool read_curves(rt_model *model, const json_t *json)
{
    for (size_t c = 0; c < json_array_size(json); c++)
        if (!read_curve(model, json_array_get(json, c)))
            return false;
    return json_is_array(json);
}

static bool read_votes(rt_model *model, const json_t *json)
{
    if (RT_RESERVE(&model->arena, model->votes, json_array_size(json)) != RT_OK)
        return false;
    for (; model->vote_count < json_array_size(json); model->vote_count++) {
        const char *name = json_string_value(json_array_get(json, model->vote_count));
        int vote = RT_ABSTAINS;
        while (name && rt_vote_name(vote) && strcmp(name, rt_vote_name(vote)) != 0)
            vote++;
        if (!name || !rt_vote_name(vote))
            return false;
        model->votes[model->vote_count] = (rt_vote)vote;
    }
    return json_is_array(json);
}

static bool read_stop(rt_model *model, const json_t *json)
{
    const char *check = json_string_value(json_object_get(json, "check"));
    for (rt_stop stop = RT_STOP_NON_FINITE; check && rt_stop_name(stop); stop++)
        if (!strcmp(check, rt_stop_name(stop)))
            model->stop = stop;
    return json_is_null(json) ||
           (model->stop && read_votes(model, json_object_get(json, "votes")) &&
            rt_json_to_index(&model->stop_curve, json_object_get(json, "curve"),
                             model->curve_count));
}

/* It is -1 if no round is used. */
static bool read_best_round(rt_model *model, const json_t *json)
{
    model->used_rounds = (size_t)json_integer_value(json) + 1;
    return json_is_integer(json) && model->used_rounds <= model->rounds;
}

/* A setting that the file lacks is newer than the file, and its default under the file's numerics
 * is the old behaviour. */
static bool read_settings(rt_settings *settings, json_t *json)
{
    *settings = rt_default_settings();
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (!value || rt_settings_set(settings, json_object_iter_key(at), value) != RT_OK)
            return false;
    }
    return settings->objective != RT_OBJECTIVE_AUTO && rt_check_metrics(settings) == RT_OK;
}

/* The member that is wrong, or NULL. */
static const char *read_members(rt_model *model, json_t *document, json_int_t version)
{
    if (!read_settings(&model->settings, json_object_get(document, "settings")))
        return "settings";
    if (!read_hash(model->rows_hash, json_object_get(document, "rows_hash")))
        return "rows_hash";
    if (!read_hash(model->cuts_hash, json_object_get(document, "cuts_hash")))
        return "cuts_hash";
    if (!read_hash(model->shards_hash, json_object_get(document, "shards_hash")))
        return "shards_hash";
    static const struct {
        const char *name;
        bool (*read)(rt_model *, const json_t *);
        int since; /* the first version to have it */
    } members[] = {{"features", read_features, 1},
                   {"weight", read_weight, 1},
                   {"group", read_group, 1},
                   {"later_labels", read_later_labels, 2},
                   {"base_margin_columns", read_base_margin_columns, 1},
                   {"layout", read_layout, 1},
                   {"label", read_label, 1},
                   {"base_margins", read_base_margins, 1},
                   {"gradient_scales", read_gradient_scales, 2},
                   {"score_splits", read_score_splits, 2},
                   {"stale_score_splits", read_stale_score_splits, 2},
                   {"trees", read_trees, 1},
                   {"curves", read_curves, 1},
                   {"stop", read_stop, 1},
                   {"best_round", read_best_round, 1}};
    for (size_t i = 0; i < RT_COUNT_OF(members); i++) {
        const json_t *json = json_object_get(document, members[i].name);
        if ((!json && version >= members[i].since) || !members[i].read(model, json))
            return members[i].name;
    }
    return NULL;
}

static bool member_is(const json_t *document, const char *name, const char *expected)
{
    const char *text = json_string_value(json_object_get(document, name));
    return text && strcmp(text, expected) == 0;
}

static rt_status read_model(rt_model *model, json_t *document, const char *path)
{
    if (!member_is(document, "format", RT_MODEL_FORMAT))
        return RT_FAIL(RT_ERROR_DATA, "%s is not a reprotree model; give a file that train wrote",
                       path);
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (version > RT_MODEL_VERSION)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has format version %lld, and this reprotree reads up to %d; upgrade it",
                       path, (long long)version, RT_MODEL_VERSION);

    const char *wrong = version < 1 ? "version" : read_members(model, document, version);
    RT_TRY(rt_arena_status(&model->arena));
    char hash[RT_FINGERPRINT_BYTES];
    if (!wrong) {
        rt_model_fingerprint(hash, model);
        wrong = member_is(document, "fingerprint", hash) ? NULL : "fingerprint";
    }
    rt_json_checksum(hash, document, NULL);
    const bool intact = member_is(document, "checksum", hash);
    if (wrong || !intact)
        return RT_FAIL(RT_ERROR_DATA, "%s: \"%s\" does not fit the rest of the model, %s", path,
                       wrong ? wrong : "checksum",
                       intact ? "which a newer reprotree may have written; upgrade this one"
                              : "so it was edited or damaged; restore it, or train it again");
    return RT_OK;
}

rt_status rt_model_from_json(rt_model **model, json_t *document, const char *path)
{
    rt_model *made = NULL;
    RT_TRY(rt_model_blank(&made));
    const rt_status status = read_model(made, document, path);
    if (status == RT_OK)
        *model = made;
    else
        rt_model_free(made);
    return status;
}

rt_status rt_model_load(rt_model **model, const char *path)
{
    RT_STANDARD_STATE();
    json_t *document = NULL;
    RT_TRY(rt_json_read_file(&document, path));
    const rt_status status = rt_model_from_json(model, document, path);
    json_decref(document);
    return status;
}

rt_status rt_model_parse(rt_model **model, const char *text, size_t bytes)
{
    RT_STANDARD_STATE();
    json_auto_t *document = NULL;
    RT_TRY(rt_json_parse(&document, text, bytes, "the text"));
    return rt_model_from_json(model, document, "the text");
}

static rt_status share_document(json_t **document, const rt_context *context, const char *path)
{
    RT_SCOPED_PACKET packet = {0};
    if (rt_rank(context) == 0)
        RT_TRY(rt_json_read_text(&packet.bytes, &packet.length, &packet.arena, path));
    if (rt_ranks(context) > 1)
        RT_TRY(rt_packet_gather(&packet, context));
    return rt_json_parse(document, packet.bytes, packet.length, path);
}

rt_status rt_model_load_on_ranks(rt_model **model, const rt_context *context, const char *path)
{
    RT_STANDARD_STATE();
    json_auto_t *document = NULL;
    RT_TRY(rt_abort_on_failure(context, share_document(&document, context, path)));
    return rt_abort_on_failure(context, rt_model_from_json(model, document, path));
}
