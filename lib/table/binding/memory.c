/* A table in memory, as the one file of a binding. No cell is copied unless it must change. */
#include "table/binding/binding.h"

#include "runtime/device/device.h"
#include "runtime/host_state.h"

static rt_status index_names(rt_names *index, rt_arena *arena, const rt_table *table)
{
    const size_t count = table->feature_count && table->features[0].name ? table->feature_count : 0;
    rt_text *names = RT_NEW(arena, rt_text, count);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < table->feature_count; f++) {
        if (!table->features[f].name != !count)
            return RT_FAIL(RT_ERROR_ARGUMENT, "name all of the features, or none");
        if (count)
            names[f] = rt_text_of(table->features[f].name);
    }
    return rt_names_create(index, arena, names, count);
}

rt_status rt_table_find(size_t *feature, const rt_table *table, const char *name)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena scratch = {0};
    rt_names names;
    RT_TRY(index_names(&names, &scratch, table));
    if ((*feature = rt_names_find(&names, rt_text_of(name))) != RT_NO_POSITION)
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT, "%s has no column %s; %s", rt_name_table(table).text,
                   rt_quote(name).text,
                   names.count ? rt_names_suggest(&names, rt_text_of(name)).text
                               : "its columns have no names");
}

/* A model decides whether its columns are categories, and else the column or an option may. */
static void place(const rt_binding *binding, size_t column_id, const rt_column *column)
{
    rt_column *target = rt_column_by_id(binding->table, column_id);
    const rt_field *field = rt_field_of(binding, column_id);
    const rt_column planned = *target;
    *target = *column;
    target->name = planned.name ? planned.name : column->name;
    target->categorical =
        field ? field->levels != NULL : planned.categorical || column->categorical;
    target->categorical &= !binding->options.terms || column_id < binding->table->feature_count;
}

static bool has_twin_in_use(const rt_file *file, size_t position)
{
    const size_t twin = rt_names_find(&file->names, file->names.at[position]);
    return twin != RT_NO_POSITION && file->column_ids[twin] != RT_NO_COLUMN;
}

static rt_status read_memory(rt_binding *binding, const void *source_)
{
    const rt_table *source = source_;
    rt_table *table = binding->table;
    rt_file *file = binding->files = RT_NEW(&binding->scratch, rt_file, 1);
    table->title =
        source->title ? source->title : rt_arena_string(&table->arena, rt_name_table(source).text);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(rt_arena_status(&table->arena));
    *file = (rt_file){table->title, .columns = source->feature_count};
    binding->format = RT_MEMORY;
    binding->file_count = 1;
    binding->given = source->label.size || source->base_margin_count ? source : NULL;
    RT_TRY(index_names(&file->names, &binding->scratch, source));
    if (source->on_gpu)
        RT_TRY(rt_check_on_device(binding->context, source->features[0].cells, "the features"));
    RT_TRY(rt_plan(binding));

    for (size_t p = 0; p < file->columns; p++) {
        if (file->column_ids[p] != RT_NO_COLUMN)
            place(binding, file->column_ids[p], &source->features[p]);
        else if (file->names.count && has_twin_in_use(file, p))
            return RT_FAIL(RT_ERROR_DATA, "%s has several columns called %s; rename them",
                           file->path, rt_quote(source->features[p].name).text);
    }
    for (size_t side = 0; side < rt_margin_side(source); side++)
        if (rt_side(source, side)->size && side < rt_margin_side(table) &&
            rt_reads_side(binding, side))
            place(binding, rt_id_of_side(binding, side), rt_side(source, side));
    for (size_t k = 0; k < source->base_margin_count; k++)
        place(binding, rt_id_of_side(binding, rt_margin_side(table) + k), &source->base_margins[k]);
    if (source->layout.columns && !binding->options.schema &&
        table->feature_count == source->feature_count) {
        const char *missing = table->layout.missing;
        table->layout = source->layout;
        table->layout.missing = missing ? missing : source->layout.missing;
    }
    table->rows = source->rows;
    table->on_gpu = source->on_gpu;
    table->origins = source->origins;
    table->origin_count = source->origin_count;
    table->orders_differ = source->orders_differ;
    return rt_agree_on_columns(binding->context, table);
}

rt_status rt_table_bind(rt_table **table, const rt_context *context, const rt_table *source,
                        const rt_read_options *options)
{
    return rt_bind(table, context, options, read_memory, source);
}

static bool suits(const rt_table *table, const rt_schema *schema)
{
    bool does = table->feature_count == schema->feature_count &&
                table->later_label_count == schema->later_label_count &&
                (table->layout.missing || !schema->layout.missing);
    for (size_t f = 0; does && f < table->feature_count; f++) {
        const char *ours = table->features[f].name, *theirs = schema->features[f].name;
        does = (!ours || !theirs || !strcmp(ours, theirs)) &&
               table->features[f].categorical == (schema->features[f].levels != NULL);
    }
    return does;
}

rt_status rt_ensure_bound(const rt_table **table, rt_arena *arena, const rt_context *context,
                          rt_read_options options)
{
    bool needs_binding = !(*table)->is_bound || (options.schema && !suits(*table, options.schema));
    RT_TRY(rt_any(context, &needs_binding));
    if (!needs_binding)
        return RT_OK;
    rt_table *bound = NULL;
    options.size = sizeof options;
    RT_TRY(rt_table_bind(&bound, context, *table, &options));
    *table = bound;
    rt_arena_merge(arena, &bound->arena);
    return RT_OK;
}

rt_status rt_table_canonical(rt_table **table, const rt_context *context, const rt_table *source)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena arena = {0};
    RT_TRY(rt_ensure_bound(&source, &arena, context, (rt_read_options){0}));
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
