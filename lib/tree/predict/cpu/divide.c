#include "tree/predict/cpu/divide.h"

#include <assert.h>

static_assert(RT_MAX_TILE_ROWS == UINT8_MAX + 1, "a byte names a row, and the next bit a half");

enum { SPLITS_PER_SET = 8 }; /* with fewer splits on levels, a walk predicts well enough */

/* The rows that have reached a node. */
typedef struct part {
    uint32_t node;
    uint16_t first, count; /* in a list of two halves, which the depths use by turns */
} part;

/* Fills `parted` from its start with the rows that go left, and from its end with the others.
 * Returns how many go left. */
static size_t partition(uint8_t *restrict parted, const uint8_t *rows, size_t count, rt_node node,
                        const rt_tile *tile)
{
    bool right[RT_MAX_TILE_ROWS];
    for (size_t i = 0; i < count; i++)
        right[i] = rt_tile_goes_right(tile, rows[i], &node);
    size_t rights = 0;
    for (size_t i = 0; i < count; i++) {
        parted[i - rights] = rows[i];
        parted[count - 1 - rights] = rows[i];
        rights += right[i];
    }
    return count - rights;
}

void rt_divide_tile(uint32_t *leaves, const rt_node *nodes, const rt_tile *tile)
{
    uint8_t rows[2 * RT_MAX_TILE_ROWS];
    for (size_t i = 0; i < RT_MAX_TILE_ROWS; i++)
        rows[i] = (uint8_t)i;
    part pending[RT_MAX_TILE_ROWS + 1]; /* none is empty */
    pending[0] = (part){.count = (uint16_t)tile->rows.count};
    for (size_t count = 1; count;) {
        const part p = pending[--count];
        const rt_node *node = &nodes[p.node];
        if (rt_is_leaf(nodes, p.node)) {
            for (size_t i = 0; i < p.count; i++)
                leaves[rows[p.first + i]] = p.node;
            continue;
        }
        const uint16_t first = p.first ^ RT_MAX_TILE_ROWS;
        const uint16_t lefts =
            (uint16_t)partition(rows + first, rows + p.first, p.count, *node, tile);
        pending[count] = (part){node->left + 1, first + lefts, p.count - lefts};
        count += lefts < p.count;
        pending[count] = (part){node->left, first, lefts};
        count += lefts > 0;
    }
}

size_t rt_rows_to_divide(const rt_tree *tree)
{
    size_t sets = 0;
    for (size_t n = 0; n < tree->count; n++)
        sets += tree->nodes[n].apart != NULL;
    const size_t splits = tree->count / 2;
    return sets && sets * SPLITS_PER_SET >= splits ? rt_max(splits, RT_LEAST_DIVIDED_ROWS)
                                                   : SIZE_MAX;
}
