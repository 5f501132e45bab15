/* Columns, as kernels read them. An rt_column is sent as it is. */
#ifndef RT_TABLE_GPU_COLUMNS_CUH
#define RT_TABLE_GPU_COLUMNS_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "table/gpu/features.h"
}

namespace rt
{

RS_DEVICE double stored_cell(const rt_column &column, size_t index)
{
    return cell_at(column.cells, (ptrdiff_t)index * column.stride, column.type == RT_FLOAT32);
}

/* Some dense columns, with a warp for each run of each one's rows. Neighbouring warps take the same
 * rows, and so share the cache lines of a table that lies row by row. */
struct column_runs {
    static constexpr size_t run_rows = 1024;

    const rt_column *columns;
    size_t count, rows;

    simt::shape shape(const rt_context *context) const
    {
        return warps(context, count * rt_ceil_div(rows, run_rows));
    }

    RS_DEVICE size_t own_column() const
    {
        return simt::grid_warp() % count;
    }

    /* Calls `visit(row, value)` for this thread's cells, of which there may be none. */
    template <class Visit> RS_DEVICE void for_own_cells(Visit visit) const
    {
        const rt_column column = columns[own_column()];
        const size_t first = simt::grid_warp() / count * run_rows;
        const size_t end = first + run_rows < rows ? first + run_rows : rows;
        for (size_t row = first + simt::lane(); row < end; row += RS_WARP)
            visit(row, stored_cell(column, row));
    }
};

} // namespace rt

#endif
