/* The splitter, and what a backend provides for it. */
#ifndef RT_SPLIT_SPLITTER_H
#define RT_SPLIT_SPLITTER_H

#include "hist/objects.h"
#include "split/gain_rule.h"

typedef struct rt_ranked_level {
    double key;
    uint32_t level;
} rt_ranked_level;

struct rt_splitter {
    rt_arena arena;
    const rt_histograms *histograms;
    const rt_cuts *cuts;
    rt_split_options options;
    size_t tile_cells; /* of the device-wide scan; 0 leaves it to the backend */

    /* The segments whose levels each node puts in an order of its own. */
    size_t *ordered, ordered_count;
    size_t *order_start; /* for each segment, within a node's orders */
    size_t order_length; /* of a node's orders together */
    size_t most_levels;
    rt_ranked_level *ranked; /* scratch: `most_levels` for each thread */

    /* Of the latest evaluation. */
    rt_gradient_summary summary;
    rt_penalties penalties;
    const rt_split_node *nodes;
    size_t node_count;
    uint16_t *orders;
    struct rt_scan_space *space; /* the backend's own */
};

static inline bool rt_is_one_hot(const rt_splitter *splitter, const rt_segment *segment)
{
    return segment->categorical && segment->bins < splitter->options.max_cat_to_onehot;
}

static inline bool rt_is_ordered(const rt_splitter *splitter, const rt_segment *segment)
{
    return segment->categorical && !rt_is_one_hot(splitter, segment);
}

static inline bool rt_may_split(const rt_split_node *node, size_t segment)
{
    return !node->mask || node->mask[segment];
}

static inline int rt_direction_of(const rt_splitter *splitter, size_t segment)
{
    return splitter->options.monotone ? splitter->options.monotone[segment] : 0;
}

/* The threshold of a numeric split after `bin`, where `next` is the next bin that the node has
 * seen, or the number of bins. */
static inline double rt_threshold_after(const rt_segment *segment, size_t bin, size_t next)
{
    if (!segment->values)
        return segment->thresholds[bin];
    return next < segment->bins ? rt_threshold_between(segment->values[bin], segment->values[next])
                                : INFINITY;
}

/* Each works on the whole batch in `nodes`. */
typedef struct rt_split_kernels {
    /* Fills `orders`: the levels that the node saw by rt_level_key, and then the others. */
    void (*order_levels)(rt_splitter *splitter);
    rt_status (*evaluate)(rt_split *splits, rt_splitter *splitter);
} rt_split_kernels;

rt_split_kernels rt_split_kernels_for(const rt_context *context);

#endif
