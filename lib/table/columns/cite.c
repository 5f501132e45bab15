/* Naming files, lines and columns in messages. */
#include "table/columns/storage.h"

#include <string.h>

size_t rt_layout_position(const rt_layout *layout, size_t feature)
{
    /* The least position with `feature` features before it, as a fixed point. */
    for (size_t position = feature, ignored = 0;;) {
        while (ignored < layout->ignored_count && layout->ignored[ignored] <= position)
            ignored++;
        size_t others = ignored;
        for (size_t side = 0; side < layout->side_count; side++)
            others += layout->sides[side] <= position;
        if (feature + others == position)
            return position;
        position = feature + others;
    }
}

rt_phrase rt_name_column(const rt_table *table, const rt_column *column)
{
    size_t side = 0;
    while (side < rt_side_count(table) && column != rt_side(table, side))
        side++;
    const size_t position =
        side < rt_side_count(table)
            ? rt_side_position(&table->layout, side)
            : rt_layout_position(&table->layout, (size_t)(column - table->features));
    if (column->name)
        return rt_phrase_of("column %s", rt_quote(column->name).text);
    if (position != RT_NO_POSITION)
        return rt_phrase_of("column %zu", position);
    if (side >= rt_margin_side(table))
        return rt_phrase_of("base margin %zu", side - rt_margin_side(table));
    return side >= RT_SINGLE_SIDES ? rt_phrase_of("label %zu", side - RT_SINGLE_SIDES + 1)
                                   : rt_phrase_of("the %s column", rt_side_info(table, side)->noun);
}

rt_phrase rt_name_cell(const rt_table *table, const rt_column *column, size_t row)
{
    const rt_origin *origin = NULL;
    for (size_t i = 0; i < table->origin_count && table->origins[i].first_row <= row; i++)
        origin = &table->origins[i];
    if (!origin)
        return rt_phrase_of("row %zu, %s", row, rt_name_column(table, column).text);
    if (origin->is_list)
        return rt_phrase_of("%.256s, line %zu, column %zu", origin->path, origin->first_line,
                            row - origin->first_row);
    return rt_phrase_of("%.256s, %s %zu, %s", origin->path, origin->is_array ? "row" : "line",
                        origin->first_line + row - origin->first_row,
                        rt_name_column(table, column).text);
}

rt_phrase rt_name_files(const char *first, size_t more)
{
    return more ? rt_phrase_of("%.256s and %zu more file%s", first, more, rt_plural(more))
                : rt_phrase_of("%.300s", first);
}

rt_phrase rt_name_table(const rt_table *table)
{
    if (table->title)
        return rt_name_files(table->title, 0);
    size_t more = 0;
    for (size_t i = 1; i < table->origin_count; i++)
        more += strcmp(table->origins[i].path, table->origins[i - 1].path) != 0;
    return rt_name_files(table->origin_count ? table->origins[0].path : "the table", more);
}
