/* Scanning a stretch of cells. Only the running sum is serial: it lists the candidates, a run at a
 * time, and loops that vectorise then convert them, score them and find the best. */
#include "split/cpu/cpu.h"

enum { LONG_RUN = 64 }; /* that repays listing in vectors */

typedef struct scan {
    const rt_splitter *splitter;
    rt_stretch stretch;
    rt_pair carry;
    rt_split *best;
} scan;

/* What restricts the splits of a stretch, beyond the penalties. */
typedef struct limits {
    bool held;        /* by the next two */
    rt_bounds bounds; /* in steps */
    int direction;

    rt_charge charge; /* in steps */
    uint32_t seen;    /* levels, if they are charged for */
    bool one_hot;

    const rt_pair *counts; /* the segment's, or NULL */
    double least_rows;
    int64_t all_rows, rows_so_far;
    size_t places_so_far;
} limits;

/* Returns the running sum after the last place. */
RT_INLINE rt_pair list_candidates(rt_sum_type type, rt_candidates *list, const rt_pair *cells,
                                  const uint16_t *order, bool one_hot, rt_range places, rt_pair sum)
{
    size_t count = 0;
    for (size_t place = places.first; place < places.first + places.count; place++) {
        const rt_pair cell = cells[order ? order[place] : place];
        sum = one_hot ? cell : rt_pair_add(type, sum, cell);
        list->gradient[count] = sum.gradient;
        list->hessian[count] = sum.hessian;
        list->place[count] = (uint32_t)place;
        count += !rt_pair_is_empty(cell);
    }
    list->count = count;
    return sum;
}

RT_INLINE limits limits_of(const rt_splitter *s, rt_stretch stretch)
{
    const rt_split_node *node = &s->nodes[stretch.node];
    const rt_segment *segment = &s->cuts->segments[stretch.segment];
    limits l = {.direction = rt_direction_of(s, stretch.segment)};
    l.held = node->bounds || l.direction;
    if (l.held)
        l.bounds = rt_bounds_in_steps(s, node);
    l.charge = rt_charge_of(s, stretch.segment);
    l.one_hot = rt_is_one_hot(s, segment);
    const rt_pair *cells = rt_segment_cells(s, stretch.node, stretch.segment);
    for (size_t bin = 0; l.charge.per_level > 0 && bin < segment->bins; bin++)
        l.seen += !rt_pair_is_empty(cells[bin]);
    if (s->options.counts) {
        l.counts = rt_slot_cells(s->options.counts, node->slot) + segment->first_cell;
        l.least_rows = s->least_rows;
        for (size_t cell = 0; cell <= segment->bins; cell++)
            l.all_rows += l.counts[cell].hessian;
    }
    return l;
}

static void count_rows(rt_candidates *list, limits *l, const uint16_t *order)
{
    for (size_t i = 0; i < list->count; i++) {
        for (; l->places_so_far <= list->place[i]; l->places_so_far++)
            l->rows_so_far += l->counts[order ? order[l->places_so_far] : l->places_so_far].hessian;
        list->rows[i] = l->one_hot ? l->counts[list->place[i]].hessian : l->rows_so_far;
    }
}

