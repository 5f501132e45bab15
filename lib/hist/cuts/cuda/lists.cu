/* Columns become sorted lists, which stay on the device. The host only sends its questions. */
#include "hist/sorting/cuda/sort.cuh"
#include "table/gpu/columns.cuh"

extern "C" {
#include "hist/cuts/kernels.h"
}

struct rt_column_sorter {
    rt::sorter sorted;
    const int64_t *weights; /* of the rows, or NULL */
    rt::parcel<rt_column> columns;
    rt::parcel<rt_sorted> lists;
};

namespace rt
{
namespace
{

RS_KERNEL load_keys(rt_keys items, column_runs runs, const int64_t *weights)
{
    const size_t first = runs.own_column() * runs.rows;
    runs.for_own_cells([=](size_t row, double value) {
        items.keys[first + row] = rt_key_of_cell(value);
        if (weights)
            items.weights[first + row] = weights[row];
    });
}

RS_KERNEL describe_lists(rt_sorted *lists, sorter s)
{
    const size_t index = simt::grid_thread();
    if (index >= s.lists)
        return;
    rt_sorted list = {};
    list.keys = s.items.keys + index * s.length;
    list.through = s.items.weights ? s.items.weights + index * s.length : nullptr;
    list.count = rt_count_at_most(list.keys, s.length, RT_MISSING_KEY - 1);
    list.on_gpu = true;
    list.gpu_weight = rt_weight_before(&list, list.count);
    lists[index] = list;
}

RS_KERNEL answer_probes(rt_place *places, const rt_probe *probes, size_t count)
{
    const size_t index = simt::grid_thread();
    if (index < count)
        places[index] = probes[index].list.on_gpu ? rt_answer_probe(probes[index]) : rt_place{};
}

} // namespace
} // namespace rt

rt_status rt_cuda_create_column_sorter(rt_column_sorter **sorter, rt_arena *arena,
                                       const rt_context *context, size_t capacity, size_t rows,
                                       const int64_t *weights)
{
    rt_column_sorter *made = *sorter = RT_NEW(arena, rt_column_sorter, 1);
    RT_TRY(rt_arena_status(arena));
    if (weights)
        RT_TRY(rt::send_copy(&made->weights, arena, context, weights, rows));
    RT_TRY(made->columns.reserve(arena, context, capacity));
    RT_TRY(made->lists.reserve(arena, context, capacity));
    return made->sorted.create(arena, context, capacity, rows, weights != nullptr);
}

rt_status rt_cuda_sort_columns(rt_sorted *lists, rt_column_sorter *sorter,
                               const rt_context *context, const rt_column *columns, size_t count)
{
    rt::sorter &sorted = sorter->sorted;
    const rt::column_runs runs = {sorter->columns.device, count, sorted.length};
    const bool all_floats = std::all_of(columns, columns + count,
                                        [](const rt_column &c) { return c.type == RT_FLOAT32; });
    sorted.use(context, count);
    RT_TRY(rt_send(sorter->columns.device, context, columns, count * sizeof *columns));
    RT_TRY(rt::launch(rt::load_keys, runs.shape(context), sorted.items, runs, sorter->weights));
    RT_TRY(sorted.sort(context, all_floats ? DBL_MANT_DIG - FLT_MANT_DIG : 0));
    if (sorter->weights)
        RT_TRY(sorted.accumulate_weights(context));
    RT_TRY(
        rt::launch(rt::describe_lists, rt::threads(context, count), sorter->lists.device, sorted));
    return rt_fetch(lists, context, sorter->lists.device, count * sizeof *lists);
}

rt_status rt_cuda_answer_probes(rt_place *places, const rt_context *context, const rt_probe *probes,
                                size_t count)
{
    RT_SCOPED rt_arena scratch = {};
    const rt_probe *sent = nullptr;
    rt_place *found = nullptr;
    RT_TRY(rt::send_copy(&sent, &scratch, context, probes, count));
    RT_TRY(RT_NEW_ON_DEVICE(found, &scratch, context, count));
    RT_TRY(rt::launch(rt::answer_probes, rt::threads(context, count), found, sent, count));
    return rt_fetch(places, context, found, count * sizeof *places);
}
