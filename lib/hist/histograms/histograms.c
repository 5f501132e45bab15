#include "hist/histograms/kernels.h"
#include "hist/histograms/staging.h"
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"

#include <stdlib.h>

static rt_status check_device(rt_device theirs, const rt_context *context, const char *what)
{
    if (theirs != context->execution.device)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the histograms and the %s are on different devices",
                       what);
    return RT_OK;
}

static bool is_packed(const rt_matrix *matrix, size_t segment)
{
    return matrix->packed && matrix->columns[segment].sparse;
}

size_t rt_whole_cell_count(const rt_matrix *matrix)
{
    size_t cells = 0;
    for (size_t s = 0; s < matrix->cuts->segment_count; s++)
        cells += is_packed(matrix, s) ? 0 : matrix->cuts->segments[s].bins + 1;
    return cells;
}

static rt_status lay_out_slots(rt_histograms *h)
{
    const rt_cuts *cuts = h->matrix->cuts;
    h->whole_segments = RT_NEW(&h->arena, size_t, cuts->segment_count);
    h->first_cells = RT_NEW(&h->arena, size_t, cuts->segment_count);
    if (h->matrix->packed)
        h->packed = rt_arena_array(&h->arena, h->slots, h->matrix->panel_count * sizeof *h->packed);
    RT_TRY(rt_arena_status(&h->arena));
    for (size_t s = 0; s < cuts->segment_count; s++) {
        if (is_packed(h->matrix, s))
            continue;
        h->whole_segments[h->whole_count++] = s;
        h->first_cells[s] = h->own_cells.count;
        h->own_cells.count += cuts->segments[s].bins + 1;
    }
    return RT_OK;
}

static rt_status prepare(rt_histograms *h, size_t most_pieces)
{
    RT_TRY(check_device(h->matrix->device, h->context, "matrix"));
    h->claims = RT_NEW(&h->arena, size_t, h->slots);
    RT_TRY(lay_out_slots(h));
    const size_t whole_cells = h->own_cells.count;
    if (rt_ranks(h->context) > 1)
        RT_TRY(rt_prepare_staging(h, most_pieces));
    size_t cells = 0;
    if (__builtin_mul_overflow(h->slots, h->own_cells.count, &cells) ||
        __builtin_add_overflow(cells, whole_cells - h->own_cells.count, &cells))
        cells = SIZE_MAX;
    RT_TRY(RT_NEW_ON_DEVICE(h->cells, &h->arena, h->context, cells));
    return rt_hist_kernels_for(h->context).prepare(h);
}

rt_status rt_histograms_create_shared(rt_histograms **histograms, const rt_context *context,
                                      const rt_matrix *matrix, size_t slots, rt_sharing sharing,
                                      size_t most_pieces)
{
    rt_arena arena = {0};
    rt_histograms *made = RT_NEW(&arena, rt_histograms, 1);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_histograms){.arena = arena,
                            .context = context,
                            .matrix = matrix,
                            .slots = slots,
                            .sharing = sharing,
                            .own_segments = {0, matrix->cuts->segment_count},
                            .spare_room.lock = PTHREAD_MUTEX_INITIALIZER};
    const rt_status status = prepare(made, most_pieces);
    if (status == RT_OK)
        *histograms = made;
    else
        rt_histograms_free(made);
    return status;
}

rt_status rt_histograms_create(rt_histograms **histograms, const rt_context *context,
                               const rt_matrix *matrix, size_t slots)
{
    return rt_histograms_create_shared(histograms, context, matrix, slots, RT_ALL_ROWS, 1);
}

void rt_histograms_free(rt_histograms *histograms)
{
    if (!histograms)
        return;
    rt_arena_release(&histograms->spare_room.arena);
    rt_arena_release(&histograms->arena);
}

void rt_release_slot(rt_histograms *h, size_t slot)
{
    for (size_t panel = 0; h->packed && panel < h->matrix->panel_count; panel++)
        rt_packed_release(rt_slot_panel(h, slot, panel), &h->spare_room);
}

static int against_run(const void *segment, const void *run)
{
    const size_t wanted = *(const size_t *)segment, found = ((const rt_run *)run)->segment;
    return (wanted > found) - (wanted < found);
}

rt_cells rt_segment_cells(const rt_histograms *h, size_t slot, size_t segment)
{
    if (!is_packed(h->matrix, segment))
        return rt_whole_cells(h, slot, segment);
    for (size_t panel = h->matrix->panel_count; panel-- > 0;) {
        if (h->matrix->panels[panel].segments[0] > segment)
            continue;
        const rt_packed *packed = rt_slot_panel(h, slot, panel);
        const rt_run *run =
            bsearch(&segment, packed->runs, packed->run_count, sizeof *run, against_run);
        return run ? rt_cells_of_run(packed, *run) : (rt_cells){0};
    }
    return (rt_cells){0};
}

static void unpack_slot(rt_pair *cells, const rt_histograms *h, size_t slot)
{
    const rt_cuts *cuts = h->matrix->cuts;
    memset(cells, 0, cuts->cells * sizeof *cells);
    for (size_t s = 0; s < cuts->segment_count; s++) {
        const rt_cells own = rt_segment_cells(h, slot, s);
        rt_pair *first = cells + cuts->segments[s].first_cell;
        for (size_t i = 0; i < own.count; i++)
            first[own.bins ? own.bins[i] : i] = own.at[i];
        first[cuts->segments[s].bins] = own.missing;
    }
}

