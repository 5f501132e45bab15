/* The evaluator that never divides a segment. A work item is a *band* of whole segments, or a
 * packed panel, in two nodes: as a rule siblings, whose cells one thread has just written. */
#include "split/cpu/cpu.h"

enum {
    SIBLINGS = 2,
    MOST_PROSPECTS = 16,
    BANDS_PER_THREAD = 4,
    LEAST_BAND_COST = 2048,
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

/* A segment that the screen has not ruled out. */
typedef struct prospect {
    size_t segment;
    rt_cells cells;
    float bound; /* infinite if the screen does not apply */
} prospect;

/* One node's segments in turn. Prospects wait, as the best of them will rule out most others. */
typedef struct tour {
    const rt_splitter *splitter;
    size_t node, thread;
    rt_split *best;
    const rt_screen *screen;
    float least_bound;
    prospect *waiting;
    size_t count;
} tour;

static void raise_bar(tour *t)
{
    t->least_bound = rt_least_bound(t->screen, fmax(t->best->gain, t->splitter->penalties.gamma));
}

static void scan_prospects(tour *t)
{
    while (t->count) {
        prospect *first = t->waiting;
        for (prospect *p = t->waiting; p < t->waiting + t->count; p++)
            first = p->bound > first->bound ? p : first;
        if (first->bound < t->least_bound)
            break;
        scan_segment(t->best, t->splitter, t->node, first->segment, first->cells, t->thread);
        raise_bar(t);
        *first = t->waiting[--t->count];
    }
    t->count = 0;
}

RT_INLINE void visit(tour *t, size_t segment, rt_cells cells, bool numeric)
{
    if (!rt_may_split(&t->splitter->nodes[t->node], segment))
        return;
    float bounds[RT_SCAN_RUN], top = INFINITY;
    if (numeric && t->screen->works && cells.count <= RT_SCAN_RUN) {
        rt_bound_gains *bound = rt_space_of(t->splitter)->bound_gains;
        top = bound(bounds, t->screen, cells.at, cells.count, (rt_pair){0});
        if (!rt_pair_is_empty(cells.missing))
            top = fmaxf(top, bound(bounds, t->screen, cells.at, cells.count, cells.missing));
    }
    if (top < t->least_bound)
        return;
    t->waiting[t->count++] = (prospect){segment, cells, top};
    if (t->count == MOST_PROSPECTS)
        scan_prospects(t);
}

static void scan_band(const rt_splitter *s, size_t node, size_t band, size_t thread)
{
    const rt_histograms *h = s->histograms;
    const rt_scan_space *space = rt_space_of(s);
    prospect waiting[MOST_PROSPECTS];
    tour t = {s,
              node,
              thread,
              rt_best_of(s, node, thread),
              &space->nodes[node].screen,
              .waiting = waiting};
    raise_bar(&t);
    if (band >= space->band_count) {
        const rt_packed packed = *rt_slot_panel(h, s->nodes[node].slot, band - space->band_count);
        for (size_t r = 0; r < packed.run_count; r++)
            visit(&t, packed.runs[r].segment, rt_cells_of_run(&packed, packed.runs[r]), true);
    } else {
        for (size_t i = space->bands[band]; i < space->bands[band + 1]; i++) {
            const size_t segment = h->whole_segments[i];
            visit(&t, segment, rt_whole_cells(h, s->nodes[node].slot, segment),
                  !s->cuts->segments[segment].categorical);
        }
    }
    scan_prospects(&t);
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
