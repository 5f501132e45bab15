/* Finding the column that an option names in a file. */
#include "table/read/reader.h"

size_t rt_find_column(const rt_file *file, rt_text column)
{
    size_t position = rt_names_find(&file->names, column);
    if (position == RT_NO_POSITION && !rt_parse_index(&position, column))
        return RT_NO_POSITION;
    return position < file->columns ? position : RT_NO_POSITION;
}

rt_status rt_require_column(size_t *position, const rt_file *file, rt_text column,
                            const char *option)
{
    *position = rt_find_column(file, column);
    if (*position != RT_NO_POSITION)
        return RT_OK;
    const rt_phrase lack = rt_phrase_of("%.256s has no column %s for %s", file->source.path,
                                        rt_quote_text(column).text, rt_name_option(option).text);
    size_t index;
    if (rt_parse_index(&index, column))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s; it has %zu column%s, numbered from 0", lack.text,
                       file->columns, rt_plural(file->columns));
    rt_text magnitude = column;
    if (rt_take_prefix(&magnitude, "-") && rt_parse_index(&index, magnitude))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s; columns are numbered from 0, and its last is %zu",
                       lack.text, file->columns - 1);
    if (!file->names.count)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s, since no header was found; give the column's index, counting from 0, "
                       "or {header=yes} if there is a header",
                       lack.text);
    return RT_FAIL(RT_ERROR_ARGUMENT, "%s; %s", lack.text,
                   rt_names_suggest(&file->names, column).text);
}

rt_status rt_check_same_column(const rt_reader *reader, const rt_file *leader, rt_text column,
                               const char *option)
{
    for (const rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        const size_t ours = rt_find_column(file, column);
        if (!file->names.count || ours == RT_NO_POSITION)
            continue;
        const size_t theirs = rt_names_find(&leader->names, file->names.at[ours]);
        if (theirs != RT_NO_POSITION && theirs != rt_find_column(leader, column))
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "column %s is not the same in %s as in %s; give %s the column's name",
                           rt_quote_text(column).text, file->source.path, leader->source.path,
                           rt_name_option(option).text);
    }
    return RT_OK;
}

rt_text rt_take_column(rt_text *list, const rt_file *file)
{
    const rt_text whole = *list;
    if (rt_names_find(&file->names, whole) == RT_NO_POSITION)
        return rt_take_item(list);
    list->length = 0;
    return whole;
}

size_t rt_position_of_slot(const rt_file *file, size_t slot)
{
    for (size_t position = 0; position < file->columns; position++)
        if (file->slots[position] == slot)
            return position;
    return RT_NO_POSITION;
}