/* The best of the candidates when `extra` joins each on the left, if it is as good as `floor`. */
RT_INLINE rt_split best_candidate(rt_sum_type type, const rt_candidates *list, rt_pair extra,
                                  int64_t extra_rows, rt_pair total, rt_penalties penalties,
                                  const limits *l, double floor)
{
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

    const double g = rt_sum_value(type, total.gradient), h = rt_sum_value(type, total.hessian);
    const rt_parent parent = rt_parent_of(penalties, g, h);
    if (l->held) {
        const rt_held_step own = rt_hold(penalties, l->bounds, g, h);
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_held_gain(penalties, parent, l->bounds, l->direction, own, gl[i], hl[i],
                                   gr[i], hr[i]);
    } else if (penalties.alpha > 0) {
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_gain(penalties, true, parent, gl[i], hl[i], gr[i], hr[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            gain[i] = rt_gain(penalties, false, parent, gl[i], hl[i], gr[i], hr[i]);
    }
    for (size_t i = 0; !rt_is_free(l->charge) && i < count; i++)
        gain[i] =
            rt_charged_gain(penalties, gain[i],
                            rt_charge_for(l->charge, l->one_hot ? 1 : list->place[i] + 1, l->seen));
    for (size_t i = 0; l->counts && i < count; i++)
        gain[i] = rt_sides_have_rows(list->rows[i] + extra_rows, l->all_rows, l->least_rows)
                      ? gain[i]
                      : 0;

    /* Gains are not negative, so they order as their bits do, and an integer maximum vectorises. */
    int64_t top = 0;
    for (size_t i = 0; i < count; i++)
        top = (int64_t)rs_bits_of(gain[i]) > top ? (int64_t)rs_bits_of(gain[i]) : top;
    if (top == 0 || top < (int64_t)rs_bits_of(floor))
        return (rt_split){0};

    size_t i = 0;
    while (i + 1 < count && (int64_t)rs_bits_of(gain[i]) != top)
        i++;
    const rt_pair left = {list->gradient[i], list->hessian[i]};
    return (rt_split){.gain = gain[i],
                      .bin = list->place[i],
                      .missing_left = rt_left_is_heavier(hl[i], hr[i]),
                      .left = rt_pair_add(type, left, extra)};
}

RT_INLINE void scan_as(rt_sum_type type, rt_split *best, const scan *job)
{
    const rt_splitter *s = job->splitter;
    const rt_stretch stretch = job->stretch;
    const rt_segment *segment = &s->cuts->segments[stretch.segment];
    const rt_pair *cells = rt_segment_cells(s, stretch.node, stretch.segment),
                  missing = cells[segment->bins];
    const uint16_t *order = rt_segment_order(s, stretch.node, stretch.segment);
    const bool saw_missing = !rt_pair_is_empty(missing);

    limits l = limits_of(s, stretch);
    const int64_t missing_rows = l.counts ? l.counts[segment->bins].hessian : 0;

    rt_pair sum = job->carry;
    for (size_t done = 0; done < stretch.places.count; done += RT_SCAN_RUN) {
        const rt_range run = {stretch.places.first + done,
                              rt_min(RT_SCAN_RUN, stretch.places.count - done)};
        rt_candidates list;
        if (segment->categorical)
            sum = list_candidates(type, &list, cells, order, l.one_hot, run, sum);
        else if (type == RT_SUMS_EXACT && rt_space_of(s)->list_exact && run.count >= LONG_RUN)
            sum = rt_space_of(s)->list_exact(&list, cells, run, sum);
        else
            sum = list_candidates(type, &list, cells, NULL, false, run, sum);
        /* A lone candidate with all the hessian leaves the right side less than any allowed. In a
         * sparse table, most of a node's segments end here. */
        if (list.count == 0 || (type == RT_SUMS_EXACT && list.count == 1 &&
                                list.hessian[0] == s->nodes[stretch.node].total.hessian))
            continue;
        if (l.counts)
            count_rows(&list, &l, order);

        for (int missing_left = 0; missing_left <= saw_missing; missing_left++) {
            rt_split split = best_candidate(
                type, &list, missing_left ? missing : (rt_pair){0}, missing_left ? missing_rows : 0,
                s->nodes[stretch.node].total, s->penalties, &l, best->gain);
            split.segment = (uint32_t)stretch.segment;
            if (saw_missing)
                split.missing_left = missing_left;
            if (split.gain > 0 && rt_split_beats(&split, best))
                *best = split;
        }
    }
}

RT_INLINE void scan_node(void *job_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const scan *job = job_;
    RT_WITH_SUM_TYPE(job->splitter->summary.sums, scan_as, job->best, job);
}
RT_TASK_PER_ISA(scan_node);

void rt_scan_stretch(rt_split *best, const rt_splitter *s, rt_stretch stretch, rt_pair carry)
{
    if (rt_may_split(&s->nodes[stretch.node], stretch.segment))
        scan_node_for[s->histograms->context->execution.isa](&(scan){s, stretch, carry, best}, 0,
                                                             0);
}

rt_pair rt_scan_sum(const rt_splitter *s, rt_stretch stretch)
{
    rt_pair sum = {0};
    if (!rt_may_split(&s->nodes[stretch.node], stretch.segment))
        return sum;
    const rt_pair *cells = rt_segment_cells(s, stretch.node, stretch.segment);
    const uint16_t *order = rt_segment_order(s, stretch.node, stretch.segment);
    for (size_t i = 0, place = stretch.places.first; i < stretch.places.count; i++, place++)
        sum = rt_pair_add(s->summary.sums, sum, cells[order ? order[place] : place]);
    return sum;
}

rt_status rt_scan_begin(rt_splitter *s)
{
    /* The gap keeps two threads' bests off one cache line. */
    rt_space_of(s)->bests_stride = s->node_count + rt_ceil_div(RT_CACHE_LINE, sizeof(rt_split));
    const size_t count = rt_space_of(s)->bests_stride * rt_threads(s->histograms->context);
    RT_TRY(RT_RESERVE(&s->arena, rt_space_of(s)->bests, count));
    memset(rt_space_of(s)->bests, 0, count * sizeof(rt_split));
    return RT_OK;
}

void rt_scan_finish(rt_split *splits, const rt_splitter *s)
{
    for (size_t thread = 0; thread < rt_threads(s->histograms->context); thread++) {
        const rt_split *bests = rt_best_of(s, 0, thread);
        for (size_t node = 0; node < s->node_count; node++)
            if (thread == 0 || rt_split_beats(&bests[node], &splits[node]))
                splits[node] = bests[node];
    }
}
