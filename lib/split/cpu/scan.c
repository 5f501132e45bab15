/* Scanning a stretch of cells, a run at a time. The screen (screen.h) narrows a run to the places
 * that may beat the best so far. Their running sums are listed, and loops that vectorise then score
 * them. Rows are counted only once a winner's hessians leave it in doubt. */
#include "split/cpu/cpu.h"

typedef struct scan {
    const rt_splitter *splitter;
    const rt_stretch *stretch;
    rt_split *best;
    rt_pair carry;
    size_t thread;

    const rt_scanned_node *node;
    const uint16_t *order;
    bool one_hot;
    bool held; /* by the node's bounds, or a direction */
    int direction;
    rt_charge charge; /* in steps */
    uint32_t seen;    /* levels, of a categorical segment */

    /* Once they are counted: the rows on the left of each bin or place, and then the missing. */
    const int64_t *rows;
    int64_t all_rows;
} scan;

/* Up to RT_SCAN_RUN cells in the order of the scan, with missing values on one side. */
typedef struct run {
    const rt_pair *cells;
    rt_range places;
    rt_pair carry,
        extra; /* what precedes them, and the missing values that join them on the left */
    bool missing_left;
} run;

/* Those of a run's places whose cell is not empty. */
typedef struct candidates {
    _Alignas(RT_CACHE_LINE) int64_t gradient[RT_SCAN_RUN]; /* on the left, without `extra` */
    int64_t hessian[RT_SCAN_RUN];
    uint32_t bin[RT_SCAN_RUN]; /* as a split has it */
    size_t count;
} candidates;

/* ---- Counting rows ---- */

static void count_rows(scan *job)
{
    const rt_splitter *s = job->splitter;
    const size_t segment = job->stretch->segment, bins = s->cuts->segments[segment].bins;
    const size_t slot = s->nodes[job->stretch->node].slot;
    const rt_scan_thread *own = &rt_space_of(s)->threads[job->thread];
    int64_t *rows = own->rows;
    if (s->node_rows) {
        const rt_range listed = s->node_rows->of_slots[slot];
        rt_count_by_bin(rows, s->histograms->matrix, segment, s->node_rows->list + listed.first,
                        listed.count);
    } else {
        const rt_pair *counts = rt_whole_cells(s->options.counts, slot, segment).at;
        for (size_t bin = 0; bin <= bins; bin++)
            rows[bin] = counts[bin].hessian;
    }
    const int64_t *of_bins = job->order ? memcpy(own->keys.keys, rows, bins * sizeof *rows) : rows;
    int64_t so_far = 0;
    for (size_t place = 0; place < bins; place++) {
        so_far += of_bins[job->order ? job->order[place] : place];
        rows[place] = job->one_hot ? rows[place] : so_far;
    }
    job->rows = rows;
    job->all_rows = so_far + rows[bins];
}

/* A side has at least its hessian over that of the heaviest row. */
static bool rows_are_in_doubt(const scan *job, const rt_split *split)
{
    const rt_splitter *s = job->splitter;
    if (!rt_counts_rows(s) || job->rows)
        return false;
    const rt_sum_type type = s->summary.sums;
    const rt_pair right = rt_pair_subtract(type, s->nodes[job->stretch->node].total, split->left);
    const double lighter =
        fmin(rt_sum_value(type, split->left.hessian), rt_sum_value(type, right.hessian));
    return !s->node_rows || lighter < s->least_rows * s->node_rows->greatest_hessian;
}

/* ---- Exact gains ---- */

RT_INLINE rt_pair sum_cells(rt_sum_type type, rt_pair sum, const rt_pair *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum = rt_pair_add(type, sum, cells[i]);
    return sum;
}

RT_INLINE void list_candidates(rt_sum_type type, candidates *list, const scan *job, const run *r,
                               rt_range within)
{
    rt_pair sum = sum_cells(type, r->carry, r->cells, within.first);
    size_t count = 0;
    for (size_t i = within.first; i < within.first + within.count; i++) {
        sum = job->one_hot ? r->cells[i] : rt_pair_add(type, sum, r->cells[i]);
        list->gradient[count] = sum.gradient;
        list->hessian[count] = sum.hessian;
        list->bin[count] = (uint32_t)rt_bin_of_cell(&job->stretch->cells, r->places.first + i);
        count += !rt_pair_is_empty(r->cells[i]);
    }
    list->count = count;
}

