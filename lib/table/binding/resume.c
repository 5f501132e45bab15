/* When training resumes, the options may only repeat what the model was trained with. */
#include "table/binding/binding.h"

static rt_status check_missing(rt_binding *binding)
{
    const char *trained = binding->options.schema->layout.missing;
    rt_missing theirs;
    RT_TRY(rt_missing_create(&theirs, &binding->scratch, trained,
                             binding->options.text_is_categories));
    if (rt_lists_all(&binding->missing, &theirs) && rt_lists_all(&theirs, &binding->missing))
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "cannot use {missing} %s, since the model was trained with %s; leave "
                   "the option out",
                   rt_quote(binding->options.missing).text,
                   trained ? rt_quote(trained).text : "the usual spellings");
}

static rt_status conflict(const char *option, rt_text column, const char *reason)
{
    return RT_FAIL(RT_ERROR_ARGUMENT, "cannot use %s %s, since %s; leave the option out",
                   rt_name_option(option).text, rt_quote_text(column).text, reason);
}

/* The id of a column of the matched file, else of the model's field of that name. */
static size_t column_id_of(const rt_binding *binding, const rt_file *file, rt_text column)
{
    const rt_schema *schema = binding->options.schema;
    const size_t position = rt_find_column(file, column);
    if (position != RT_NO_POSITION)
        return file->column_ids[position];
    for (size_t f = 0; f < schema->feature_count; f++)
        if (rt_is_called(schema->features[f].name, column))
            return f;
    for (size_t side = 0; side < rt_schema_side_count(schema); side++)
        if (rt_is_called(rt_schema_side_name(schema, side), column))
            return rt_id_of_side(binding, side);
    return RT_NO_COLUMN;
}

static rt_status check_sides(const rt_binding *binding, const rt_file *file)
{
    const char *asked_margins = binding->options.base_margin;
    const size_t margins = binding->options.schema->base_margin_count;
    if (asked_margins && binding->asked_count != rt_side_count(binding->table))
        return conflict(rt_roles[RT_BASE_MARGIN].option, rt_text_of(asked_margins),
                        rt_phrase_of("the model was trained with %zu base margin%s", margins,
                                     rt_plural(margins))
                            .text);
    for (size_t side = 0; side < binding->asked_count; side++) {
        const rt_text column = binding->asked[side];
        const bool leads_lines =
            binding->format == RT_LIBSVM && side == RT_LABEL_SIDE && rt_is_called("0", column);
        if (!column.at || leads_lines ||
            column_id_of(binding, file, column) == rt_id_of_side(binding, side))
            continue;
        return conflict(rt_side_info(binding->table, side)->option, column,
                        rt_phrase_of("that is not the model's %s%s",
                                     rt_side_info(binding->table, side)->noun,
                                     side >= RT_SINGLE_SIDES &&
                                             rt_side_count(binding->table) > RT_SINGLE_SIDES + 1
                                         ? " in that place"
                                         : "")
                            .text);
    }
    return RT_OK;
}

rt_status rt_check_resumed_options(rt_binding *binding, const rt_file *file)
{
    const rt_read_options *given = &binding->options;
    const rt_schema *schema = given->schema;
    RT_TRY(check_missing(binding));
    RT_TRY(check_sides(binding, file));
    for (rt_text list = rt_list_of(given->ignore); list.length;) {
        const rt_text column = rt_take_column(&list, file);
        if (column_id_of(binding, file, column) != RT_NO_COLUMN)
            return conflict("ignore", column, "the model uses that column");
    }
    for (rt_text list = rt_list_of(given->categorical); list.length;) {
        const rt_text column = rt_take_column(&list, file);
        const size_t column_id = column_id_of(binding, file, column);
        if (column_id < schema->feature_count && !schema->features[column_id].levels)
            return conflict("categorical", column, "the model takes that column as numbers");
    }
    return RT_OK;
}
