/* The columns of a sum. Each file need have only those that are wanted. */
#include "table/binding/binding.h"

rt_status rt_check_terms_options(rt_binding *binding)
{
    const rt_read_options *o = &binding->options;
    if ((unsigned)o->terms > RT_TERMS_LIST)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown choice of terms %d", (int)o->terms);
    if (o->terms ? o->schema || o->features_only || o->ignore || o->categorical || o->group ||
                       o->base_margin
                 : o->group_by || o->skip_missing)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the options mix those for a sum and those for a model");
    binding->may_be_one_column |= o->terms && !o->weight && !o->group_by;
    binding->may_be_list = o->terms && binding->may_be_one_column && !o->label;
    binding->may_be_empty = o->terms;
    binding->is_list = o->terms == RT_TERMS_LIST;
    if (binding->is_list && !binding->may_be_list)
        return RT_FAIL(RT_ERROR_ARGUMENT, "{terms=list} takes every number, so it cannot go with "
                                          "{label}, {weight} or {group_by}");
    return RT_OK;
}

static rt_status take_only_column(const rt_binding *binding, rt_file *file)
{
    if (binding->format == RT_LIBSVM)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s is LibSVM; give {label=label}, or {label} with an index below %zu",
                       file->path, file->columns);
    size_t unused = 0, position = 0;
    for (size_t p = file->columns > 1 && rt_names_start_with_index(&file->names); p < file->columns;
         p++)
        if (file->column_ids[p] == RT_NO_COLUMN)
            position = p, unused++;
    if (unused != 1)
        return rt_ask_for_label(binding, file, "of terms");
    file->column_ids[position] = rt_id_of_side(binding, RT_LABEL_SIDE);
    return RT_OK;
}

/* A header that no option confirms may be a term that went wrong. */
static rt_status check_header(const rt_binding *binding, const rt_file *file, const rt_file *leader)
{
    const size_t own = rt_position_of_side(binding, file, RT_LABEL_SIDE);
    for (size_t p = 0; p < file->names.count; p++)
        if (file->column_ids[p] != RT_NO_COLUMN &&
            file->column_ids[p] >= binding->table->feature_count &&
            rt_stands_for_number(file->names.at[p]))
            return RT_FAIL(
                RT_ERROR_DATA,
                "%s, line %zu: %s is not a number, but looks like one; correct it, or give "
                "{header=yes} if it is a name",
                file->path, file->header_line, rt_quote_text(file->names.at[p]).text);
    const rt_text usual = leader->names.at[rt_position_of_side(binding, leader, RT_LABEL_SIDE)];
    if (binding->options.label || rt_compare_loosely(file->names.at[own], usual) == 0)
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA,
                   "%s starts with %s, but %s with %s; if both are headers, give {header=yes}",
                   file->path, rt_quote_text(file->names.at[own]).text, leader->path,
                   rt_quote_text(usual).text);
}

static size_t count_columns(const char *option, const rt_file *file)
{
    size_t count = 0;
    rt_text list = rt_list_of(option);
    for (bool more = option; more; more = list.length, count++)
        rt_take_column(&list, file ? file : &(rt_file){0});
    return count;
}

static const char *option_for(const rt_binding *binding, size_t column_id)
{
    return column_id < binding->table->feature_count             ? "group_by"
           : column_id == rt_id_of_side(binding, RT_WEIGHT_SIDE) ? "weight"
                                                                 : "label";
}

/* `is_named` is set if the column is found by its name. */
static rt_status choose_column(bool *is_named, rt_binding *binding, rt_file *file, rt_text column,
                               size_t column_id)
{
    const char *option = option_for(binding, column_id);
    const bool leads_lines = binding->format == RT_LIBSVM && rt_text_is(column, "label");
    size_t position = 0;
    if (!leads_lines)
        RT_TRY(rt_require_column(&position, binding, file, column, option));
    size_t *taken = leads_lines ? &file->label_id : &file->column_ids[position];
    if (*taken != RT_NO_COLUMN && !strcmp(option_for(binding, *taken), option))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s names column %s twice", rt_name_option(option).text,
                       rt_quote_text(column).text);
    if (*taken != RT_NO_COLUMN)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s and %s both name column %s",
                       rt_name_option(option_for(binding, *taken)).text,
                       rt_name_option(option).text, rt_quote_text(column).text);
    *taken = column_id;
    *is_named |= rt_names_find(&file->names, column) != RT_NO_POSITION;
    return RT_OK;
}

/* The leader's header says where the lists' names end. */
static rt_status choose_terms(rt_binding *binding, rt_file *file, const rt_file *leader)
{
    const rt_read_options *o = &binding->options;
    const rt_table *table = binding->table;
    bool is_confirmed = o->header != RT_HEADER_AUTO || !file->header_line;
    rt_text keys = rt_list_of(o->group_by), terms = rt_list_of(o->label);
    file->label_id = RT_NO_COLUMN;
    for (size_t k = 0; k < table->feature_count; k++)
        RT_TRY(choose_column(&is_confirmed, binding, file, rt_take_column(&keys, leader), k));
    if (o->weight)
        RT_TRY(choose_column(&is_confirmed, binding, file, rt_list_of(o->weight),
                             rt_id_of_side(binding, RT_WEIGHT_SIDE)));
    for (size_t t = 0; o->label && t <= table->later_label_count; t++)
        RT_TRY(choose_column(&is_confirmed, binding, file, rt_take_column(&terms, leader),
                             rt_id_of_side(binding, rt_side_of_label(t))));
    if (!o->label)
        RT_TRY(take_only_column(binding, file));
    return is_confirmed || !file->names.count ? RT_OK : check_header(binding, file, leader);
}

/* With no file there is no leader, and the table just gets the columns that are asked for. */
rt_status rt_plan_terms(rt_binding *binding, rt_file *leader)
{
    const rt_read_options *o = &binding->options;
    rt_table *table = binding->table;
    RT_TRY(rt_create_features(table, count_columns(o->group_by, leader)));
    for (size_t k = 0; k < table->feature_count; k++)
        table->features[k] = (rt_column){sizeof(rt_column), .categorical = leader != NULL};
    table->later_label_count = o->label ? count_columns(o->label, leader) - 1 : 0;
    RT_TRY(RT_RESERVE(&table->arena, table->later_labels, table->later_label_count));
    for (size_t t = 0; t <= table->later_label_count; t++)
        *rt_side(table, rt_side_of_label(t)) = (rt_column){.size = sizeof(rt_column)};
    table->weight.size = o->weight ? sizeof(rt_column) : 0;
    if (leader)
        RT_TRY(choose_terms(binding, leader, leader));
    for (rt_file *file = binding->files; leader && file < binding->files + binding->file_count;
         file++)
        if (file != leader)
            RT_TRY(file->names.count || binding->may_be_list ? choose_terms(binding, file, leader)
                                                             : rt_follow_by_position(file, leader));
    return RT_OK;
}
