/* Taking a tile down a tree a node at a time, as training does. Where splits on levels mix with
 * numeric ones, a walk mispredicts each move's kind, and this tests it once for each node. */
#ifndef RT_TREE_PREDICT_CPU_DIVIDE_H
#define RT_TREE_PREDICT_CPU_DIVIDE_H

#include "tree/predict/cpu/tile.h"

enum { RT_LEAST_DIVIDED_ROWS = RT_MAX_TILE_ROWS / 4 };

/* Finds the leaf of each of the tile's rows. */
void rt_divide_tile(uint32_t *leaves, const rt_node *nodes, const rt_tile *tile);

/* The fewest rows of a tile for which that beats a walk; SIZE_MAX if none does. */
size_t rt_rows_to_divide(const rt_tree *tree);

#endif
