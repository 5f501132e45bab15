/* Which way a row goes at a node, by its value or by its bin. The two always agree. */
#ifndef RT_TREE_MODEL_ROUTE_RULE_H
#define RT_TREE_MODEL_ROUTE_RULE_H

#include "hist/bins/bin_rule.h"
#include "hist/sorting/entries.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* A set of levels, with a bit to spare for the bin of missing values. */
RS_INLINE size_t rt_level_set_words(size_t levels)
{
    return levels / 64 + 1;
}

RS_INLINE bool rt_level_set_has(const uint64_t *set, size_t level)
{
    return set[level / 64] >> level % 64 & 1;
}

RS_INLINE void rt_level_set_add(uint64_t *set, size_t level)
{
    set[level / 64] |= UINT64_C(1) << level % 64;
}

/* The first level of a set from `level` on, or else `levels`. */
static inline size_t rt_level_set_next(const uint64_t *set, size_t level, size_t levels)
{
    for (; level < levels; level = (level / 64 + 1) * 64)
        if (set[level / 64] >> level % 64)
            return level + (size_t)__builtin_ctzll(set[level / 64] >> level % 64);
    return levels;
}

#define RT_FOR_EACH_LEVEL(level, set, levels)                                                      \
    for (size_t level = rt_level_set_next(set, 0, levels); (level) < (levels);                     \
         (level) = rt_level_set_next(set, (level) + 1, levels))

/* A leaf sends every row left, to itself, so that a traversal need not test for leaves. */
typedef struct rt_node {
    double threshold;
    const uint64_t *apart; /* of a categorical split: the levels that part from missing values */
    uint32_t feature;
    uint32_t left; /* the right child follows it */
    bool missing_left;
    uint32_t score_split; /* 1 + the index of the model's score split that it makes, or 0 */
    double leaf;
    double gain, cover; /* for the record; they decide no prediction */
} rt_node;

RS_INLINE rt_node rt_leaf_node(size_t index, double value, double cover)
{
    const rt_node node = {INFINITY, NULL, 0, (uint32_t)index, true, 0, value, 0, cover};
    return node;
}

RS_INLINE bool rt_is_leaf(const rt_node *nodes, size_t index)
{
    return nodes[index].left == index;
}

/* How much of a split's cover goes to one of its children. */
RS_INLINE double rt_share_of_cover(const rt_node *nodes, const rt_node *parent, size_t child)
{
    return nodes[child].cover / (nodes[parent->left].cover + nodes[parent->left + 1].cover);
}

RS_INLINE bool rt_number_goes_right(const rt_node *node, double x)
{
    return (x > node->threshold) | ((x != x) & !node->missing_left);
}

/* For a categorical split, `x` is a level's code. */
RS_INLINE bool rt_value_goes_right(const rt_node *node, double x)
{
    if (node->apart)
        return node->missing_left == (!isnan(x) && rt_level_set_has(node->apart, (size_t)x));
    return rt_number_goes_right(node, x);
}

/* A node's split, on one column of bins. */
typedef struct rt_route {
    const void *bins;
    unsigned log_width;         /* as in hist/bins/bin_rule.h */
    const uint8_t *bin_of_code; /* on the CPU, if `bins` are a bundle's codes */
    /* Unless NULL, `bins` are those of these rows, and every other row is in `zero_bin`. */
    const uint32_t *entry_rows;
    size_t entries;
    uint32_t zero_bin;

    uint32_t last_left, missing_bin;
    bool missing_left;
    const uint64_t *apart;
} rt_route;

/* The common case: a threshold on a byte for each row. */
RS_INLINE bool rt_route_is_plain(const rt_route *route)
{
    return route->log_width == 0 && !route->bin_of_code && !route->entry_rows && !route->apart;
}

/* A row's bin in a sparse column. While rows are asked for in ascending order, `entry`, which
 * starts at 0, keeps up with them. */
RS_INLINE uint32_t rt_sparse_bin(const rt_route *route, size_t *entry, uint32_t row)
{
    const size_t e = *entry = rt_seek_entry(route->entry_rows, route->entries, *entry, row);
    const bool stored = e < route->entries && route->entry_rows[e] == row;
    return stored ? rt_bin_at(route->bins, route->log_width, e) : route->zero_bin;
}

RS_INLINE bool rt_bin_goes_left(const rt_route *route, uint32_t bin)
{
    if (route->apart)
        return route->missing_left != rt_level_set_has(route->apart, bin);
    return (bin <= route->last_left) | ((bin == route->missing_bin) & route->missing_left);
}

#endif
