/* Work on whole histograms: one launch for a batch of them. */
#include "hist/histograms/cuda/workspace.cuh"

namespace rt
{
namespace
{

constexpr size_t cells_per_thread = 4;

struct clear_cell {
    const node_job *jobs;

    RS_DEVICE void operator()(size_t job, size_t cell) const
    {
        jobs[job].cells[cell] = {};
    }
};

struct subtract_cell {
    const slot_job *jobs;
    rt_sum_type type;

    RS_DEVICE void operator()(size_t job, size_t cell) const
    {
        const slot_job slots = jobs[job];
        slots.to[cell] = rt_pair_subtract(type, slots.to[cell], slots.from[cell]);
    }
};

struct stage_cell {
    const rt_piece *pieces;
    rt_pair *cells, *staging;
    bool back;

    RS_DEVICE void operator()(size_t job, size_t cell) const
    {
        const rt_piece piece = pieces[job];
        if (cell >= piece.count)
            return;
        rt_pair *own = cells + piece.first_cell + cell,
                *staged = staging + piece.first_staged + cell;
        *(back ? own : staged) = *(back ? staged : own);
    }
};

template <class Change> RS_KERNEL change_cells(Change change, size_t cells, unsigned blocks_per_job)
{
    const size_t job = blockIdx.x / blocks_per_job, stride = (size_t)blocks_per_job * blockDim.x;
    for (size_t cell = (size_t)(blockIdx.x % blocks_per_job) * blockDim.x + threadIdx.x;
         cell < cells; cell += stride)
        change(job, cell);
}

template <class Change>
rt_status change_slots(const rt_histograms *h, size_t count, size_t cells, Change change)
{
    const size_t each = threads(h->context, rt_ceil_div(cells, cells_per_thread)).blocks;
    return launch(change_cells<Change>, blocks(h->context, count * each), change, cells,
                  (unsigned)each);
}

} // namespace

rt_status clear_nodes(const rt_histograms *h, size_t count)
{
    return change_slots(h, count, h->matrix->cuts->cells,
                        clear_cell{workspace_of(h)->nodes.device});
}

rt_status subtract_histograms(rt_histograms *h, const rt_subtraction *subtractions, size_t count)
{
    const parcel<slot_job> &jobs = workspace_of(h)->slots;
    for (size_t i = 0; i < count; i++)
        jobs.host[i] = {rt_slot_cells(h, subtractions[i].parent) + h->own_cells.first,
                        rt_slot_cells(h, subtractions[i].child) + h->own_cells.first};
    RT_TRY(jobs.send(h->context, count));
    return change_slots(h, count, h->own_cells.count, subtract_cell{jobs.device, h->sums});
}

rt_status stage_histograms(rt_histograms *h, bool back)
{
    size_t longest = 0;
    for (size_t i = 0; i < h->piece_count; i++)
        longest = rt_max(longest, h->pieces.host[i].count);
    return change_slots(h, h->piece_count, longest,
                        stage_cell{h->pieces.device, h->cells, h->staging.device, back});
}

} // namespace rt
