/* The CPU's entries in rt_split_kernels, and the scan that both evaluators are made of. */
#ifndef RT_SPLIT_CPU_H
#define RT_SPLIT_CPU_H

#include "hist/sorting/sort.h"
#include "runtime/device/isa.h"
#include "split/cpu/screen.h"

rt_status rt_cpu_prepare_splitter(rt_splitter *splitter);
rt_status rt_cpu_evaluate(rt_split *splits, rt_splitter *splitter);
rt_status rt_cpu_evaluate_segments(rt_split *splits, rt_splitter *splitter);

/* What all of a node's scans share. */
typedef struct rt_scanned_node {
    rt_parent parent;
    rt_bounds bounds; /* in steps */
    rt_held_step own;
    rt_screen screen;
} rt_scanned_node;

typedef struct rt_scan_thread {
    rt_ranked_level *ranked; /* `most_levels`, as are the keys */
    rt_keys keys, spare_keys;
    int64_t *rows; /* one more than `most_bins`, if rows are counted */
} rt_scan_thread;

typedef struct rt_scan_space {
    rt_bound_gains *bound_gains; /* the kernels' */
    rt_scan_thread *threads;
    rt_scanned_node *nodes;
    uint16_t *orders; /* `order_length` for each node */
    rt_split *bests;  /* of each node, for each thread */
    size_t bests_stride;

    struct rt_tile *tiles; /* the device-wide evaluator's */
    size_t *bands; /* the other's: where each begins among the whole segments, and the end */
    size_t band_count, node_cost;
} rt_scan_space;

static inline rt_scan_space *rt_space_of(const rt_splitter *splitter)
{
    return splitter->work;
}

static inline rt_split *rt_best_of(const rt_splitter *splitter, size_t node, size_t thread)
{
    return &rt_space_of(splitter)->bests[thread * rt_space_of(splitter)->bests_stride + node];
}

/* The level at each place of the scan, or NULL if that is the place itself. */
static inline uint16_t *rt_segment_order(const rt_splitter *s, size_t node, size_t segment)
{
    if (!rt_is_ordered(s, &s->cuts->segments[segment]))
        return NULL;
    return rt_space_of(s)->orders + node * s->order_length + s->order_start[segment];
}

/* Fills that in, for a segment that has one. The levels that the node has seen come first. */
void rt_order_levels(const rt_splitter *splitter, size_t node, size_t segment, size_t thread);

/* Some consecutive places in the scan of one segment of one node. */
typedef struct rt_stretch {
    size_t node, segment;
    rt_cells cells; /* all of the segment's */
    rt_range places;
} rt_stretch;

/* The sum of a stretch's cells. */
rt_pair rt_scan_sum(const rt_splitter *splitter, const rt_stretch *stretch);

/* Offers `best` the stretch's splits. `carry` is the sum of the places before it. */
void rt_scan_stretch(rt_split *best, const rt_splitter *splitter, const rt_stretch *stretch,
                     rt_pair carry, size_t thread);

/* The evaluators: each offers every stretch of the batch. */
RT_CHECKED rt_status rt_scan_device_wide(rt_splitter *splitter);
RT_CHECKED rt_status rt_prepare_bands(rt_splitter *splitter);
void rt_scan_per_segment(rt_splitter *splitter);

/* Gives each segment of each node a best split of its own. */
void rt_scan_each_segment(rt_split *splits, const rt_splitter *splitter);

#endif
