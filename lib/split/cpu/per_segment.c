/* The evaluator that never divides a segment. A work item is a *band* of whole segments, or a
 * packed panel, in two nodes: as a rule siblings, whose cells one thread has just written. */
#include "split/cpu/cpu.h"

enum {
    SIBLINGS = 2,
    BANDS_PER_THREAD = 4,
    LEAST_BAND_COST = 1024,
    SEGMENT_COST = 16, /* in cells, as is the next */
    ORDERED_LEVEL_COST = 24
};

static size_t cost_of(const rt_splitter *s, size_t index)
{
    const rt_segment *segment = &s->cuts->segments[s->histograms->whole_segments[index]];
    return SEGMENT_COST + segment->bins * (rt_is_ordered(s, segment) ? ORDERED_LEVEL_COST : 1);
}

rt_status rt_prepare_bands(rt_splitter *s)
{
    const rt_histograms *h = s->histograms;
    rt_scan_space *space = rt_space_of(s);
    for (size_t i = 0; i < h->whole_count; i++)
        space->node_cost += cost_of(s, i);
    const size_t most = rt_threads(h->context) * BANDS_PER_THREAD;
    const size_t share = rt_max(rt_ceil_div(space->node_cost, most), LEAST_BAND_COST);
    RT_TRY(RT_RESERVE(&s->arena, space->bands, most + 1));
    for (size_t i = 0, cost = 0; i < h->whole_count; cost += cost_of(s, i++))
        if (cost >= space->band_count * share)
            space->bands[space->band_count++] = i;
    space->bands[space->band_count] = h->whole_count;
    return RT_OK;
}

static void scan_segment(rt_split *best, const rt_splitter *s, size_t node, size_t segment,
                         rt_cells cells, size_t thread)
{
    if (rt_is_ordered(s, &s->cuts->segments[segment]))
        rt_order_levels(s, node, segment, thread);
    const rt_stretch whole = {node, segment, cells, {0, cells.count}};
    rt_scan_stretch(best, s, &whole, (rt_pair){0}, thread);
}

/* One node's segments in turn. Most are short and cannot beat the best, which is seen at a glance.
 */
typedef struct tour {
    const rt_splitter *splitter;
    size_t node, thread;
    rt_split *best;
    const rt_screen *screen;
    float least_bound;
} tour;

RT_INLINE void visit(tour *t, size_t segment, rt_cells cells, bool numeric)
{
    const rt_splitter *s = t->splitter;
    if (!rt_may_split(&s->nodes[t->node], segment))
        return;
    float bounds[RT_SCAN_RUN];
    rt_bound_gains *bound = rt_space_of(s)->bound_gains;
    if (numeric && t->screen->works && cells.count <= RT_SCAN_RUN &&
        bound(bounds, t->screen, cells.at, cells.count, (rt_pair){0}) < t->least_bound &&
        (rt_pair_is_empty(cells.missing) ||
         bound(bounds, t->screen, cells.at, cells.count, cells.missing) < t->least_bound))
        return;
    scan_segment(t->best, s, t->node, segment, cells, t->thread);
    t->least_bound = rt_least_bound(t->screen, fmax(t->best->gain, s->penalties.gamma));
}

static void scan_band(const rt_splitter *s, size_t node, size_t band, size_t thread)
{
    const rt_histograms *h = s->histograms;
    const rt_scan_space *space = rt_space_of(s);
    tour t = {s, node, thread, rt_best_of(s, node, thread), &space->nodes[node].screen, 0};
    t.least_bound = rt_least_bound(t.screen, fmax(t.best->gain, s->penalties.gamma));
    if (band >= space->band_count) {
        const rt_packed packed = *rt_slot_panel(h, s->nodes[node].slot, band - space->band_count);
        for (const rt_run *run = packed.runs; run < packed.runs + packed.run_count; run++)
            visit(&t, run->segment, rt_cells_of_run(&packed, *run), true);
        return;
    }
    for (size_t i = space->bands[band]; i < space->bands[band + 1]; i++) {
        const size_t segment = h->whole_segments[i];
        visit(&t, segment, rt_whole_cells(h, s->nodes[node].slot, segment),
              !s->cuts->segments[segment].categorical);
    }
}

static size_t items_of_siblings(const rt_splitter *s)
{
    const rt_histograms *h = s->histograms;
    return rt_space_of(s)->band_count + (h->packed ? h->matrix->panel_count : 0);
}

static void scan_item(void *splitter, size_t item, size_t thread)
{
    const rt_splitter *s = splitter;
    const rt_range nodes = rt_block_of(s->node_count, SIBLINGS, item / items_of_siblings(s));
    for (size_t node = nodes.first; node < nodes.first + nodes.count; node++)
        scan_band(s, node, item % items_of_siblings(s), thread);
}

void rt_scan_per_segment(rt_splitter *s)
{
    const rt_histograms *h = s->histograms;
    const size_t cost = rt_cost_of_cells(h, s->node_count * rt_space_of(s)->node_cost);
    rt_parallel_for_cost(h->context, rt_ceil_div(s->node_count, SIBLINGS) * items_of_siblings(s),
                         h->packed ? SIZE_MAX : cost, scan_item, s);
}

typedef struct each_job {
    const rt_splitter *splitter;
    rt_split *splits;
} each_job;

static void scan_alone(void *job_, size_t item, size_t thread)
{
    const each_job *job = job_;
    const rt_splitter *s = job->splitter;
    const size_t node = item / s->cuts->segment_count, segment = item % s->cuts->segment_count;
    job->splits[item] = (rt_split){0};
    if (rt_may_split(&s->nodes[node], segment))
        scan_segment(&job->splits[item], s, node, segment,
                     rt_segment_cells(s->histograms, s->nodes[node].slot, segment), thread);
}

void rt_scan_each_segment(rt_split *splits, const rt_splitter *s)
{
    rt_parallel_for(s->histograms->context, s->node_count * s->cuts->segment_count, scan_alone,
                    &(each_job){s, splits});
}
