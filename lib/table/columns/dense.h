/* Reading a dense column, inline, so that it is compiled for the caller's instruction set. */
#ifndef RT_TABLE_COLUMNS_DENSE_H
#define RT_TABLE_COLUMNS_DENSE_H

#include "runtime/device/isa.h"
#include "table/columns/storage.h"

/* With a constant type and stride, this loop vectorises. */
RT_INLINE void rt_cells_read(double *restrict values, const char *cells, rt_cell_type type,
                             ptrdiff_t stride, size_t count)
{
    const rt_column c = {.type = type, .cells = cells, .stride = stride};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        values[i] = rt_stored_cell(&c, i);
}

/* As rt_column_read. */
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
