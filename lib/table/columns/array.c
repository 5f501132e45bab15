#include "table/columns/array.h"

#include "runtime/host_state.h"
#include "runtime/loops.h"

static rt_status check_entries(const rt_array *a)
{
    const size_t lines = a->by_column ? a->columns : a->rows;
    const size_t limit = a->by_column ? a->rows : a->columns;
    for (size_t line = 0; line < lines; line++) {
        const int64_t first = a->starts[line], end = a->starts[line + 1];
        bool sound = first >= 0 && first <= end && (first == end || (a->cells && a->indices));
        if (sound && first < end) {
            sound = a->indices[end - 1] < limit;
            for (int64_t e = first + 1; e < end; e++)
                sound &= a->indices[e - 1] < a->indices[e];
        }
        if (!sound)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s %zu of a sparse array needs cells, and indices that ascend and are "
                           "below %zu",
                           a->by_column ? "column" : "row", line, limit);
    }
    return RT_OK;
}

rt_status rt_take_array(rt_array *a, const rt_array *given)
{
    RT_TRY(rt_copy_sized(a, sizeof *a, given, "rt_array"));
    if (a->rows > RT_MAX_ROWS || a->columns > RT_MAX_COLUMNS)
        return RT_FAIL(RT_ERROR_DATA, "a table has at most %d rows and %d features", RT_MAX_ROWS,
                       RT_MAX_COLUMNS);
    if ((unsigned)a->type > RT_FLOAT32 || (unsigned)a->holds > RT_TIME ||
        (!a->starts && a->rows && a->columns && (!a->cells || (a->rows > 1 && !a->row_stride))))
        return RT_FAIL(RT_ERROR_ARGUMENT, "an array needs a type, its cells and their strides");
    return a->starts ? check_entries(a) : RT_OK;
}

/* A counting sort of the entries by column. */
static rt_status transpose(rt_array *a, rt_arena *arena)
{
    const size_t first = (size_t)a->starts[0], count = (size_t)a->starts[a->rows] - first;
    const size_t bytes = rt_cell_bytes(a->type);
    int64_t *starts = RT_NEW(arena, int64_t, a->columns + 2);
    uint32_t *rows = RT_NEW(arena, uint32_t, count);
    char *cells = rt_arena_array(arena, count, bytes);
    RT_TRY(rt_arena_status(arena));
    for (size_t e = first; e < first + count; e++)
        starts[a->indices[e] + 2]++;
    for (size_t c = 0; c < a->columns; c++)
        starts[c + 2] += starts[c + 1];
    const char *from = a->cells;
    for (size_t row = 0, e = first; row < a->rows; row++) {
        for (; e < (size_t)a->starts[row + 1]; e++) {
            const size_t place = (size_t)starts[a->indices[e] + 1]++;
            rows[place] = (uint32_t)row;
            if (bytes == sizeof(float))
                memcpy(cells + place * bytes, from + e * bytes, sizeof(float));
            else
                memcpy(cells + place * bytes, from + e * bytes, sizeof(double));
        }
    }
    a->cells = cells;
    a->starts = starts;
    a->indices = rows;
    return RT_OK;
}

static rt_column column_of(const rt_array *a, size_t c)
{
    rt_column column = {sizeof column, a->names ? a->names[c] : NULL, a->type, .holds = a->holds,
                        .sparse = a->starts != NULL};
    column.stride = a->starts ? (ptrdiff_t)rt_cell_bytes(a->type) : a->row_stride;
    column.entries = a->starts ? (size_t)(a->starts[c + 1] - a->starts[c]) : 0;
    if (column.entries) {
        column.cells = (const char *)a->cells + a->starts[c] * column.stride;
        column.entry_rows = a->indices + a->starts[c];
    } else if (!a->starts && a->rows) {
        column.cells = (const char *)a->cells + (ptrdiff_t)c * a->column_stride;
    }
    return column;
}

static rt_status add_columns(rt_table *table, rt_array a)
{
    if (a.starts && !a.by_column)
        RT_TRY(transpose(&a, &table->arena));
    RT_TRY(RT_RESERVE(&table->arena, table->features, a.columns));
    for (size_t c = 0; c < a.columns; c++)
        table->features[table->feature_count++] = column_of(&a, c);
    return RT_OK;
}

rt_status rt_table_from_array(rt_table **table, const rt_array *array)
{
    RT_STANDARD_STATE();
    rt_array a;
    rt_table *made = NULL;
    RT_TRY(rt_take_array(&a, array));
    RT_TRY(rt_table_create(&made, a.rows));
    const rt_status status = add_columns(made, a);
    if (status == RT_OK)
        *table = made;
    else
        rt_table_free(made);
    return status;
}
