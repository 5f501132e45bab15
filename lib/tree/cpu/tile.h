/* A table in blocks of rows, each read once, for the features that some trees split. */
#ifndef RT_TREE_CPU_TILE_H
#define RT_TREE_CPU_TILE_H

#include "tree/kernels.h"

enum { RT_MAX_TILE_ROWS = 256 };

typedef struct rt_tile {
    rt_range rows;
    const double *values;
    const size_t *start_of; /* for each feature, where its values are; 0 for the unused */
} rt_tile;

/* Whether row `i` of the tile goes right. */
RS_INLINE bool rt_tile_goes_right(const rt_tile *tile, size_t i, const rt_node *node)
{
    return rt_value_goes_right(node, tile->values[tile->start_of[node->feature] + i]);
}

typedef void rt_tile_task(void *job, rt_tile tile, size_t thread);

/* Runs `task` on every tile of an encoded table, as rt_parallel_for does. */
RT_CHECKED rt_status rt_for_each_tile(const rt_context *context, const rt_table *table,
                                      const rt_tree *trees, size_t tree_count, rt_tile_task *task,
                                      void *job);

#endif
