/* Finding the column that an option names in a file. */
#include "table/binding/binding.h"

size_t rt_find_column(const rt_file *file, rt_text column)
{
    size_t position = rt_names_find(&file->names, column);
    if (position == RT_NO_POSITION && !rt_parse_index(&position, column))
        return RT_NO_POSITION;
    return position < file->columns ? position : RT_NO_POSITION;
}

static rt_status lacks_column(const rt_binding *binding, const rt_file *file, rt_text column,
                              const char *option)
{
    const rt_phrase lack = rt_phrase_of("%.256s has no column %s for %s", file->path,
                                        rt_quote_text(column).text, rt_name_option(option).text);
    size_t index;
    if (rt_parse_index(&index, column))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s; it has %zu column%s, numbered from 0", lack.text,
                       file->columns, rt_plural(file->columns));
    rt_text magnitude = column;
    if (rt_take_prefix(&magnitude, "-") && rt_parse_index(&index, magnitude))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s; columns are numbered from 0, and its last is %zu",
                       lack.text, file->columns - 1);
    if (!file->names.count && binding->format != RT_DELIMITED)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s; its columns have no names, so give an index",
                       lack.text);
    if (!file->names.count)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s, since no header was found; give the column's index, counting from 0, "
                       "or {header=yes} if there is a header",
                       lack.text);
    return RT_FAIL(RT_ERROR_ARGUMENT, "%s; %s", lack.text,
                   rt_names_suggest(&file->names, column).text);
}

rt_status rt_require_column(size_t *position, const rt_binding *binding, const rt_file *file,
                            rt_text column, const char *option)
{
    if ((*position = rt_find_column(file, column)) == RT_NO_POSITION)
        return lacks_column(binding, file, column, option);
    /* A model's files may lie in any way, and each is matched alone. */
    for (const rt_file *other = binding->files;
         !binding->options.schema && other < binding->files + binding->file_count; other++) {
        const size_t theirs = rt_find_column(other, column);
        if (!other->names.count || theirs == RT_NO_POSITION)
            continue;
        const size_t ours = rt_names_find(&file->names, other->names.at[theirs]);
        if (ours != RT_NO_POSITION && ours != *position)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "column %s is not the same in %s as in %s; give %s the column's name",
                           rt_quote_text(column).text, other->path, file->path,
                           rt_name_option(option).text);
    }
    return RT_OK;
}

rt_status rt_ask_for_label(const rt_binding *binding, const rt_file *file, const char *wanted)
{
    if (file->names.count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: name the column %s with {label}; %s", file->path,
                       wanted, rt_names_list(&file->names).text);
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "%s: give the column %s with {label}; its columns have no names, and are "
                   "numbered from 0 to %zu%s",
                   file->path, wanted, file->columns - 1,
                   binding->may_be_list ? rt_phrase_of(". {terms=list} takes them all").text : "");
}

rt_text rt_take_column(rt_text *list, const rt_file *file)
{
    enum { MOST_COMMAS = 8 };
    const char *begin = list->at;
    rt_text column = rt_take_item(list), ahead = *list;
    if (rt_names_find(&file->names, rt_text_between(begin, rt_text_end(ahead))) != RT_NO_POSITION)
        return list->length = 0, rt_trim(rt_text_between(begin, rt_text_end(ahead)));
    for (size_t commas = 0; ahead.length && commas < MOST_COMMAS; commas++) {
        const rt_text longer = rt_text_between(column.at, rt_text_end(rt_take_item(&ahead)));
        if (rt_names_find(&file->names, longer) != RT_NO_POSITION)
            column = longer, *list = ahead;
    }
    return column;
}

size_t rt_position_of_side(const rt_binding *binding, const rt_file *file, size_t side)
{
    for (size_t position = 0; position < file->columns; position++)
        if (file->column_ids[position] == binding->table->feature_count + side)
            return position;
    return RT_NO_POSITION;
}
