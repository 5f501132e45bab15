/* What comes before and after either evaluator: the nodes' constants, and the details of splits. */
#include "split/cpu/cpu.h"

/* Tiles balance the threads whatever the bins, but take two more loops. */
static bool suits_device_wide(const rt_splitter *s)
{
    const rt_histograms *h = s->histograms;
    return !h->packed && !s->ordered_count && s->most_bins > 4 * RT_SCAN_RUN &&
           s->most_bins * rt_threads(h->context) > h->own_cells.count;
}

rt_status rt_cpu_prepare_splitter(rt_splitter *s)
{
    const rt_context *context = s->histograms->context;
    if (s->evaluator == RT_EVALUATOR_AUTO)
        s->evaluator = suits_device_wide(s) ? RT_EVALUATOR_DEVICE_WIDE : RT_EVALUATOR_PER_SEGMENT;
    rt_arena *arena = &s->arena;
    rt_scan_space *space = s->work = RT_NEW(arena, rt_scan_space, 1);
    rt_scan_thread *threads = RT_NEW(arena, rt_scan_thread, rt_threads(context));
    RT_TRY(rt_arena_status(arena));
    *space = (rt_scan_space){rt_split_kernels_for(context).bound_gains, .threads = threads};
    const size_t levels = s->most_levels, counted = rt_counts_rows(s) ? s->most_bins + 1 : 0;
    for (size_t t = 0; t < rt_threads(context); t++)
        threads[t] = (rt_scan_thread){
            .ranked = RT_NEW(arena, rt_ranked_level, levels),
            .keys = {RT_NEW(arena, int64_t, levels), RT_NEW(arena, int64_t, levels)},
            .spare_keys = {RT_NEW(arena, int64_t, levels), RT_NEW(arena, int64_t, levels)},
            .rows = RT_NEW(arena, int64_t, counted)};
    RT_TRY(rt_arena_status(arena));
    return rt_prepare_bands(s);
}

static rt_status prepare_nodes(rt_splitter *s)
{
    rt_scan_space *space = rt_space_of(s);
    RT_TRY(RT_RESERVE(&s->arena, space->orders, s->node_count * s->order_length));
    RT_TRY(RT_RESERVE(&s->arena, space->nodes, s->node_count));
    for (size_t n = 0; n < s->node_count; n++) {
        const rt_pair total = s->nodes[n].total;
        const double g = rt_sum_value(s->summary.sums, total.gradient);
        const double h = rt_sum_value(s->summary.sums, total.hessian);
        const rt_bounds bounds = rt_bounds_in_steps(s, &s->nodes[n]);
        const rt_held_step own = rt_hold(s->penalties, bounds, g, h);
        space->nodes[n] =
            (rt_scanned_node){rt_parent_of(s->penalties, g, h), bounds, own,
                              rt_screen_of(s->summary.sums, s->penalties, total, own.loss)};
    }
    return RT_OK;
}

/* Starts every thread with no split for any node. A gap keeps two threads' off one cache line. */
static rt_status clear_bests(rt_splitter *s)
{
    rt_scan_space *space = rt_space_of(s);
    space->bests_stride = s->node_count + rt_ceil_div(RT_CACHE_LINE, sizeof(rt_split));
    const size_t count = space->bests_stride * rt_threads(s->histograms->context);
    RT_TRY(RT_RESERVE(&s->arena, space->bests, count));
    memset(space->bests, 0, count * sizeof(rt_split));
    return RT_OK;
}

static void describe(rt_splitter *s, size_t node, const rt_split *split)
{
    const rt_segment *segment = &s->cuts->segments[split->segment];
    const rt_cells cells = rt_segment_cells(s->histograms, s->nodes[node].slot, split->segment);
    if (segment->values) {
        size_t next = cells.bins ? 0 : split->bin;
        while (next < cells.count &&
               (rt_bin_of_cell(&cells, next) <= split->bin || rt_pair_is_empty(cells.at[next])))
            next++;
        s->next_bins[node] =
            (uint32_t)(next < cells.count ? rt_bin_of_cell(&cells, next) : segment->bins);
    }
    const uint16_t *order = rt_segment_order(s, node, split->segment);
    for (size_t place = 0; segment->categorical && place < segment->bins; place++) {
        const size_t level = order ? order[place] : place;
        s->apart[node * s->most_levels + level] =
            rt_level_is_apart(split, !order, place, cells.at[level]);
    }
}

rt_status rt_cpu_evaluate_segments(rt_split *splits, rt_splitter *s)
{
    RT_TRY(prepare_nodes(s));
    rt_scan_each_segment(splits, s);
    return RT_OK;
}

rt_status rt_cpu_evaluate(rt_split *splits, rt_splitter *s)
{
    RT_TRY(prepare_nodes(s));
    RT_TRY(clear_bests(s));
    if (s->evaluator == RT_EVALUATOR_PER_SEGMENT)
        rt_scan_per_segment(s);
    else
        RT_TRY(rt_scan_device_wide(s));

    for (size_t node = 0; node < s->node_count; node++) {
        splits[node] = *rt_best_of(s, node, 0);
        for (size_t thread = 1; thread < rt_threads(s->histograms->context); thread++)
            if (rt_split_beats(rt_best_of(s, node, thread), &splits[node]))
                splits[node] = *rt_best_of(s, node, thread);
        if (splits[node].gain > 0)
            describe(s, node, &splits[node]);
    }
    return RT_OK;
}
