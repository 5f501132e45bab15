/* The order in which a node's levels are split. */
#include "runtime/host_state.h"
#include "split/cpu/cpu.h"

#include <stdlib.h>

static int by_key_then_level(const void *a_, const void *b_)
{
    const rt_ranked_level *a = a_, *b = b_;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->level < b->level ? -1 : 1;
}

/* Ranks the levels that the node saw, puts the others after them, and counts the former. */
static size_t rank_levels(rt_ranked_level *ranked, const rt_splitter *s, const rt_pair *cells,
                          size_t levels)
{
    const rt_sum_type type = s->summary.sums;
    size_t seen = 0, unseen = levels;
    for (uint32_t level = 0; level < levels; level++) {
        const rt_pair cell = cells[level];
        if (rt_pair_is_empty(cell))
            ranked[--unseen] = (rt_ranked_level){0, level};
        else
            ranked[seen++] =
                (rt_ranked_level){rt_level_key(s->penalties, rt_sum_value(type, cell.gradient),
                                               rt_sum_value(type, cell.hessian)),
                                  level};
    }
    qsort(ranked, seen, sizeof *ranked, by_key_then_level);
    return seen;
}

static void order_segment(void *job, size_t item, size_t thread)
{
    const rt_splitter *s = job;
    const size_t node = item / s->ordered_count, index = s->ordered[item % s->ordered_count];
    if (!rt_may_split(&s->nodes[node], index))
        return;
    const rt_segment *segment = &s->cuts->segments[index];
    rt_ranked_level *ranked = s->ranked + thread * s->most_levels;
    rank_levels(ranked, s, rt_slot_cells(s->histograms, s->nodes[node].slot) + segment->first_cell,
                segment->bins);
    uint16_t *order = s->orders + node * s->order_length + s->order_start[index];
    for (size_t place = 0; place < segment->bins; place++)
        order[place] = (uint16_t)ranked[place].level;
}

void rt_cpu_order_levels(rt_splitter *s)
{
    rt_parallel_for(s->histograms->context, s->node_count * s->ordered_count, order_segment, s);
}

void rt_split_levels(bool *apart, rt_splitter *s, size_t slot, const rt_split *split)
{
    RT_STANDARD_STATE();
    const rt_segment *segment = &s->cuts->segments[split->segment];
    const rt_pair *cells = rt_slot_cells(s->histograms, slot) + segment->first_cell;
    if (rt_is_one_hot(s, segment)) {
        for (size_t level = 0; level < segment->bins; level++)
            apart[level] =
                !rt_pair_is_empty(cells[level]) && (level == split->bin) != split->missing_left;
        return;
    }
    const size_t seen = rank_levels(s->ranked, s, cells, segment->bins);
    for (size_t place = 0; place < segment->bins; place++)
        apart[s->ranked[place].level] =
            place < seen && (place <= split->bin) != split->missing_left;
}
