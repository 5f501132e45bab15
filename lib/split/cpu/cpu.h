/* The CPU's entries in rt_split_kernels, and the scan that both evaluators are made of. */
#ifndef RT_SPLIT_CPU_H
#define RT_SPLIT_CPU_H

#include "runtime/device/isa.h"
#include "split/splitter.h"

rt_status rt_cpu_prepare_splitter(rt_splitter *splitter);
rt_status rt_cpu_evaluate(rt_split *splits, rt_splitter *splitter);
rt_status rt_cpu_evaluate_segments(rt_split *splits, rt_splitter *splitter);

/* Some consecutive places in the scan of one segment of one node. */
typedef struct rt_stretch {
    size_t node, segment;
    rt_range places;
} rt_stretch;

enum { RT_SCAN_RUN = 256 };

/* The candidates among a run of places: those whose cell is not empty. */
typedef struct rt_candidates {
    _Alignas(RT_CACHE_LINE) int64_t gradient[RT_SCAN_RUN]; /* on the left, without missing values */
    int64_t hessian[RT_SCAN_RUN];
    int64_t rows[RT_SCAN_RUN]; /* only if they are counted */
    uint32_t place[RT_SCAN_RUN];
    size_t count;
} rt_candidates;

rt_list_exact rt_list_exact_avx512;

typedef struct rt_scan_space {
    rt_list_exact *list_exact; /* the kernels' */
    rt_ranked_level *ranked;   /* `most_levels` for each thread */
    uint16_t *orders;          /* `order_length` for each node */
    rt_split *bests;           /* of each node, for each thread */
    size_t bests_stride;
    struct rt_tile *tiles;
} rt_scan_space;

static inline rt_scan_space *rt_space_of(const rt_splitter *splitter)
{
    return splitter->work;
}

static inline const rt_pair *rt_segment_cells(const rt_splitter *s, size_t node, size_t segment)
{
    return rt_slot_cells(s->histograms, s->nodes[node].slot) +
           s->cuts->segments[segment].first_cell;
}

/* The level at each place of the scan, or NULL if that is the place itself. */
static inline uint16_t *rt_segment_order(const rt_splitter *s, size_t node, size_t segment)
{
    if (!rt_is_ordered(s, &s->cuts->segments[segment]))
        return NULL;
    return rt_space_of(s)->orders + node * s->order_length + s->order_start[segment];
}

/* Starts every thread with no split for any node. */
RT_CHECKED rt_status rt_scan_begin(rt_splitter *splitter);

/* The sum of a stretch's cells. */
rt_pair rt_scan_sum(const rt_splitter *splitter, rt_stretch stretch);

static inline rt_split *rt_best_of(const rt_splitter *splitter, size_t node, size_t thread)
{
    return &rt_space_of(splitter)->bests[thread * rt_space_of(splitter)->bests_stride + node];
}

/* Offers `best` the stretch's splits. `carry` is the sum of the places before it. */
void rt_scan_stretch(rt_split *best, const rt_splitter *splitter, rt_stretch stretch,
                     rt_pair carry);

/* The evaluators: each offers every stretch of the batch. */
RT_CHECKED rt_status rt_scan_device_wide(rt_splitter *splitter);
void rt_scan_per_segment(rt_splitter *splitter);

/* Gives each segment of each node a best split of its own. */
void rt_scan_each_segment(rt_split *splits, const rt_splitter *splitter);

/* Reduces the threads' bests to one for each node. */
void rt_scan_finish(rt_split *splits, const rt_splitter *splitter);

#endif
