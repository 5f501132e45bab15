/* A tree while it grows: what the grower shares with the rules for its leaves, and with observers.
 */
#ifndef RT_TREE_GROW_GROWTH_H
#define RT_TREE_GROW_GROWTH_H

#include "tree/grow/kernels.h"
#include "tree/inputs/inputs.h"
#include "tree/model/constraints.h"

enum {
    RT_DRAWN,
    RT_DROPPED,
    RT_ROW_KINDS
}; /* dropped rows follow the splits, to get their margins */

/* Nodes are kept in the order made, so children follow their parents. */
typedef struct rt_growing_node {
    size_t parent, left; /* `left` is 0 until the node is split */
    size_t depth;
    uint64_t name; /* for its draws */
    rt_range rows[RT_ROW_KINDS];
    rt_pair total;
    rt_bounds bounds;
    double step;     /* before the bounds and the learning rate */
    double withheld; /* of it, by the shrinkage of the splits above */

    /* Once it has been evaluated. */
    size_t slot;
    rt_split split;
    double threshold;
    const uint64_t *apart;
    size_t left_rows[RT_ROW_KINDS]; /* once they have been divided */
} rt_growing_node;

/* Is shown how each tree is made, for checking it. */
typedef struct rt_observer {
    void *self;
    /* Before they are rounded. */
    rt_status (*on_gradients)(void *self, const rt_gradients *gradients, const rt_inputs *inputs);
    /* While its histogram is in its slot. `rows` is the list, on the host, of its stretches. */
    rt_status (*on_node)(void *self, const rt_splitter *splitter, const rt_split_node *question,
                         const rt_growing_node *nodes, size_t index, const uint32_t *rows);
    /* With the number that each node was given. */
    rt_status (*on_tree)(void *self, const rt_gradients *rounded, const uint32_t *numbers);
} rt_observer;

/* The observer outlives the trainer's steps. */
void rt_trainer_observe(rt_trainer *trainer, const rt_observer *observer);

#endif
