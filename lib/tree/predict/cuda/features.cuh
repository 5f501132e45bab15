/* The features of an encoded table or of an array, on the device. */
#ifndef RT_TREE_PREDICT_CUDA_FEATURES_CUH
#define RT_TREE_PREDICT_CUDA_FEATURES_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "runtime/threads/parallel.h"
#include "tree/predict/kernels.h"
}

namespace rt
{

/* Dense features lie in tiles of this many rows, one feature after another, so that a warp's rows
 * are side by side. */
constexpr size_t tile_rows = RS_WARP;

struct feature_view {
    const double *values;
    const uint32_t *entry_rows; /* NULL if it is dense */
    size_t entries;
};

struct table_view {
    const feature_view *features;
    size_t rows, tile_values;

    RS_DEVICE double value(size_t row, uint32_t feature) const
    {
        const feature_view f = features[feature];
        if (!f.entry_rows)
            return f.values[row / tile_rows * tile_values + row % tile_rows];
        const size_t entry = rt_seek_entry(f.entry_rows, f.entries, 0, row);
        return entry < f.entries && f.entry_rows[entry] == row ? f.values[entry] : 0;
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
