#include "hist/histograms/staging.h"

#include "hist/histograms/kernels.h"
#include "runtime/collective/collective.h"

/* Each rank owns consecutive segments, with about an equal share of the cells. */
static void divide_segments(rt_histograms *h)
{
    const rt_cuts *cuts = h->matrix->cuts;
    const size_t rank = rt_rank(h->context);
    h->own_segments = (rt_range){0};
    for (const rt_segment *s = cuts->segments; s < cuts->segments + cuts->segment_count; s++) {
        const size_t owner = (s->first_cell + s->bins / 2) * rt_ranks(h->context) / cuts->cells;
        h->rank_cells[owner] += s->bins + 1;
        h->own_segments.first += owner < rank;
        h->own_segments.count += owner == rank;
    }
    h->own_cells = (rt_range){rt_total_of(h->rank_cells, rank), h->rank_cells[rank]};
}

rt_status rt_prepare_staging(rt_histograms *h, size_t most_pieces)
{
    const rt_cuts *cuts = h->matrix->cuts;
    h->rank_cells = RT_NEW(&h->arena, size_t, rt_ranks(h->context));
    h->rank_values = RT_NEW(&h->arena, size_t, rt_ranks(h->context));
    RT_TRY(rt_arena_status(&h->arena));
    h->builds_in_staging = h->sharing != RT_OWN_ROWS;
    if (h->sharing == RT_OWN_SEGMENTS && cuts->segment_count)
        divide_segments(h);
    RT_TRY(RT_NEW_MIRROR(h->pieces, &h->arena, h->context,
                         h->slots * rt_min(most_pieces, cuts->segment_count)));
    return rt_mirror_create(&h->staging.whole, &h->arena, h->context, h->slots,
                            cuts->cells * sizeof(rt_pair));
}

size_t rt_listed_cells(const rt_histograms *h)
{
    const rt_piece *pieces = h->pieces.host;
    return h->piece_count
               ? pieces[h->piece_count - 1].first_staged + pieces[h->piece_count - 1].count
               : 0;
}

void rt_list_piece(rt_histograms *h, size_t slot, rt_range cells)
{
    const rt_piece piece = {slot * h->own_cells.count + cells.first, rt_listed_cells(h),
                            cells.count};
    h->pieces.host[h->piece_count++] = piece;
}

static rt_status fetch_staged(rt_histograms *h, size_t cells)
{
    return rt_fetch(h->staging.host, h->context, h->staging.device, cells * sizeof(rt_pair));
}

static rt_status copy_pieces(rt_histograms *h, bool back)
{
    RT_TRY(
        rt_send(h->pieces.device, h->context, h->pieces.host, h->piece_count * sizeof(rt_piece)));
    return h->piece_count ? rt_hist_kernels_for(h->context).stage(h, back) : RT_OK;
}

rt_status rt_stage(rt_histograms *h)
{
    RT_TRY(copy_pieces(h, false));
    return fetch_staged(h, rt_listed_cells(h));
}

rt_status rt_unstage(rt_histograms *h)
{
    RT_TRY(rt_send(h->staging.device, h->context, h->staging.host,
                   rt_listed_cells(h) * sizeof(rt_pair)));
    return copy_pieces(h, true);
}

rt_status rt_add_staged(rt_histograms *h)
{
    return rt_all_reduce(h->context, h->staging.host,
                         rt_listed_cells(h) * rt_values_per_pair(h->sums),
                         rt_reduction_of(h->sums));
}

rt_status rt_share_batch(rt_histograms *h, const rt_histogram_batch *batch)
{
    const size_t cells = h->matrix->cuts->cells;
    h->piece_count = 0;
    for (size_t t = 0; h->own_cells.count && t < batch->count; t++) {
        rt_list_piece(h, batch->tasks[t].slot, h->own_cells);
        h->pieces.host[t].first_staged = t * cells + h->own_cells.first;
    }
    RT_TRY(fetch_staged(h, batch->count * cells));
    RT_TRY(h->sharing == RT_OWN_SEGMENTS ? rt_add_at_owners(h, batch->count) : rt_add_staged(h));
    return rt_unstage(h);
}
