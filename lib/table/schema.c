#include "table/schema.h"

#include "runtime/error.h"

static rt_status copy_layout(rt_layout *layout, rt_arena *arena, const rt_table *table)
{
    *layout = table->layout;
    if (!layout->columns)
        layout->columns = table->feature_count;
    size_t *ignored = RT_NEW(arena, size_t, layout->ignored_count);
    layout->missing = rt_arena_string(arena, layout->missing);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < layout->ignored_count; i++)
        ignored[i] = layout->ignored[i];
    layout->ignored = ignored;
    return RT_OK;
}

rt_status rt_schema_infer(rt_schema *schema, rt_arena *arena, const rt_context *context,
                          const rt_table *table)
{
    *schema = (rt_schema){
        .features = RT_NEW(arena, rt_field, table->feature_count),
        .feature_count = table->feature_count,
        .label.name = rt_arena_string(arena, table->label.name),
        .weight.name = rt_arena_string(arena, table->weight.name),
    };
    RT_TRY(copy_layout(&schema->layout, arena, table));

    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        if (!column->name != !table->features[0].name)
            return RT_FAIL(RT_ERROR_ARGUMENT, "name all of the features, or none");
        schema->features[f].name = rt_arena_string(arena, column->name);
        if (!column->categorical)
            continue;
        rt_levels *levels = NULL;
        RT_TRY(rt_levels_collect(&levels, arena, context, table, column, RT_MAX_LEVELS));
        if (!levels)
            return RT_FAIL(
                RT_ERROR_DATA, "%s: %s has more than %d categories; leave it out with --ignore",
                rt_name_table(table).text, rt_name_column(table, column).text, RT_MAX_LEVELS);
        schema->features[f].levels = levels;
    }
    return rt_arena_status(arena);
}

static rt_status encode_column(rt_column *encoded, rt_arena *arena, const rt_field *field,
                               const rt_table *table, const rt_column *column)
{
    if (field->levels)
        return rt_levels_encode(encoded, arena, field->levels, column, table->rows);
    if (column->levels)
        return RT_FAIL(RT_ERROR_DATA, "%s: %s holds text, where the model needs numbers",
                       rt_name_table(table).text, rt_name_column(table, column).text);
    *encoded = *column;
    encoded->categorical = false;
    return RT_OK;
}

rt_status rt_schema_encode(rt_table *view, rt_arena *arena, const rt_schema *schema,
                           const rt_table *table)
{
    if (table->feature_count != schema->feature_count)
        return RT_FAIL(RT_ERROR_DATA, "%s has %zu features, where the model has %zu",
                       rt_name_table(table).text, table->feature_count, schema->feature_count);
    *view = *table;
    view->features = RT_NEW(arena, rt_column, table->feature_count);
    RT_TRY(rt_arena_status(arena));

    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        RT_TRY(encode_column(&view->features[f], arena, &schema->features[f], table, column));
    }
    if (rt_table_label(table))
        RT_TRY(encode_column(&view->label, arena, &schema->label, table, &table->label));
    return RT_OK;
}
