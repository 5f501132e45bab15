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

static rt_status choose_terms(rt_binding *binding, rt_file *file, const rt_file *leader)
{
    const rt_read_options *o = &binding->options;
    const struct {
        const char *option, *column;
        size_t column_id;
    } wanted[] = {{"group_by", o->group_by, 0},
                  {"weight", o->weight, rt_id_of_side(binding, RT_WEIGHT_SIDE)},
                  {"label", o->label, rt_id_of_side(binding, RT_LABEL_SIDE)}};
    bool is_confirmed = o->header != RT_HEADER_AUTO || !file->header_line;
    file->label_id = RT_NO_COLUMN;
    for (size_t i = 0; i < RT_COUNT_OF(wanted); i++) {
        const rt_text column = rt_list_of(wanted[i].column);
        const bool leads_lines = binding->format == RT_LIBSVM && rt_text_is(column, "label");
        size_t position = 0;
        if (!wanted[i].column)
            continue;
        if (!leads_lines)
            RT_TRY(rt_require_column(&position, binding, file, column, wanted[i].option));
        size_t *column_id = leads_lines ? &file->label_id : &file->column_ids[position];
        if (*column_id != RT_NO_COLUMN)
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s and %s both name column %s",
                           rt_name_option(wanted[*column_id == wanted[1].column_id].option).text,
                           rt_name_option(wanted[i].option).text, rt_quote_text(column).text);
        *column_id = wanted[i].column_id;
        is_confirmed |= rt_names_find(&file->names, column) != RT_NO_POSITION;
    }
    if (!o->label)
        RT_TRY(take_only_column(binding, file));
    return is_confirmed || !file->names.count ? RT_OK : check_header(binding, file, leader);
}

/* With no file there is no leader, and the table just gets the columns that are asked for. */
rt_status rt_plan_terms(rt_binding *binding, rt_file *leader)
{
    const rt_read_options *o = &binding->options;
    rt_table *table = binding->table;
    RT_TRY(rt_create_features(table, o->group_by != NULL));
    if (o->group_by)
        *table->features = (rt_column){sizeof(rt_column), .categorical = leader != NULL};
    table->label.size = sizeof(rt_column);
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
