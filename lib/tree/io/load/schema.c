/* The members of a model file that describe its table. */
#include "tree/io/load/members.h"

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

bool rt_read_model_features(rt_model *model, const json_t *json)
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

bool rt_read_model_weight(rt_model *model, const json_t *json)
{
    return read_name(&model->schema.weight.name, model, json);
}

bool rt_read_model_group(rt_model *model, const json_t *json)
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

bool rt_read_model_later_labels(rt_model *model, const json_t *json)
{
    return !json ||
           read_names(&model->schema.later_labels, &model->schema.later_label_count, model, json);
}

bool rt_read_model_base_margin_columns(rt_model *model, const json_t *json)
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

bool rt_read_model_layout(rt_model *model, const json_t *json)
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

bool rt_read_model_label(rt_model *model, const json_t *json)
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
