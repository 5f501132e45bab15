/* An array of features, as the caller gives it. */
#ifndef RT_TABLE_COLUMNS_ARRAY_H
#define RT_TABLE_COLUMNS_ARRAY_H

#include "runtime/device/isa.h"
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

/* Whether it is dense, and its cells are aligned as a GPU needs them. */
static inline bool rt_suits_kernels(const rt_array *a)
{
    const uintptr_t offsets =
        (uintptr_t)a->cells | (uintptr_t)a->row_stride | (uintptr_t)a->column_stride;
    return !a->starts && offsets % rt_cell_bytes(a->type) == 0;
}

/* With a constant type and stride, this loop vectorises. */
RT_INLINE void rt_cells_read(double *restrict values, const char *cells, rt_cell_type type,
                             ptrdiff_t stride, size_t count)
{
    const rt_column c = {.type = type, .cells = cells, .stride = stride};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        values[i] = rt_stored_cell(&c, i);
}

/* rt_column_read of a dense column, compiled for the caller's instruction set. */
RT_INLINE void rt_dense_read(double *values, const rt_column *c, size_t first, size_t count)
{
    const char *cells = count ? (const char *)c->cells + (ptrdiff_t)first * c->stride : NULL;
    if (c->type == RT_FLOAT64)
        rt_cells_read(values, cells, RT_FLOAT64, c->stride, count);
    else if (c->stride == sizeof(float))
        rt_cells_read(values, cells, RT_FLOAT32, sizeof(float), count);
    else
        rt_cells_read(values, cells, RT_FLOAT32, c->stride, count);
}

#endif
