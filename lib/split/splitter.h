/* The splitter, and what a backend provides for it. */
#ifndef RT_SPLIT_SPLITTER_H
#define RT_SPLIT_SPLITTER_H

#include "hist/histograms/histograms.h"
#include "split/level_rule.h"

/* On one CPU rank, these can take the place of the options' `counts`. The scan then counts a node's
 * rows itself, in the few segments where it must. */
typedef struct rt_node_rows {
    const uint32_t *list;
    rt_range *of_slots;      /* each node's stretch of it, which ascends */
    double greatest_hessian; /* of any row, in steps */
} rt_node_rows;

struct rt_splitter {
    rt_arena arena;
    const rt_histograms *histograms;
    const rt_cuts *cuts;
    rt_split_options options;
    const rt_node_rows *node_rows; /* or NULL */
    rt_evaluator evaluator;        /* the context's, or the backend's choice for these cuts */
    size_t tile_cells;             /* of the CPU's device-wide scan; 0 leaves it to the backend */
    size_t most_bins;              /* of any segment */
    size_t most_levels;            /* of a categorical segment */

    /* The segments whose levels each node puts in an order of its own. */
    size_t *ordered, ordered_count;
    size_t *order_start; /* for each segment, within a node's orders */
    size_t order_length; /* of a node's orders together */

    /* Of the latest evaluation. */
    rt_gradient_summary summary;
    rt_penalties penalties;
    double least_rows; /* what a child's counts must add up to, in steps of their grid */
    const rt_split_node *nodes;
    size_t node_count;
    /* For each node that is split on a segment with `values`: the next bin that it has seen after
     * the split, or the number of bins. */
    uint32_t *next_bins;
    bool *apart; /* `most_levels` for each node, as rt_split_levels gives them */

    struct rt_division *division; /* for histograms that hold only a rank's own segments */
    void *work;                   /* the backend's own */
};

/* rt_splitter_create, with an evaluator in place of the context's. `node_rows` may be NULL. */
RT_CHECKED rt_status rt_splitter_create_with(rt_splitter **splitter,
                                             const rt_histograms *histograms,
                                             const rt_split_options *options,
                                             rt_evaluator evaluator, const rt_node_rows *node_rows);

/* The least hessian of a split's side, in steps of the summary's grid. */
double rt_least_hessian(const rt_splitter *splitter, const rt_gradient_summary *summary);

/* The best split of each segment of each node, node after node. It needs the per-segment evaluator,
 * and a node and a segment. */
RT_CHECKED rt_status rt_splitter_evaluate_segments(rt_split *splits, rt_splitter *splitter,
                                                   const rt_gradient_summary *summary,
                                                   const rt_split_node *nodes, size_t count);

/* rt_splitter_evaluate for one rank's GPU, in two halves. Kernels that are launched between them
 * see the splits, and the host must wait for the device before it collects. It needs a node and a
 * segment. */
RT_CHECKED rt_status rt_splitter_start(rt_splitter *splitter, const rt_gradient_summary *summary,
                                       const rt_split_node *nodes, size_t count);
void rt_splitter_collect(rt_split *splits, rt_splitter *splitter);

/* The `evaluate` of a splitter whose histograms are divided among the ranks (divided.c). */
RT_CHECKED rt_status rt_evaluate_divided(rt_split *splits, rt_splitter *splitter);

static inline bool rt_counts_rows(const rt_splitter *splitter)
{
    return splitter->options.counts || splitter->node_rows;
}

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

/* In steps of the latest evaluation. */
static inline rt_charge rt_charge_of(const rt_splitter *splitter, size_t segment)
{
    const rt_charge none = {0, 0};
    return splitter->options.charges
               ? rt_charge_in_steps(splitter->options.charges[segment], splitter->summary.noise)
               : none;
}

/* A node's bounds in the units of rt_hold. */
rt_bounds rt_bounds_in_steps(const rt_splitter *splitter, const rt_split_node *node);

/* The threshold of a numeric split after `bin`, where `next` is the next bin that the node has
 * seen, or the number of bins. */
static inline double rt_threshold_after(const rt_segment *segment, size_t bin, size_t next)
{
    if (!segment->values)
        return segment->thresholds[bin];
    return next < segment->bins ? rt_threshold_between(segment->values[bin], segment->values[next])
                                : INFINITY;
}

enum { RT_SCAN_RUN = 256 };

/* Bounds the gain of a split after each of up to RT_SCAN_RUN cells (cpu/screen.h), and returns the
 * greatest. A bound is 0 if a side is surely too light. `bounds` has room for a whole run. */
struct rt_screen;
typedef float rt_bound_gains(float *bounds, const struct rt_screen *screen, const rt_pair *cells,
                             size_t count, rt_pair carry);

typedef struct rt_split_kernels {
    /* Sets up `work`, in the splitter's arena. */
    rt_status (*prepare)(rt_splitter *splitter);
    /* Finds the splits of all the `nodes`, of which there is at least one, as there is of segments.
     * Fills `next_bins` and `apart`. */
    rt_status (*evaluate)(rt_split *splits, rt_splitter *splitter);
    /* Likewise, but the best of each segment, and nothing else. */
    rt_status (*evaluate_segments)(rt_split *splits, rt_splitter *splitter);
    /* A GPU's `evaluate` in two halves, between which the host must wait for it. */
    rt_status (*start)(rt_splitter *splitter);
    void (*collect)(rt_split *splits, rt_splitter *splitter);

    rt_bound_gains *bound_gains; /* the inner loop of the CPU's scan */
} rt_split_kernels;

rt_split_kernels rt_split_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_split_use_cuda(rt_split_kernels *kernels);

#endif