rt_status rt_histograms_read(rt_pair *cells, const rt_histograms *h, size_t slot)
{
    if (slot >= h->slots)
        return RT_FAIL(RT_ERROR_ARGUMENT, "slot %zu is out of range", slot);
    if (h->packed)
        return unpack_slot(cells, h, slot), RT_OK;
    return rt_fetch(cells, h->context, rt_slot_cells(h, slot),
                    h->matrix->cuts->cells * sizeof *cells);
}

rt_status rt_histograms_build_batch(rt_histograms *h, const rt_histogram_batch *batch)
{
    h->sums = batch->gradients->summary.sums;
    h->hessian_grid = batch->gradients->summary.hessian_grid;
    if (batch->count == 0)
        return RT_OK;
    const rt_hist_kernels kernels = rt_hist_kernels_for(h->context);
    if (kernels.takes_parents && !h->builds_in_staging)
        return kernels.build(h, batch);

    rt_histogram_batch alone = *batch;
    alone.parents = NULL;
    RT_TRY(kernels.build(h, &alone));
    if (h->builds_in_staging)
        RT_TRY(rt_share_batch(h, batch));
    RT_TRY(RT_RESERVE(&h->arena, h->subtractions, batch->count));
    size_t count = 0;
    for (size_t t = 0; t < batch->count; t++)
        if (rt_parent_slot(batch, t) != RT_NO_SLOT)
            h->subtractions[count++] = (rt_subtraction){batch->parents[t], batch->tasks[t].slot};
    return count ? kernels.subtract(h, h->subtractions, count) : RT_OK;
}

/* A batch is worked on all at once, so a slot that it writes must have no other use in it. */
static rt_status check_unclaimed(const rt_histograms *h, size_t slot)
{
    if (h->claims[slot] == h->checked_batches)
        return RT_FAIL(RT_ERROR_ARGUMENT, "a batch writes slot %zu, and names it twice", slot);
    return RT_OK;
}

static rt_status claim(rt_histograms *h, size_t slot)
{
    RT_TRY(check_unclaimed(h, slot));
    h->claims[slot] = h->checked_batches;
    return RT_OK;
}

static rt_status check_rows(const uint32_t *list, const rt_histogram_task *task, size_t rows)
{
    uint32_t greatest = 0;
    for (size_t i = task->first; i < task->first + task->count; i++)
        greatest = list[i] > greatest ? list[i] : greatest;
    if (task->count && greatest >= rows)
        return RT_FAIL(RT_ERROR_ARGUMENT, "row %u is not among the matrix's %zu", greatest, rows);
    return RT_OK;
}

static rt_status check_and_build(rt_histograms *h, rt_histogram_batch batch)
{
    const size_t rows = h->matrix->rows;
    RT_TRY(check_device(batch.gradients->context->execution.device, h->context, "gradients"));
    if (batch.gradients->rows != rows)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%zu gradients do not fit a matrix of %zu rows",
                       batch.gradients->rows, rows);
    size_t listed = 0;
    h->checked_batches++;
    for (size_t t = 0; t < batch.count; t++) {
        const rt_histogram_task *task = &batch.tasks[t];
        if (task->slot >= h->slots || task->first > rows || task->count > rows - task->first)
            return RT_FAIL(RT_ERROR_ARGUMENT, "histogram task %zu is out of range", t);
        RT_TRY(claim(h, task->slot));
        if (batch.rows)
            RT_TRY(check_rows(batch.rows, task, rows));
        listed = rt_max(listed, task->first + task->count);
    }
    if (batch.rows && rt_on_gpu(h->context)) {
        if (!h->given_rows)
            RT_TRY(RT_NEW_ON_DEVICE(h->given_rows, &h->arena, h->context, rows));
        RT_TRY(rt_send(h->given_rows, h->context, batch.rows, listed * sizeof *batch.rows));
        batch.rows = h->given_rows;
    }
    return rt_histograms_build_batch(h, &batch);
}

rt_status rt_histograms_build(rt_histograms *histograms, const rt_gradients *gradients,
                              const uint32_t *rows, const bool *mask,
                              const rt_histogram_task *tasks, size_t count)
{
    RT_STANDARD_STATE();
    const rt_histogram_batch batch = {gradients, rows, mask, tasks, .count = count};
    return rt_abort_on_failure(histograms->context, check_and_build(histograms, batch));
}

rt_status rt_histograms_subtract(rt_histograms *h, const rt_subtraction *subtractions, size_t count)
{
    RT_STANDARD_STATE();
    h->checked_batches++;
    for (size_t i = 0; i < count; i++) {
        if (subtractions[i].parent >= h->slots || subtractions[i].child >= h->slots)
            return RT_FAIL(RT_ERROR_ARGUMENT, "subtraction %zu names a slot out of range", i);
        RT_TRY(claim(h, subtractions[i].parent));
    }
    for (size_t i = 0; i < count; i++)
        RT_TRY(check_unclaimed(h, subtractions[i].child));
    return count ? rt_hist_kernels_for(h->context).subtract(h, subtractions, count) : RT_OK;
}
