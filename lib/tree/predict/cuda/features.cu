#include "tree/predict/cuda/features.cuh"

namespace rt
{
namespace
{

constexpr size_t staged_values = size_t{4}
                                 << 20; /* on the host at one time, if a tile is no more */

/* Some of a table's features. */
struct selection {
    const rt_table *table;
    size_t *features, count;

    const rt_column *operator[](size_t index) const
    {
        return &table->features[features[index]];
    }
};

rt_status select(selection *chosen, rt_arena *scratch, const rt_table *table, const bool *wanted,
                 bool sparse)
{
    *chosen = {table, RT_NEW(scratch, size_t, table->feature_count), 0};
    RT_TRY(rt_arena_status(scratch));
    for (size_t f = 0; f < table->feature_count; f++)
        if ((!wanted || wanted[f]) && table->features[f].sparse == sparse)
            chosen->features[chosen->count++] = f;
    return RT_OK;
}

struct staging {
    selection dense;
    double *values;
    size_t first_tile;
};

void stage_tile(void *job, size_t item, size_t /* thread */)
{
    const auto *s = static_cast<const staging *>(job);
    const rt_range rows = rt_block_of(s->dense.table->rows, tile_rows, s->first_tile + item);
    for (size_t d = 0; d < s->dense.count; d++)
        rt_column_read(s->values + (item * s->dense.count + d) * tile_rows, s->dense[d], rows.first,
                       rows.count);
}

rt_status send_dense(feature_view *views, rt_arena *arena, const rt_context *context,
                     selection dense)
{
    if (dense.count == 0)
        return RT_OK;
    const size_t tile_values = dense.count * tile_rows;
    const size_t tiles = rt_ceil_div(dense.table->rows, tile_rows);
    const size_t at_once = rt_max(rt_min(staged_values / tile_values, tiles), 1);
    double *values = nullptr;
    RT_TRY(RT_NEW_ON_DEVICE(values, arena, context, rt_max(tiles, 1) * tile_values));
    for (size_t d = 0; d < dense.count; d++)
        views[dense.features[d]].values = values + d * tile_rows;

    RT_SCOPED rt_arena scratch = {};
    staging s = {dense, RT_NEW(&scratch, double, at_once *tile_values), 0};
    RT_TRY(rt_arena_status(&scratch));
    for (; s.first_tile < tiles; s.first_tile += at_once) {
        const size_t count = rt_min(at_once, tiles - s.first_tile);
        rt_parallel_for(context, count, stage_tile, &s);
        RT_TRY(rt_send(values + s.first_tile * tile_values, context, s.values,
                       count * tile_values * sizeof *values));
    }
    return RT_OK;
}

rt_status send_sparse(feature_view *views, rt_arena *arena, const rt_context *context,
                      selection sparse)
{
    size_t entries = 0;
    for (size_t s = 0; s < sparse.count; s++)
        entries += sparse[s]->entries;
    double *values = RT_NEW(arena, double, entries);
    uint32_t *rows = RT_NEW(arena, uint32_t, entries);
    RT_TRY(rt_arena_status(arena));
    for (size_t s = 0, first = 0; s < sparse.count; first += sparse[s++]->entries) {
        rt_entries_read(values + first, sparse[s], {0, sparse[s]->entries});
        std::copy_n(sparse[s]->entry_rows, sparse[s]->entries, rows + first);
    }
    RT_TRY(rt_move_to_device(&values, arena, context, entries * sizeof *values));
    RT_TRY(rt_move_to_device(&rows, arena, context, entries * sizeof *rows));
    for (size_t s = 0, first = 0; s < sparse.count; first += sparse[s++]->entries)
        views[sparse.features[s]] = {values + first, rows + first, sparse[s]->entries};
    return RT_OK;
}

} // namespace

rt_status send_features(table_view *view, rt_arena *arena, const rt_context *context,
                        const rt_table *table, const bool *wanted)
{
    RT_SCOPED rt_arena scratch = {};
    selection dense = {}, sparse = {};
    RT_TRY(select(&dense, &scratch, table, wanted, false));
    RT_TRY(select(&sparse, &scratch, table, wanted, true));
    feature_view *views = RT_NEW(arena, feature_view, table->feature_count);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(send_dense(views, arena, context, dense));
    RT_TRY(send_sparse(views, arena, context, sparse));
    RT_TRY(rt_move_to_device(&views, arena, context, table->feature_count * sizeof *views));
    *view = {views, table->rows, dense.count * tile_rows};
    return RT_OK;
}

} // namespace rt
