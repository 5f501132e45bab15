/* The histograms of a tree's open nodes, within a memory budget that all ranks share. */
#ifndef RT_TREE_GROW_HISTOGRAM_POOL_H
#define RT_TREE_GROW_HISTOGRAM_POOL_H

#include "split/splitter.h"
#include "tree/grow/kernels.h"

enum { RT_SLOTS_TO_SPLIT = 2 }; /* a node that holds none */

typedef struct rt_pool {
    rt_arena arena;
    rt_histograms *histograms;
    size_t *free_slots, free_count;
    size_t reserve; /* slots beyond the budget, with which growth can always finish */

    /* Where rows are counted, one CPU rank shows the splitter each node's. Otherwise each slot has
     * a second histogram, of these ones. */
    rt_node_rows node_rows;
    rt_gradients *ones;
    rt_histograms *counts;
} rt_pool;

/* What the pool allows of the matrix that it will be opened on. */
rt_packing rt_pool_packing(const rt_context *context, const rt_settings *settings);

/* A pool starts as all zeros, and is closed even after a failure. */
RT_CHECKED rt_status rt_pool_open(rt_pool *pool, const rt_context *context,
                                  const rt_settings *settings, const rt_matrix *matrix);
void rt_pool_close(rt_pool *pool);

static inline size_t rt_pool_take(rt_pool *pool)
{
    return pool->free_slots[--pool->free_count];
}

static inline void rt_pool_return(rt_pool *pool, size_t slot)
{
    rt_release_slot(pool->histograms, slot);
    pool->free_slots[pool->free_count++] = slot;
}

/* Packed cells take memory only as nodes touch them. These are the bytes that a node of so many
 * rows is expected to take, and those that the budget has left. With no packing, 0 and SIZE_MAX. */
size_t rt_pool_bytes_for(const rt_pool *pool, size_t rows);
size_t rt_pool_bytes_left(const rt_pool *pool);

/* As rt_histograms_build_batch. */
RT_CHECKED rt_status rt_pool_build(rt_pool *pool, rt_histogram_batch batch);

#endif
