/* The features of an encoded table or of an array, on the device. */
#ifndef RT_TREE_PREDICT_CUDA_FEATURES_CUH
#define RT_TREE_PREDICT_CUDA_FEATURES_CUH

#include "table/gpu/columns.cuh"

extern "C" {
#include "tree/predict/kernels.h"
}

namespace rt
{

struct table_view {
    const rt_column *features;
    size_t rows;

    RS_DEVICE double value(size_t row, uint32_t feature) const
    {
        const rt_column &f = features[feature];
        if (!f.sparse)
            return stored_cell(f, row);
        const size_t entry = rt_seek_entry(f.entry_rows, f.entries, 0, row);
        return entry < f.entries && f.entry_rows[entry] == row ? stored_cell(f, entry) : 0;
    }
};

/* A dense array that is on the device already. */
struct array_view {
    const void *cells;
    ptrdiff_t row_stride, column_stride;
    size_t rows;
    bool is_float;

    RS_DEVICE double value(size_t row, uint32_t feature) const
    {
        return cell_at(cells, (ptrdiff_t)row * row_stride + feature * column_stride, is_float);
    }
};

/* Sends the features that are flagged in `wanted`, or all of them if that is NULL. */
RT_CHECKED rt_status send_features(table_view *view, rt_arena *arena, const rt_context *context,
                                   const rt_table *table, const bool *wanted);

} // namespace rt

#endif
