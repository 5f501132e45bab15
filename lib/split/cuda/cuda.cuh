/* A batch of nodes as the GPU sees it, and the steps that evaluate it. */
#ifndef RT_SPLIT_CUDA_CUH
#define RT_SPLIT_CUDA_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "split/splitter.h"
}

namespace rt
{

struct segment_view {
    size_t first_cell, order_start;
    rt_charge charge;
    uint32_t bins;
    int8_t direction;
    bool one_hot, ordered;
    bool has_values; /* a bin for each */
};

struct node_view {
    const rt_pair *cells, *counts;
    const bool *mask;
    rt_pair total;
    rt_parent parent;
    bool bounded;
    rt_bounds bounds;
    rt_held_step own;
    simt::word rows; /* the sum of its counts, which the device finds */
};

struct batch_view {
    const segment_view *segments;
    size_t segment_count, cells;
    node_view *nodes;
    size_t node_count;

    rt_ranked_level *orders; /* `order_length` for each node */
    size_t order_length;
    uint32_t *seen; /* levels of each node and segment, where they are charged for */

    rt_sum_type type;
    rt_penalties penalties;
    double noise;
    bool counted;
    double least_rows;

    /* Whether the sums are integers, and all that is scanned. */
    bool is_plain() const
    {
        return type == RT_SUMS_EXACT && !counted;
    }
};

/* An evaluator's candidates, with each node's side by side. The batch is `per_node` items for each
 * node, and `per_offer` items in a row make one offer. Such a run may straddle nodes, and then
 * makes an offer to each; moving a node's offers up by its index leaves room for that. */
struct offers {
    rt_split *at;
    size_t per_node, per_offer;

    __host__ __device__ size_t place_of(size_t item) const
    {
        return item / per_offer + (per_offer > 1 ? item / per_node : 0);
    }
};

struct answer {
    rt_split split;
    uint32_t next_bin;
};

struct split_workspace {
    parcel<segment_view> segments;
    parcel<size_t> ordered;
    bool charges_levels;

    /* For a batch. */
    size_t capacity; /* in nodes */
    parcel<node_view> nodes;
    parcel<bool> masks;
    rt_ranked_level *orders;
    uint32_t *seen;
    offers offered;
    void *carries; /* of the device-wide scan */
    inbox<answer> answers;
    inbox<bool> apart; /* `most_levels` for each node */
};

inline split_workspace *workspace_of(const rt_splitter *splitter)
{
    return static_cast<split_workspace *>(splitter->work);
}

/* Fills what the scans look up: the orders of levels, and the nodes' counts of rows and levels. */
RT_CHECKED rt_status prepare_nodes(const rt_splitter *splitter, const batch_view &batch);

/* Each evaluator reserves room in the workspace for so many nodes, and then fills its offers. */
RT_CHECKED rt_status reserve_device_wide(rt_splitter *splitter, size_t nodes);
RT_CHECKED rt_status scan_device_wide(const rt_splitter *splitter, const batch_view &batch);
RT_CHECKED rt_status reserve_per_segment(rt_splitter *splitter, size_t nodes);
RT_CHECKED rt_status scan_per_segment(const rt_splitter *splitter, const batch_view &batch);

/* Reduces the offers to one for each node, and describes that. */
RT_CHECKED rt_status answer_nodes(const rt_splitter *splitter, const batch_view &batch);

} // namespace rt

#endif
