/* From a thread's own cells to the histograms. */
#include "hist/gradients/pair_rule.h"
#include "hist/histograms/cpu/item.h"

rt_delivery rt_begin_delivery(const rt_build *build, size_t stripe)
{
    const rt_histograms *h = build->histograms;
    const size_t parent = rt_parent_slot(build->batch, build->item.task);
    rt_delivery d = {.build = build,
                     .node = rt_built_cells(h, build->batch, build->item.task),
                     .parent = parent == RT_NO_SLOT ? NULL : rt_slot_cells(h, parent)};
    if (build->item.first_stripe == SIZE_MAX)
        return d;
    rt_build_space *space = h->work;
    stripe += build->item.first_stripe;
    d.lock = &space->locks[stripe % RT_DELIVERY_LOCKS].mutex;
    pthread_mutex_lock(d.lock);
    d.adds = space->delivered[stripe];
    space->delivered[stripe] = true;
    return d;
}

void rt_end_delivery(const rt_delivery *d)
{
    if (d->lock)
        pthread_mutex_unlock(d->lock);
}

typedef struct transfer {
    const rt_delivery *delivery;
    rt_pair *sums;
    rt_range cells;
} transfer;

RT_INLINE void move_cells(rt_sum_type type, bool adds, bool subtracts, int64_t *restrict node,
                          int64_t *restrict parent, int64_t *restrict sums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        node[i] = adds ? rt_sum_add(type, node[i], sums[i]) : sums[i];
        if (subtracts)
            parent[i] = rt_sum_subtract(type, parent[i], sums[i]);
        sums[i] = 0;
    }
}

RT_INLINE void transfer_as(rt_sum_type type, const transfer *t)
{
    const rt_delivery *d = t->delivery;
    int64_t *node = (int64_t *)(d->node + t->cells.first), *sums = (int64_t *)t->sums;
    int64_t *parent = d->parent ? (int64_t *)(d->parent + t->cells.first) : NULL;
    if (parent && !d->adds)
        move_cells(type, false, true, node, parent, sums, 2 * t->cells.count);
    else
        move_cells(type, d->adds, parent, node, parent, sums, 2 * t->cells.count);
}

RT_INLINE void transfer_cells(void *transfer_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const transfer *t = transfer_;
    RT_WITH_SUM_TYPE(t->delivery->build->histograms->sums, transfer_as, t);
}
RT_TASK_PER_ISA(transfer_cells);

void rt_deliver(const rt_delivery *d, size_t segment, rt_pair *sums)
{
    const rt_histograms *h = d->build->histograms;
    const rt_range cells = {h->first_cells[segment], h->matrix->cuts->segments[segment].bins + 1};
    if (!rt_is_drawn(d->build, segment)) {
        memset(sums, 0, cells.count * sizeof *sums);
        memset(d->node + cells.first, 0, cells.count * sizeof *sums);
        return;
    }
    transfer_cells_for[h->context->execution.isa](&(transfer){d, sums, cells}, 0, 0);
}
