/* A table in blocks of rows, each read once, for the features that some trees split. */
#ifndef RT_TREE_PREDICT_CPU_TILE_H
#define RT_TREE_PREDICT_CPU_TILE_H

#include "runtime/threads/parallel.h"
#include "tree/predict/kernels.h"

enum { RT_MAX_TILE_ROWS = 256 };

typedef struct rt_tile {
    rt_range rows;
    const double *values;
    const size_t *start_of; /* for each feature, where its values are; 0 for the unused */
    void *job;
    /* The next tile's cells, if the table holds them together, row by row. */
    const char *next;
    size_t next_lines;
} rt_tile;

/* Asks for one part of the next tile. Spread over a task's work, these hide the wait for memory. */
RS_INLINE void rt_tile_prefetch(const rt_tile *tile, size_t parts, size_t part)
{
    const rt_range lines = rt_part_of(tile->next_lines, parts, part);
    for (size_t line = lines.first; line < lines.first + lines.count; line++)
        __builtin_prefetch(tile->next + line * RT_CACHE_LINE, 0, 2);
}

/* Whether row `i` of the tile goes right. */
RS_INLINE bool rt_tile_goes_right(const rt_tile *tile, size_t i, const rt_node *node)
{
    return rt_value_goes_right(node, tile->values[tile->start_of[node->feature] + i]);
}

/* Values that are read often must fit the cache. Those that are read once may overflow it a few
 * times, for the sake of longer vectors. */
typedef enum rt_tile_use { RT_READ_OFTEN, RT_READ_ONCE } rt_tile_use;

/* The rows of a tile that holds so many features. */
size_t rt_tile_rows(size_t features, rt_tile_use use);

/* Runs `task` on every tile of an encoded table, as rt_parallel_for does. It is given the tile. */
RT_CHECKED rt_status rt_for_each_tile(const rt_context *context, const rt_table *table,
                                      const rt_tree *trees, size_t tree_count, rt_tile_use use,
                                      rt_task *task, void *job);

#endif
