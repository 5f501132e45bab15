/* Binning: a thread takes one row's cells in one slice of the bundles, each of which is a column.
 */
#include "table/gpu/columns.cuh"

extern "C" {
#include "hist/bins/bin_rule.h"
#include "hist/bins/steps.h"
}

namespace rt
{
namespace
{

struct binning {
    rt_column source;
    size_t first_threshold; /* among all; there is one for each bin but the last */
    uint32_t bins;
    unsigned log_width;
    void *codes;

    RS_DEVICE uint32_t bin_of(double value, const double *all_thresholds) const
    {
        if (std::isnan(value))
            return bins;
        if (source.categorical)
            return (uint32_t)value;
        const double *thresholds = all_thresholds + first_threshold;
        uint32_t below = 0;
        for (uint32_t left = bins; left > 1; left -= left / 2)
            below += value > thresholds[below + left / 2 - 1] ? left / 2 : 0;
        return below;
    }
};

/* A row's bytes in one slice. */
struct alignas(RT_SLICE_LANES) slice {
    uint64_t low, high;
};

RS_KERNEL bin_cells(rt_matrix m, const binning *binnings, const double *thresholds)
{
    const size_t row = simt::grid_thread() % m.rows;
    const size_t first = simt::grid_thread() / m.rows * RT_SLICE_LANES;
    slice lanes = {};
    for (size_t b = first; b < first + RT_SLICE_LANES && b < m.bundle_count; b++) {
        const binning &own = binnings[b];
        const uint32_t bin = own.bin_of(stored_cell(own.source, row), thresholds);
        rt_set_bin(own.codes, own.log_width, row, bin);
        const uint64_t byte = b < m.lanes ? (uint64_t)bin << b % 8 * 8 : 0;
        lanes = b - first < 8 ? slice{lanes.low | byte, 0} : slice{lanes.low, lanes.high | byte};
    }
    if (first < m.lanes)
        *reinterpret_cast<slice *>(m.by_row + row * m.row_bytes + first) = lanes;
}

} // namespace
} // namespace rt

rt_status rt_cuda_bin_bundles(const rt_matrix *matrix, const rt_context *context,
                              const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {};
    rt::binning *binnings = RT_NEW(&scratch, rt::binning, matrix->bundle_count);
    double *thresholds = RT_NEW(&scratch, double, matrix->cuts->cells);
    RT_TRY(rt_arena_status(&scratch));
    size_t count = 0;
    for (size_t b = 0; b < matrix->bundle_count; b++) {
        const rt_bundle &bundle = matrix->bundles[b];
        const rt_segment &segment = matrix->cuts->segments[bundle.digits[0].segments[0]];
        binnings[b] = {table->features[segment.feature], count, (uint32_t)segment.bins,
                       bundle.log_width, bundle.codes};
        for (size_t bin = 0; !segment.categorical && bin + 1 < segment.bins; bin++)
            thresholds[count++] = segment.thresholds[bin];
    }
    const rt::binning *sent_binnings = nullptr;
    const double *sent_thresholds = nullptr;
    RT_TRY(rt::send_copy(&sent_binnings, &scratch, context, binnings, matrix->bundle_count));
    RT_TRY(rt::send_copy(&sent_thresholds, &scratch, context, thresholds, count));
    const size_t slices = rt_ceil_div(matrix->bundle_count, RT_SLICE_LANES);
    RT_TRY(rt::launch(rt::bin_cells, rt::threads(context, slices * matrix->rows), *matrix,
                      sent_binnings, sent_thresholds));
    return rt_finish(context);
}
