/* An array of features, as the caller gives it. */
#ifndef RT_TABLE_COLUMNS_ARRAY_H
#define RT_TABLE_COLUMNS_ARRAY_H

#include "table/columns/storage.h"

/* A copy of this version's size, whose shape and indices are sound. */
RT_CHECKED rt_status rt_take_array(rt_array *array, const rt_array *given);

/* A sparse array's entries, as the cells of a column. */
static inline rt_column rt_entries_of(const rt_array *array)
{
    const rt_column entries = {.type = array->type,
                               .cells = array->cells,
                               .stride = (ptrdiff_t)rt_cell_bytes(array->type)};
    return entries;
}

/* Whether it is dense, and each row's cells lie end to end. */
static inline bool rt_has_whole_rows(const rt_array *a)
{
    return !a->starts && a->column_stride == (ptrdiff_t)rt_cell_bytes(a->type);
}

#endif
