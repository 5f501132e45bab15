#include "table/schema/schema.h"

#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "table/text/number.h"

#include <math.h>

const char *const rt_type_names[] = {"number", "integer", "boolean", "time", "text", NULL};

static const size_t *copy_positions(rt_arena *arena, const size_t *positions, size_t count)
{
    size_t *copy = RT_NEW(arena, size_t, count);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = positions[i];
    return copy;
}

static rt_status copy_layout(rt_layout *layout, rt_arena *arena, const rt_table *table)
{
    *layout = table->layout;
    if (!layout->columns)
        layout->columns = table->feature_count;
    layout->sides = copy_positions(arena, layout->sides, layout->side_count);
    layout->ignored = copy_positions(arena, layout->ignored, layout->ignored_count);
    layout->missing = rt_arena_string(arena, layout->missing);
    return rt_arena_status(arena);
}

static rt_field describe(rt_arena *arena, const rt_table *table, size_t column_id)
{
    const rt_column *column = rt_column_by_id(table, column_id);
    const rt_notation notation = table->notations ? table->notations[column_id] : (rt_notation){0};
    return (rt_field){rt_arena_string(arena, column->name),
                      NULL,
                      column->holds,
                      {notation.reading, rt_arena_string(arena, notation.unit)},
                      false};
}

rt_status rt_schema_infer(rt_schema *schema, rt_arena *arena, const rt_context *context,
                          const rt_table *table, rt_rarity rarity)
{
    *schema = (rt_schema){
        .features = RT_NEW(arena, rt_field, table->feature_count),
        .feature_count = table->feature_count,
        .later_labels = RT_NEW(arena, rt_field, table->later_label_count),
        .later_label_count = table->later_label_count,
        .base_margins = RT_NEW(arena, rt_field, table->base_margin_count),
        .base_margin_count = table->base_margin_count,
    };
    RT_TRY(copy_layout(&schema->layout, arena, table));
    for (size_t side = 0; side < rt_side_count(table); side++)
        *rt_schema_side(schema, side) = describe(arena, table, table->feature_count + side);

    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        schema->features[f] = describe(arena, table, f);
        if (!column->categorical)
            continue;
        rt_levels *levels = NULL;
        RT_TRY(rt_levels_of_feature(&levels, arena, context, table, column, rarity, NULL));
        schema->features[f].levels = levels;
    }
    return rt_arena_status(arena);
}

float rt_find_level(const rt_levels *levels, const char *text)
{
    RT_SCOPED rt_arena scratch = {0};
    const char *bare = rt_text_copy(&scratch, rt_trim(rt_text_of(text)));
    const float code = rt_levels_code(levels, text);
    if (!isnan(code) || !bare || !*bare)
        return code;
    const rt_cell cell = rt_read_cell(rt_text_of(bare), RT_AS_WRITTEN);
    if (cell.traits & RT_IS_ISO)
        return rt_levels_code(levels, rt_spell_time(cell.value).text);
    const bool by_value = levels->values && cell.traits & (RT_IS_BOOLEAN | RT_COMMAS);
    return rt_levels_code(levels, by_value ? rt_spell_number(cell.value).text : bare);
}

/* Of several spellings, the shortest and then the first by its bytes. */
rt_status rt_name_classes(rt_schema *schema, rt_arena *arena, const rt_table *table)
{
    const rt_levels *classes = schema->label.levels;
    const char **names = RT_NEW(arena, const char *, classes->count);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < table->label_text_count; i++) {
        const char *text = table->label_texts[i];
        const float code = rt_find_level(classes, text);
        const char **name = isnan(code) ? NULL : &names[(size_t)code];
        if (name && (!*name || (strlen(text) != strlen(*name) ? strlen(text) < strlen(*name)
                                                              : strcmp(text, *name) < 0)))
            *name = text;
    }
    for (size_t k = 0; k < classes->count; k++) {
        names[k] = rt_arena_string(arena, names[k] ? names[k] : classes->names[k]);
        RT_TRY(rt_arena_status(arena));
        if (strcmp(names[k], classes->names[k]) != 0)
            schema->class_names = names;
    }
    return RT_OK;
}

rt_status rt_schema_may_use(bool *may_use, const rt_schema *schema, const char *const *names,
                            size_t count)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena scratch = {0};
    rt_names wanted = {0};
    if (rt_schema_has_names(schema))
        RT_TRY(rt_schema_names(&wanted, &scratch, schema));
    for (size_t i = 0; i < count; i++)
        may_use[i] = !wanted.count || !names[i] || rt_names_resemble(&wanted, rt_text_of(names[i]));
    return RT_OK;
}

