#include "table/schema.h"

#include "runtime/collective.h"
#include "runtime/host_state.h"

#include <math.h>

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

rt_status rt_schema_infer(rt_schema *schema, rt_arena *arena, const rt_context *context,
                          const rt_table *table, rt_rarity rarity)
{
    *schema = (rt_schema){
        .features = RT_NEW(arena, rt_field, table->feature_count),
        .feature_count = table->feature_count,
        .base_margins = RT_NEW(arena, rt_field, table->base_margin_count),
        .base_margin_count = table->base_margin_count,
    };
    RT_TRY(copy_layout(&schema->layout, arena, table));
    for (size_t side = 0; side < rt_side_count(table); side++)
        rt_schema_side(schema, side)->name = rt_arena_string(arena, rt_side(table, side)->name);

    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        if (!column->name != !table->features[0].name)
            return RT_FAIL(RT_ERROR_ARGUMENT, "name all of the features, or none");
        schema->features[f].name = rt_arena_string(arena, column->name);
        if (!column->categorical)
            continue;
        rt_levels *levels = NULL;
        RT_TRY(rt_levels_of_feature(&levels, arena, context, table, column, rarity, NULL));
        schema->features[f].levels = levels;
    }
    return rt_arena_status(arena);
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

static rt_status check_width(const rt_schema *schema, const rt_table *table)
{
    if (table->feature_count != schema->feature_count)
        return RT_FAIL(RT_ERROR_DATA, "%s has %zu features, where the model has %zu",
                       rt_name_table(table).text, table->feature_count, schema->feature_count);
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
    RT_TRY(check_width(schema, table));
    rt_field *fields = RT_NEW(arena, rt_field, schema->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < schema->feature_count; f++) {
        const rt_column *column = &table->features[f];
        rt_levels *levels = NULL;
        RT_TRY(check_not_codes(&schema->features[f], table, column));
        if (schema->features[f].levels)
            RT_TRY(rt_levels_of_feature(&levels, arena, context, table, column, rarity,
                                        schema->features[f].levels));
        fields[f] = (rt_field){schema->features[f].name, levels};
    }
    schema->features = fields;
    return RT_OK;
}

rt_status rt_schema_encode(rt_table *view, rt_arena *arena, const rt_context *context,
                           const rt_schema *schema, const rt_table *table)
{
    RT_TRY(check_width(schema, table));
    *view = *table;
    view->features = RT_NEW(arena, rt_column, table->feature_count);
    view->base_margins = RT_NEW(arena, rt_column, table->base_margin_count);
    RT_TRY(rt_arena_status(arena));

    for (size_t k = 0; k < table->base_margin_count; k++)
        view->base_margins[k] = table->base_margins[k];
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        RT_TRY(check_not_codes(&schema->features[f], table, column));
        RT_TRY(
            encode_column(&view->features[f], arena, context, &schema->features[f], table, column));
    }
    if (rt_table_label(table))
        RT_TRY(encode_column(&view->label, arena, context, &schema->label, table, &table->label));
    return RT_OK;
}

rt_status rt_table_canonical(rt_table **table, const rt_context *context, const rt_table *source)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena arena = {0};
    const rt_table plain = {.rows = source->rows,
                            .features = source->features,
                            .feature_count = source->feature_count,
                            .weight = source->weight};
    rt_schema schema;
    rt_table *view = RT_NEW(&arena, rt_table, 1);
    RT_TRY(rt_abort_on_failure(context,
                               rt_schema_infer(&schema, &arena, context, &plain, (rt_rarity){0})));
    RT_TRY(rt_abort_on_failure(context, rt_schema_encode(view, &arena, context, &schema, &plain)));
    view->arena = rt_arena_take(&arena);
    *table = view;
    return RT_OK;
}
