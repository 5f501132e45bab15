/* The CPU's entries in rt_split_kernels, and the scan that both evaluators are made of. */
#ifndef RT_SPLIT_CPU_H
#define RT_SPLIT_CPU_H

#include "runtime/isa.h"
#include "split/splitter.h"

void rt_cpu_order_levels(rt_splitter *splitter);
rt_status rt_cpu_evaluate_device_wide(rt_split *splits, rt_splitter *splitter);
rt_status rt_cpu_evaluate_per_segment(rt_split *splits, rt_splitter *splitter);

/* Some consecutive places in the scan of one segment of one node. */
typedef struct rt_stretch {
    size_t node, segment;
    rt_range places;
} rt_stretch;

struct rt_scan_space {
    rt_split *bests; /* of each node, for each thread */
    size_t bests_stride;
    struct rt_tile *tiles;
};

/* Starts every thread with no split for any node. */
RT_CHECKED rt_status rt_scan_begin(rt_splitter *splitter);

/* The sum of a stretch's cells. */
rt_pair rt_scan_sum(const rt_splitter *splitter, rt_stretch stretch);

/* Offers the stretch's splits to the thread's best. `carry` is the sum of the places before it. */
void rt_scan_stretch(const rt_splitter *splitter, rt_stretch stretch, rt_pair carry, size_t thread);

/* Reduces the threads' bests to one for each node. */
void rt_scan_finish(rt_split *splits, const rt_splitter *splitter);

#endif