/* The first of those with the highest gain. It has a gain of 0 if none is allowed. */
RT_INLINE rt_split best_candidate(rt_sum_type type, const candidates *list, const scan *job,
                                  const run *r)
{
    const rt_splitter *s = job->splitter;
    const rt_penalties p = s->penalties;
    const rt_scanned_node node = *job->node;
    const rt_pair total = s->nodes[job->stretch->node].total, extra = r->extra;
    const size_t count = list->count;
    double gl[RT_SCAN_RUN], hl[RT_SCAN_RUN], gr[RT_SCAN_RUN], hr[RT_SCAN_RUN], gain[RT_SCAN_RUN];
    for (size_t i = 0; i < count; i++) {
        const int64_t g = rt_sum_add(type, list->gradient[i], extra.gradient);
        const int64_t h = rt_sum_add(type, list->hessian[i], extra.hessian);
        gl[i] = rt_sum_value(type, g);
        hl[i] = rt_sum_value(type, h);
        gr[i] = rt_sum_value(type, rt_sum_subtract(type, total.gradient, g));
        hr[i] = rt_sum_value(type, rt_sum_subtract(type, total.hessian, h));
    }

    if (job->held)
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_held_gain(p, node.parent, node.bounds, job->direction, node.own, gl[i],
                                   hl[i], gr[i], hr[i]);
    else if (p.alpha > 0)
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_gain(p, true, node.parent, gl[i], hl[i], gr[i], hr[i]);
    else
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_gain(p, false, node.parent, gl[i], hl[i], gr[i], hr[i]);
    for (size_t i = 0; !rt_is_free(job->charge) && i < count; i++)
        gain[i] = rt_charged_gain(
            p, gain[i], rt_charge_for(job->charge, job->one_hot ? 1 : list->bin[i] + 1, job->seen));
    const size_t missing_bin = s->cuts->segments[job->stretch->segment].bins;
    for (size_t i = 0; job->rows && i < count; i++) {
        const int64_t left =
            job->rows[list->bin[i]] + (r->missing_left ? job->rows[missing_bin] : 0);
        gain[i] = rt_sides_have_rows(left, job->all_rows, s->least_rows) ? gain[i] : 0;
    }

    /* Gains are not negative, so they order as their bits do, and an integer maximum vectorises. */
    int64_t top = 0;
    for (size_t i = 0; i < count; i++)
        top = (int64_t)rs_bits_of(gain[i]) > top ? (int64_t)rs_bits_of(gain[i]) : top;
    if (top == 0)
        return (rt_split){0};
    size_t i = 0;
    while (i + 1 < count && (int64_t)rs_bits_of(gain[i]) != top)
        i++;
    const bool saw_missing = !rt_pair_is_empty(job->stretch->cells.missing);
    return (rt_split){
        .gain = gain[i],
        .segment = (uint32_t)job->stretch->segment,
        .bin = list->bin[i],
        .missing_left = saw_missing ? r->missing_left : rt_left_is_heavier(hl[i], hr[i]),
        .left = rt_pair_add(type, (rt_pair){list->gradient[i], list->hessian[i]}, extra)};
}

RT_INLINE void offer_places(rt_sum_type type, scan *job, const run *r, rt_range within)
{
    candidates list;
    list_candidates(type, &list, job, r, within);
    for (;; count_rows(job)) {
        const rt_split split = best_candidate(type, &list, job, r);
        if (split.gain == 0 || !rt_split_beats(&split, job->best))
            return;
        if (!rows_are_in_doubt(job, &split)) {
            *job->best = split;
            return;
        }
    }
}

/* ---- The screen ---- */

static float least_bound(const scan *job)
{
    const double gain = fmax(job->best->gain, job->splitter->penalties.gamma);
    return rt_least_bound(&job->node->screen, gain + job->charge.per_split);
}

/* Lowers the bounds by what each place pays for its levels, and returns the greatest. */
RT_INLINE float charge_levels(float *bounds, const scan *job, rt_range places)
{
    const float each = (float)fmin(
        job->charge.per_level * job->node->screen.scale * (1 - RT_SCREEN_MARGIN), 0x1p64);
    float top = 0;
    for (size_t i = 0; i < places.count; i++) {
        const size_t left = places.first + i + 1;
        bounds[i] -= each * (float)(int)rt_min(left, job->seen - left);
        top = bounds[i] > top ? bounds[i] : top;
    }
    return top;
}

