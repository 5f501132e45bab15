/* Each warp reduces some cells, and joins its result to the others' by an atomic. */
#include "table/gpu/columns.cuh"

extern "C" {
#include "tree/inputs/kernels.h"
}

namespace rt
{
namespace
{

RS_DEVICE void raise_by_warp(int64_t *greatest, int64_t value)
{
    value = simt::warp_max(value);
    if (simt::lane() == 0)
        atomicMax(reinterpret_cast<long long *>(greatest), (long long)value);
}

RS_DEVICE void add_by_warp(uint64_t *total, uint64_t sum)
{
    sum = simt::warp_sum(sum);
    if (simt::lane() == 0)
        atomicAdd(reinterpret_cast<simt::word *>(total), (simt::word)sum);
}

RS_KERNEL widen_spreads(rt_spread *spreads, column_runs runs)
{
    rt_spread own = rt_no_spread();
    runs.for_own_cells([&own](size_t, double value) { own = rt_widen(own, value); });
    raise_by_warp(&spreads[runs.own_column()].not_least, own.not_least);
    raise_by_warp(&spreads[runs.own_column()].greatest, own.greatest);
}

RS_KERNEL hash_columns(uint64_t *sums, column_runs runs, const uint64_t *keys,
                       const uint64_t *copies)
{
    uint64_t sum = 0;
    runs.for_own_cells([&sum, keys, copies](size_t row, double value) {
        sum += rt_hash_cell(keys[row], value, 0) * (copies ? copies[row] : 1);
    });
    add_by_warp(&sums[runs.own_column()], sum);
}

RS_KERNEL hash_rows(uint64_t *total, const rt_column *features, size_t count, size_t rows,
                    const uint64_t *sums)
{
    uint64_t own = 0;
    for (size_t row = simt::grid_thread(); row < rows; row += simt::grid_threads()) {
        uint64_t sum = sums[row];
        for (size_t f = 0; f < count; f++)
            sum += rt_hash_cell(rt_mix(f), stored_cell(features[f], row), 0);
        own += rt_mix(sum);
    }
    add_by_warp(total, own);
}

} // namespace
} // namespace rt

rt_status rt_cuda_widen_spreads(rt_spread *spreads, const rt_context *context,
                                const rt_column *columns, size_t count, size_t rows)
{
    RT_SCOPED rt_arena scratch = {};
    rt::column_runs runs = {nullptr, count, rows};
    rt_spread *widened = nullptr;
    RT_TRY(rt::send_copy(&runs.columns, &scratch, context, columns, count));
    RT_TRY(rt::send_copy(&widened, &scratch, context, spreads, count));
    RT_TRY(rt::launch(rt::widen_spreads, runs.shape(context), widened, runs));
    return rt_fetch(spreads, context, widened, count * sizeof *spreads);
}

rt_status rt_cuda_hash_columns(uint64_t *sums, const rt_context *context, const rt_column *columns,
                               size_t count, size_t rows, const uint64_t *keys,
                               const uint64_t *copies)
{
    RT_SCOPED rt_arena scratch = {};
    rt::column_runs runs = {nullptr, count, rows};
    uint64_t *found = nullptr;
    std::fill_n(sums, count, 0);
    RT_TRY(rt::send_copy(&found, &scratch, context, sums, count));
    RT_TRY(rt::send_copy(&runs.columns, &scratch, context, columns, count));
    RT_TRY(rt::send_copy(&keys, &scratch, context, keys, rows));
    if (copies)
        RT_TRY(rt::send_copy(&copies, &scratch, context, copies, rows));
    RT_TRY(rt::launch(rt::hash_columns, runs.shape(context), found, runs, keys, copies));
    return rt_fetch(sums, context, found, count * sizeof *sums);
}

rt_status rt_cuda_hash_rows(uint64_t *total, const rt_context *context, const rt_table *table,
                            const uint64_t *sums)
{
    RT_SCOPED rt_arena scratch = {};
    const rt_column *features = nullptr;
    uint64_t *found = nullptr;
    *total = 0;
    RT_TRY(rt::send_copy(&found, &scratch, context, total, 1));
    RT_TRY(rt::send_copy(&features, &scratch, context, table->features, table->feature_count));
    RT_TRY(rt::send_copy(&sums, &scratch, context, sums, table->rows));
    RT_TRY(rt::launch(rt::hash_rows, rt::one_wave(context, table->rows), found, features,
                      table->feature_count, table->rows, sums));
    return rt_fetch(total, context, found, sizeof *total);
}