rt_status rt_schema_names(rt_names *index, rt_arena *arena, const rt_schema *schema)
{
    rt_text *names = RT_NEW(arena, rt_text, schema->feature_count + rt_schema_side_count(schema));
    RT_TRY(rt_arena_status(arena));
    size_t count = 0;
    for (; count < schema->feature_count; count++)
        names[count] = rt_text_of(schema->features[count].name);
    for (size_t side = 0; side < rt_schema_side_count(schema); side++)
        if (rt_schema_side(schema, side)->name)
            names[count++] = rt_text_of(rt_schema_side(schema, side)->name);
    return rt_names_create(index, arena, names, count);
}

bool rt_schema_has_names(const rt_schema *schema)
{
    return schema && schema->feature_count && schema->features[0].name;
}

static rt_status encode_column(rt_column *encoded, rt_arena *arena, const rt_context *context,
                               const rt_field *field, const rt_table *table,
                               const rt_column *column)
{
    if (field->levels)
        return rt_levels_encode(encoded, arena, context, field->levels, column, table->rows);
    if (column->levels)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s: %s holds text or categories, where the model needs numbers",
                       rt_name_table(table).text, rt_name_column(table, column).text);
    *encoded = *column;
    encoded->categorical = false;
    return RT_OK;
}

/* Numbers given for levels of text are most likely their codes, and would all count as unseen. */
static rt_status check_not_codes(const rt_field *field, const rt_table *table,
                                 const rt_column *column)
{
    if (!field->levels || column->levels || field->levels->kind != RT_WORDS)
        return RT_OK;
    for (size_t row = 0; row < table->rows; row++) {
        double cell;
        rt_column_read(&cell, column, row, 1);
        if (!isnan(cell))
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: %s holds numbers, where the model needs categories%s%s",
                           rt_name_table(table).text, rt_name_column(table, column).text,
                           field->levels->count ? " such as " : "",
                           field->levels->count ? rt_quote(field->levels->names[0]).text : "");
    }
    return RT_OK;
}

rt_status rt_collect_features(rt_schema *schema, rt_arena *arena, const rt_context *context,
                              const rt_table *table, rt_rarity rarity)
{
    rt_field *fields = RT_NEW(arena, rt_field, schema->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < schema->feature_count; f++) {
        const rt_column *column = &table->features[f];
        rt_levels *levels = NULL;
        RT_TRY(check_not_codes(&schema->features[f], table, column));
        if (schema->features[f].levels)
            RT_TRY(rt_levels_of_feature(&levels, arena, context, table, column, rarity,
                                        schema->features[f].levels));
        fields[f] = schema->features[f];
        fields[f].levels = levels;
    }
    schema->features = fields;
    return RT_OK;
}

static rt_status reverse_classes(rt_table *view, rt_arena *arena, const rt_context *context)
{
    double *codes = NULL;
    RT_TRY(rt_column_unpack(&codes, arena, context, &view->label, view->rows));
    for (size_t row = 0; row < view->rows; row++)
        codes[row] = 1 - codes[row];
    view->label.sparse = false;
    rt_set_cells(&view->label, codes);
    return RT_OK;
}

rt_status rt_schema_encode(rt_table *view, rt_arena *arena, const rt_context *context,
                           const rt_schema *schema, const rt_table *table)
{
    *view = *table;
    view->features = RT_NEW(arena, rt_column, table->feature_count);
    view->later_labels = RT_NEW(arena, rt_column, table->later_label_count);
    view->base_margins = RT_NEW(arena, rt_column, table->base_margin_count);
    RT_TRY(rt_arena_status(arena));

    for (size_t side = RT_SINGLE_SIDES; side < rt_side_count(table); side++)
        *rt_side(view, side) = *rt_side(table, side);
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        RT_TRY(check_not_codes(&schema->features[f], table, column));
        RT_TRY(
            encode_column(&view->features[f], arena, context, &schema->features[f], table, column));
    }
    if (rt_table_label(table))
        RT_TRY(encode_column(&view->label, arena, context, &schema->label, table, &table->label));
    return rt_table_label(table) && schema->label.is_reversed
               ? reverse_classes(view, arena, context)
               : RT_OK;
}
