/* Histograms of a packed panel (../packed.h). Only the touched cells are visited. */
#include "hist/histograms/cpu/entries.h"
#include "hist/sorting/entries.h"

enum { AHEAD = 16 }; /* cells that are prefetched */

/* Lists and clears the flags. The list ends in AHEAD places that are beyond any cell. */
RT_INLINE size_t list_touched(rt_thread_space own, size_t cells)
{
    size_t count = 0;
    for (size_t w = 0; w < rt_ceil_div(cells, 64); w++) {
        for (uint64_t bits = own.touched[w]; bits; bits &= bits - 1)
            own.listed[count++] = (uint32_t)(64 * w + (size_t)__builtin_ctzll(bits));
        own.touched[w] = 0;
    }
    for (size_t i = 0; i <= AHEAD; i++)
        own.listed[count + i] = UINT32_MAX;
    return count;
}

typedef struct packer {
    rt_pair *cells;         /* the thread's */
    const uint32_t *listed; /* the next of them that was touched */
    uint32_t last_cell;
    rt_packed *node;
    uint32_t used; /* of the node's cells */
} packer;

/* Moves the touched cells below `end` to the node's from `to` on. Returns where they end there. */
RT_INLINE uint32_t take_cells(rt_sum_type type, rt_lanes *sum, packer *p, uint32_t to,
                              uint32_t first_cell, uint32_t end)
{
    rt_pair *cells = p->node->cells;
    uint32_t *bins = p->node->bins;
    for (uint32_t cell; (cell = *p->listed) < end; p->listed++, to++) {
        __builtin_prefetch(&p->cells[rt_min(p->listed[AHEAD], p->last_cell)]);
        *sum = rt_lanes_add(type, *sum, rt_lanes_of(&p->cells[cell]));
        cells[to] = p->cells[cell];
        bins[to] = cell - first_cell;
        p->cells[cell] = (rt_pair){0};
    }
    return to;
}

/* The run of the panel's segment at `place`, and the sum of its entries. */
RT_INLINE rt_run take_run(rt_sum_type type, rt_pair *of_entries, packer *p, const rt_panel *panel,
                          size_t place)
{
    const uint32_t first = panel->first_cells[place], zero_cell = panel->zero_cells[place];
    const uint32_t missing_cell = panel->missing_cells[place];
    rt_lanes sum = {0};
    const uint32_t zero = take_cells(type, &sum, p, p->used, first, zero_cell);
    const uint32_t end = take_cells(type, &sum, p, zero + 1, first, missing_cell + 1);
    *of_entries = rt_pair_of(sum);
    p->node->cells[zero] = rt_pair_subtract(type, p->node->total, *of_entries);
    p->node->bins[zero] = zero_cell - first;
    const uint32_t last_bin = p->node->bins[end - 1];
    return (rt_run){.segment = (uint32_t)panel->segments[place],
                    .first = p->used,
                    .count = end - p->used,
                    .zero = zero - p->used,
                    .ends_in_missing = last_bin == missing_cell - first,
                    .has_every_bin = last_bin + 1 == end - p->used};
}

/* The parent has every cell that its child touched. */
RT_INLINE void match_cells(uint32_t *matches, const rt_packed *parent, rt_run from,
                           const rt_packed *child, rt_run run)
{
    for (size_t i = run.first, place = 0; i < run.first + run.count; i++) {
        place = from.has_every_bin
                    ? child->bins[i]
                    : rt_seek_entry(parent->bins + from.first, from.count, place, child->bins[i]);
        matches[i] = from.first + (uint32_t)place;
    }
}

RT_INLINE bool may_split(rt_sum_type type, const rt_build *b, rt_pair of_entries)
{
    return rt_sum_value(type, of_entries.hessian) >= b->batch->least_hessian;
}

/* Of a segment in which the child has no entry, the bin of 0 loses all of its total. */
RT_INLINE void subtract(rt_sum_type type, rt_packed *parent, const rt_packed *child, size_t count,
                        const rt_build *b)
{
    rt_pair *cells = parent->cells;
    const uint32_t *matches = b->own.matches;
    for (size_t i = 0; i < count; i++)
        cells[matches[i]] = rt_pair_subtract(type, cells[matches[i]], child->cells[i]);
    const rt_pair lost[2] = {child->total, {0, 0}};
    const rt_pair total = parent->total = rt_pair_subtract(type, parent->total, child->total);
    size_t kept = 0;
    for (size_t r = 0; r < parent->run_count; r++) {
        rt_run run = parent->runs[r];
        const rt_run *ahead = &parent->runs[rt_min(r + AHEAD, parent->run_count - 1)];
        __builtin_prefetch(&cells[ahead->first + ahead->zero]);
        rt_pair *zero = &cells[run.first + run.zero];
        *zero = rt_pair_subtract(type, *zero, lost[run.shared]);
        run.shared = false;
        parent->runs[kept] = run;
        kept += may_split(type, b, rt_pair_subtract(type, total, *zero));
    }
    parent->run_count = kept;
}

RT_INLINE void pack_as(rt_sum_type type, const rt_build *b)
{
    rt_histograms *h = b->histograms;
    const rt_panel *panel = b->item.panel;
    const size_t index = (size_t)(panel - h->matrix->panels);
    const size_t parent_slot = rt_parent_slot(b->batch, b->item.task);
    rt_packed *node = rt_slot_panel(h, b->batch->tasks[b->item.task].slot, index);
    rt_packed *parent = parent_slot == RT_NO_SLOT ? NULL : rt_slot_panel(h, parent_slot, index);

    const rt_pair total = rt_add_entries(type, true, b);
    const size_t touched = list_touched(b->own, panel->cells.count);
    const size_t most_runs = rt_min(touched, panel->count);
    rt_packed_release(node, &h->spare_room);
    if (!rt_packed_reserve(node, &h->spare_room, touched + most_runs, most_runs)) {
        memset(b->own.cells, 0, panel->cells.count * sizeof *b->own.cells);
        return;
    }
    node->total = total;

    packer p = {b->own.cells, b->own.listed, (uint32_t)panel->cells.count - 1, node, 0};
    for (size_t place = 0, r = 0; *p.listed != UINT32_MAX; place++) {
        place = rt_seek_entry(panel->missing_cells, panel->count, place, *p.listed);
        rt_pair of_entries;
        const rt_run run = take_run(type, &of_entries, &p, panel, place);
        if (parent) {
            while (r < parent->run_count && parent->runs[r].segment < run.segment)
                r++;
            if (r == parent->run_count || parent->runs[r].segment != run.segment)
                continue;
            match_cells(b->own.matches, parent, parent->runs[r], node, run);
            parent->runs[r].shared = true;
        }
        const bool kept = rt_is_drawn(b, run.segment) && may_split(type, b, of_entries);
        node->runs[node->run_count] = run;
        node->run_count += kept;
        p.used += kept || parent ? run.count : 0;
    }
    if (parent)
        subtract(type, parent, node, p.used, b);
}

RT_INLINE void pack(void *build, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const rt_build *b = build;
    RT_WITH_SUM_TYPE(b->histograms->sums, pack_as, b);
}
RT_TASK_PER_ISA(pack);

void rt_pack_panel(const rt_build *b)
{
    rt_build own = *b;
    pack_for[b->histograms->context->execution.isa](&own, 0, 0);
}
