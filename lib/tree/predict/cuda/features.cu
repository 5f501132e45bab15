#include "tree/predict/cuda/features.cuh"

namespace rt
{
namespace
{

/* The flagged ones among a copy of the columns are pointed at the device. */
rt_status send_entries(rt_column *columns, size_t count, const bool *flagged, rt_arena *arena,
                       const rt_context *context)
{
    size_t entries = 0;
    for (size_t f = 0; f < count; f++)
        entries += flagged[f] ? columns[f].entries : 0;
    double *values = RT_NEW(arena, double, entries);
    uint32_t *rows = RT_NEW(arena, uint32_t, entries);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0, first = 0; f < count; f++) {
        if (!flagged[f])
            continue;
        rt_entries_read(values + first, &columns[f], {0, columns[f].entries});
        std::copy_n(columns[f].entry_rows, columns[f].entries, rows + first);
        first += columns[f].entries;
    }
    RT_TRY(rt_move_to_device(&values, arena, context, entries * sizeof *values));
    RT_TRY(rt_move_to_device(&rows, arena, context, entries * sizeof *rows));
    for (size_t f = 0, first = 0; f < count; f++) {
        if (!flagged[f])
            continue;
        rt_set_cells(&columns[f], values + first);
        columns[f].entry_rows = rows + first;
        first += columns[f].entries;
    }
    return RT_OK;
}

} // namespace

rt_status send_features(table_view *view, rt_arena *arena, const rt_context *context,
                        const rt_table *table, const bool *wanted)
{
    RT_SCOPED rt_arena scratch = {};
    const size_t count = table->feature_count;
    bool *dense = RT_NEW(&scratch, bool, count), *sparse = RT_NEW(&scratch, bool, count);
    rt_column *columns = RT_NEW(&scratch, rt_column, count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t f = 0; f < count; f++)
        (table->features[f].sparse ? sparse : dense)[f] = !wanted || wanted[f];
    RT_TRY(rt_send_features(&table, arena, context, dense));
    std::copy_n(table->features, count, columns);
    RT_TRY(send_entries(columns, count, sparse, arena, context));
    view->rows = table->rows;
    return send_copy(&view->features, arena, context, columns, count);
}

} // namespace rt
