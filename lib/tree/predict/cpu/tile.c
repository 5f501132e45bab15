#include "tree/predict/cpu/tile.h"

#include "hist/sorting/entries.h"
#include "runtime/threads/parallel.h"

enum { MIN_TILE_ROWS = 16 };

typedef struct tiling {
    const rt_table *table;
    uint32_t *used; /* the features that the trees split */
    size_t used_count;
    size_t *start_of;
    size_t tile_rows;
    double *tiles;  /* one for each thread */
    rt_range *held; /* for each thread and used feature, if sparse: the entries in that tile */
    rt_task *task;
    void *job;
} tiling;

/* Takes out the entries of the thread's previous tile, which leaves zeros, and puts in the new. */
static void replace_entries(double *values, rt_range *held, const rt_column *column, rt_range rows,
                            size_t tile_rows)
{
    const uint32_t *entry_rows = column->entry_rows;
    const size_t end = held->first + held->count;
    const size_t old_first_row = held->count ? entry_rows[held->first] / tile_rows * tile_rows : 0;
    for (size_t e = held->first; e < end; e++)
        values[entry_rows[e] - old_first_row] = 0;

    *held = rt_entries_in(column, rows, end && entry_rows[end - 1] < rows.first ? end : 0);
    if (!held->count)
        return;
    double stored[RT_MAX_TILE_ROWS];
    rt_entries_read(stored, column, *held);
    for (size_t i = 0; i < held->count; i++)
        values[entry_rows[held->first + i] - rows.first] = stored[i];
}

static void point_to_next(rt_tile *tile, const tiling *t)
{
    const size_t first = tile->rows.first + tile->rows.count;
    if (!t->used_count || first == t->table->rows)
        return;
    const rt_column *column = &t->table->features[t->used[0]];
    const size_t row_bytes = (size_t)column->stride;
    if (column->sparse || row_bytes > 2 * sizeof(double) * t->used_count)
        return;
    tile->next = (const char *)column->cells + first * row_bytes;
    tile->next_lines = rt_min(t->tile_rows, t->table->rows - first - 1) * row_bytes / RT_CACHE_LINE;
}

static void read_and_run(void *tiling_, size_t item, size_t thread)
{
    const tiling *t = tiling_;
    const rt_range rows = rt_block_of(t->table->rows, t->tile_rows, item);
    double *values = t->tiles + thread * t->used_count * t->tile_rows;
    rt_range *held = t->held + thread * t->used_count;
    for (size_t u = 0; u < t->used_count; u++) {
        const rt_column *column = &t->table->features[t->used[u]];
        if (column->sparse)
            replace_entries(values + u * t->tile_rows, &held[u], column, rows, t->tile_rows);
        else
            rt_column_read(values + u * t->tile_rows, column, rows.first, rows.count);
    }
    rt_tile tile = {.rows = rows, .values = values, .start_of = t->start_of, .job = t->job};
    point_to_next(&tile, t);
    t->task(&tile, item, thread);
}

/* In ascending order, so that cells which share a cache line are read one after another. */
static void list_used_features(tiling *t, bool *seen, const rt_tree *trees, size_t tree_count)
{
    for (size_t tree = 0; tree < tree_count; tree++)
        for (size_t n = 0; n < trees[tree].count; n++)
            seen[trees[tree].nodes[n].feature] |= !rt_is_leaf(trees[tree].nodes, n);
    for (uint32_t feature = 0; feature < t->table->feature_count; feature++)
        if (seen[feature])
            t->used[t->used_count++] = feature;
}

size_t rt_tile_rows(size_t features, rt_tile_use use)
{
    const size_t bytes =
        use == RT_READ_ONCE ? 3 * rt_tile_cache_bytes() : rt_tile_cache_bytes() / 2;
    const size_t fitting = bytes / sizeof(double) / rt_max(features, 1);
    return rt_max(rt_min(fitting, RT_MAX_TILE_ROWS), MIN_TILE_ROWS);
}

rt_status rt_for_each_tile(const rt_context *context, const rt_table *table, const rt_tree *trees,
                           size_t tree_count, rt_tile_use use, rt_task *task, void *job)
{
    RT_SCOPED rt_arena scratch = {0};
    tiling t = {.table = table,
                .used = RT_NEW(&scratch, uint32_t, table->feature_count),
                .start_of = RT_NEW(&scratch, size_t, table->feature_count),
                .task = task,
                .job = job};
    bool *seen = RT_NEW(&scratch, bool, table->feature_count);
    RT_TRY(rt_arena_status(&scratch));
    list_used_features(&t, seen, trees, tree_count);

    t.tile_rows = rt_tile_rows(t.used_count, use);
    for (size_t u = 0; u < t.used_count; u++)
        t.start_of[t.used[u]] = u * t.tile_rows;
    t.tiles = RT_NEW(&scratch, double, rt_threads(context) * t.used_count * t.tile_rows);
    t.held = RT_NEW(&scratch, rt_range, rt_threads(context) * t.used_count);
    RT_TRY(rt_arena_status(&scratch));
    return rt_parallel_for_unless_cancelled(context, rt_ceil_div(table->rows, t.tile_rows),
                                            read_and_run, &t);
}
