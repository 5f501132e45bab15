#include "hist/kernels.h"
#include "runtime/collective.h"
#include "runtime/host_state.h"

#include <string.h>

rt_status rt_histograms_create(rt_histograms **histograms, const rt_context *context,
                               const rt_matrix *matrix, size_t slots)
{
    RT_SCOPED rt_arena arena = {0};
    rt_histograms *made = RT_NEW(&arena, rt_histograms, 1);
    rt_pair *cells = rt_arena_array(&arena, slots, matrix->cuts->cells * sizeof *cells);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_histograms){.arena = rt_arena_take(&arena),
                            .context = context,
                            .matrix = matrix,
                            .slots = slots,
                            .cells = cells};
    const rt_status status = rt_hist_kernels_for(context).prepare(made);
    if (status == RT_OK)
        *histograms = made;
    else
        rt_histograms_free(made);
    return status;
}

void rt_histograms_free(rt_histograms *histograms)
{
    if (histograms)
        rt_arena_release(&histograms->arena);
}

void rt_histograms_read(rt_pair *cells, const rt_histograms *histograms, size_t slot)
{
    memcpy(cells, rt_slot_cells(histograms, slot), histograms->matrix->cuts->cells * sizeof *cells);
}

/* One collective call for the whole batch. */
static rt_status add_ranks(rt_histograms *h, const rt_histogram_task *tasks, size_t count)
{
    const size_t cells = h->matrix->cuts->cells;
    RT_TRY(RT_RESERVE(&h->arena, h->staging, count * cells));
    for (size_t t = 0; t < count; t++)
        rt_histograms_read(h->staging + t * cells, h, tasks[t].slot);
    RT_TRY(rt_all_reduce(h->context, h->staging, count * cells * rt_values_per_pair(h->sums),
                         rt_reduction_of(h->sums)));
    for (size_t t = 0; t < count; t++)
        memcpy(rt_slot_cells(h, tasks[t].slot), h->staging + t * cells, cells * sizeof(rt_pair));
    return RT_OK;
}

static rt_status build(rt_histograms *h, const rt_histogram_batch *batch)
{
    const size_t rows = h->matrix->rows;
    if (batch->gradients->rows != rows)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%zu gradients do not fit a matrix of %zu rows",
                       batch->gradients->rows, rows);
    for (size_t t = 0; t < batch->count; t++) {
        const rt_histogram_task *task = &batch->tasks[t];
        if (task->slot >= h->slots || task->first > rows || task->count > rows - task->first)
            return RT_FAIL(RT_ERROR_ARGUMENT, "histogram task %zu is out of range", t);
    }
    h->sums = batch->gradients->summary.sums;
    RT_TRY(rt_hist_kernels_for(h->context).build(h, batch));
    return rt_ranks(h->context) > 1 ? add_ranks(h, batch->tasks, batch->count) : RT_OK;
}

rt_status rt_histograms_build(rt_histograms *histograms, const rt_gradients *gradients,
                              const uint32_t *rows, const bool *mask,
                              const rt_histogram_task *tasks, size_t count)
{
    RT_STANDARD_STATE();
    const rt_histogram_batch batch = {gradients, rows, mask, tasks, count};
    return rt_abort_on_failure(histograms->context, build(histograms, &batch));
}

rt_status rt_histograms_subtract(rt_histograms *histograms, const rt_subtraction *subtractions,
                                 size_t count)
{
    RT_STANDARD_STATE();
    for (size_t i = 0; i < count; i++)
        if (subtractions[i].parent >= histograms->slots ||
            subtractions[i].child >= histograms->slots)
            return RT_FAIL(RT_ERROR_ARGUMENT, "subtraction %zu names a slot out of range", i);
    rt_hist_kernels_for(histograms->context).subtract(histograms, subtractions, count);
    return RT_OK;
}
