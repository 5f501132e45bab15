/* From histograms to each node's best split.
 *
 * Sums are exact and splits have a total order, so both evaluators give the same bits on any
 * threads, ISA and device. docs/numerics.md has the gain and the order. */
#ifndef REPROTREE_SPLIT_H
#define REPROTREE_SPLIT_H

#include <reprotree/hist.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* What a segment's splits give up of their gain, in units of the summary's noise. A categorical
 * split pays for each level that the node has seen on the side with fewer. This struct will
 * gain no members. */
typedef struct rt_charge {
    double per_split, per_level;
} rt_charge;

/* As in XGBoost. Each is at least 0, and 0 turns it off. */
typedef struct rt_split_options {
    size_t size;
    double lambda, alpha, gamma, min_child_weight;
    size_t max_cat_to_onehot; /* with fewer levels than this, one level is split from the rest */

    /* For each segment, 1 or -1 if the right child's step must be the higher or the lower, or 0. */
    const int8_t *monotone;
    /* It needs `counts`: exact histograms in the same slots, of a hessian of 1 for each row. */
    size_t min_child_samples;
    const rt_histograms *counts;

    const rt_charge *charges; /* for each segment, or NULL */
} rt_split_options;

/* The steps that a node may take. Either end may be infinite. */
typedef struct rt_bounds {
    double lower, upper;
} rt_bounds;

/* Nodes and splits are passed in arrays, so neither will gain members. Anything more that restricts
 * a node belongs in the options, by slot, as `counts` does. Any further detail of a split gets a
 * function, as its levels do. */
typedef struct rt_split_node {
    size_t slot; /* of its histogram */
    rt_pair total;
    const bool *mask;        /* a flag for each segment that may be split, or NULL for all */
    const rt_bounds *bounds; /* on its step and its children's, or NULL */
} rt_split_node;

typedef struct rt_split {
    double gain; /* in grid steps; 0 if the node has no split, and the rest is then 0 too */
    uint32_t segment;
    /* Numeric: the last bin on the left. One against the rest: the level on the left. Otherwise
     * the last place on the left, in the node's order of levels. */
    uint32_t bin;
    bool missing_left;
    rt_pair left; /* with the missing values, if they go left */
} rt_split;

typedef struct rt_splitter rt_splitter;

/* Borrows the pool and what the options point to, and runs in its context. */
RT_CHECKED rt_status rt_splitter_create(rt_splitter **splitter, const rt_histograms *histograms,
                                        const rt_split_options *options);
void rt_splitter_free(rt_splitter *splitter);

/* Evaluates a batch of nodes, whose histograms were built from gradients with this summary. */
RT_CHECKED rt_status rt_splitter_evaluate(rt_split *splits, rt_splitter *splitter,
                                          const rt_gradient_summary *summary,
                                          const rt_split_node *nodes, size_t count);

/* The next three are in terms of the latest evaluation's grids. */

/* A split's gain in the units of the loss. It may overflow to infinity. */
double rt_split_gain(const rt_splitter *splitter, const rt_split *split);

/* The regularised Newton step -G / (H + lambda) of a node, and its H. */
double rt_node_step(const rt_splitter *splitter, rt_pair total);
double rt_node_cover(const rt_splitter *splitter, rt_pair total);

/* The next two take a node by its place in the latest evaluation. */

/* The threshold of its numeric split. Where each value has a bin, that lies between the node's own
 * values, and `bin` becomes the last one that it sends left. */
double rt_settle_threshold(rt_split *split, const rt_splitter *splitter, size_t node);

/* For its categorical split, a flag for each level that goes the other way from missing values. A
 * level that the node did not see goes with them. The flags last until the next evaluation. */
const bool *rt_split_levels(const rt_splitter *splitter, size_t node);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