/* From the first bound that reaches `least` to the last. There is one. */
static rt_range places_reaching(const float *bounds, size_t count, float least)
{
    size_t first = 0;
    while (bounds[first] < least)
        first++;
    while (bounds[count - 1] < least)
        count--;
    return (rt_range){first, count - first};
}

/* The peak goes first. As a rule it then rules out the rest. */
RT_INLINE void offer_run(rt_sum_type type, scan *job, const run *r)
{
    const size_t count = r->places.count;
    const bool screened = type == RT_SUMS_EXACT && job->node->screen.works && !job->one_hot;
    float bounds[RT_SCAN_RUN], top = INFINITY;
    if (screened)
        top = rt_space_of(job->splitter)
                  ->bound_gains(bounds, &job->node->screen, r->cells, count,
                                rt_pair_add(type, r->carry, r->extra));
    if (screened && job->charge.per_level > 0 && top >= least_bound(job))
        top = charge_levels(bounds, job, r->places);

    for (float least = fmaxf(least_bound(job), top * (1 - 0x1p-10F)); top >= least;) {
        offer_places(type, job, r,
                     screened ? places_reaching(bounds, count, least) : (rt_range){0, count});
        if (!screened || least_bound(job) >= least)
            return;
        least = least_bound(job);
    }
}

RT_INLINE void scan_as(rt_sum_type type, scan *job)
{
    const rt_cells cells = job->stretch->cells;
    const rt_range places = job->stretch->places;
    const size_t end = rt_min(places.first + places.count, job->order ? job->seen : SIZE_MAX);
    run r = {.carry = job->carry};
    for (size_t first = places.first; first < end; first += RT_SCAN_RUN) {
        r.places = (rt_range){first, rt_min(RT_SCAN_RUN, end - first)};
        rt_pair ordered[RT_SCAN_RUN];
        for (size_t i = 0; job->order && i < r.places.count; i++)
            ordered[i] = cells.at[job->order[first + i]];
        r.cells = job->order ? ordered : cells.at + first;
        for (int side = 0; side <= !rt_pair_is_empty(cells.missing); side++) {
            r.missing_left = side;
            r.extra = side ? cells.missing : (rt_pair){0};
            offer_run(type, job, &r);
        }
        if (first + RT_SCAN_RUN < end)
            r.carry = sum_cells(type, r.carry, r.cells, RT_SCAN_RUN);
    }
}

RT_INLINE void scan_cells(void *job_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    scan *job = job_;
    const rt_cells cells = job->stretch->cells;
    for (size_t i = 0; (job->order || job->charge.per_level > 0) && i < cells.count; i++)
        job->seen += !rt_pair_is_empty(cells.at[i]);
    RT_WITH_SUM_TYPE(job->splitter->summary.sums, scan_as, job);
}
RT_TASK_PER_ISA(scan_cells);

void rt_scan_stretch(rt_split *best, const rt_splitter *s, const rt_stretch *stretch, rt_pair carry,
                     size_t thread)
{
    const int direction = rt_direction_of(s, stretch->segment);
    scan job = {.splitter = s,
                .stretch = stretch,
                .best = best,
                .carry = carry,
                .thread = thread,
                .node = &rt_space_of(s)->nodes[stretch->node],
                .order = rt_segment_order(s, stretch->node, stretch->segment),
                .one_hot = rt_is_one_hot(s, &s->cuts->segments[stretch->segment]),
                .held = s->nodes[stretch->node].bounds || direction,
                .direction = direction,
                .charge = rt_charge_of(s, stretch->segment)};
    scan_cells_for[s->histograms->context->execution.isa](&job, 0, 0);
}

rt_pair rt_scan_sum(const rt_splitter *s, const rt_stretch *stretch)
{
    const uint16_t *order = rt_segment_order(s, stretch->node, stretch->segment);
    rt_pair sum = {0};
    for (size_t i = 0, place = stretch->places.first; i < stretch->places.count; i++, place++)
        sum = rt_pair_add(s->summary.sums, sum, stretch->cells.at[order ? order[place] : place]);
    return sum;
}
