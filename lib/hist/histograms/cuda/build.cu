/* Histograms on a GPU, for a whole batch of nodes in one launch.
 *
 * The nodes' rows are laid on a *line*, each node after a gap that stands for the fixed cost of
 * visiting it. Each group of segments has the line once, stretched by what a row costs there, and
 * the blocks take equal lengths of it all. So one wave of blocks ends together, whatever the shape
 * of the batch.
 *
 * A block adds up each *piece*, one node's rows in one group, in shared memory, and then merges its
 * cells into the node's. It adds straight to the node's cells if the group does not fit, or if the
 * rows are too few to repay that. Integer atomics give the same bits in any order, and so do
 * pre-rounded floats. */
#include "hist/histograms/cuda/cells.cuh"

namespace rt
{
namespace
{

constexpr size_t gap_rows = 1024, least_block_rows = 1024;
constexpr size_t most_cells_per_update = 4; /* for shared memory to pay */

struct piece {
    node_job *node;
    uint32_t first, count;
};

struct build_job {
    node_job *nodes;
    size_t node_count, line;
    const group *groups;
    size_t group_count, cost;
    const uint32_t *quads; /* row by row */
    uint32_t row_quads, width;
    const uint32_t *rows;
    const rt_pair *pairs;
    const bool *mask;

    RS_DEVICE uint32_t row_at(uint32_t place) const
    {
        return rows ? rows[place] : place;
    }

    RS_DEVICE rt_pair pair_of(uint32_t row) const
    {
        return simt::load(pairs + row);
    }

    RS_DEVICE bool builds(const member *m) const
    {
        return m->cells > 0 && (!mask || mask[m->segment]);
    }
};

/* A thread keeps to one quad of the shared columns. The four threads of a warp that have the same
 * one start at different bytes of it, so at each step every lane is in a column of its own. */
template <class Cells>
RS_DEVICE void add_quads(Cells cells, const build_job &job, const group &g, piece p)
{
    constexpr uint32_t in_flight = Cells::in_flight;
    const uint32_t place = threadIdx.x % job.width, team = threadIdx.x / job.width;
    const uint32_t quads = g.member_count / quad, own = place % quads, copy = place / quads;
    const uint32_t offset = team * g.copies + copy, stride = blockDim.x / job.width * g.copies;
    const uint32_t turn = team % quad;
    typename Cells::index first[quad];
    unsigned built = 0;
#pragma unroll
    for (uint32_t k = 0; k < quad; k++) {
        const member *m = &g.members[quad * own + (k + turn) % quad];
        first[k] = Cells::first_of(m, quad * place + (k + turn) % quad);
        built |= (job.builds(m) ? 1U : 0U) << k;
    }
    if (built == 0 || copy >= g.copies || offset >= p.count)
        return;

    /* Past the end, the last row is loaded again. */
    const uint32_t *const bytes = job.quads + g.first_quad + own, last = p.first + p.count - 1;
    uint32_t rows[in_flight];
#pragma unroll
    for (uint32_t r = 0; r < in_flight; r++)
        rows[r] = job.row_at(umin(p.first + offset + r * stride, last));
    for (uint32_t i = p.first + offset; i <= last; i += in_flight * stride) {
        uint32_t bins[in_flight];
        rt_pair terms[in_flight];
#pragma unroll
        for (uint32_t r = 0; r < in_flight; r++) {
            bins[r] = bytes[(size_t)rows[r] * job.row_quads];
            terms[r] = job.pair_of(rows[r]);
            rows[r] = job.row_at(umin(i + (in_flight + r) * stride, last));
        }
#pragma unroll
        for (uint32_t r = 0; r < in_flight && i + r * stride <= last; r++) {
            const uint32_t turned = __funnelshift_r(bins[r], bins[r], 8 * turn);
#pragma unroll
            for (uint32_t k = 0; k < quad; k++)
                if (Cells::takes_spare_updates || (built >> k & 1) != 0)
                    cells.add(first[k] + (turned >> 8 * k & 0xFF) * cells.pitch, terms[r]);
        }
    }
}

template <class Cells>
RS_DEVICE void add_column(Cells cells, const build_job &job, const group &g, piece p)
{
    if (!job.builds(g.members))
        return;
    const auto first = Cells::first_of(g.members, 0);
    for (uint32_t i = threadIdx.x; i < p.count; i += blockDim.x) {
        const uint32_t row = job.row_at(p.first + i);
        cells.add(first + rt_bin_at(g.bins, g.log_width, row), job.pair_of(row));
    }
}

template <class Cells>
RS_DEVICE void add_dense(Cells cells, const build_job &job, const group &g, piece p)
{
    if (g.kind == group_kind::quads)
        add_quads(cells, job, g, p);
    else
        add_column(cells, job, g, p);
}

/* A warp takes a row, and its lanes the entries. */
template <rt_sum_type type> RS_DEVICE void add_sparse(const build_job &job, const group &g, piece p)
{
    rt_pair *const cells = p.node->cells + g.first_cell;
    rt_pair total = {};
    for (uint32_t i = simt::warp(); i < p.count; i += blockDim.x / RS_WARP) {
        const uint32_t row = job.row_at(p.first + i);
        const size_t end = g.row_starts[row + 1];
        const rt_pair term = job.pair_of(row);
        for (size_t e = g.row_starts[row] + simt::lane(); e < end; e += RS_WARP)
            add_atomically<type>(&cells[g.entry_cells[e]], term);
        total = rt_pair_add(type, total, term);
    }
    if (g.adds_total && simt::lane() == 0 && simt::warp() < p.count)
        add_atomically<type>(&p.node->total, total);
}

/* Eight neighbouring lanes take both parts of four bins, which lie side by side in the node's
 * cells. Further lanes take further members, so as to read other banks. */
template <rt_sum_type type>
RS_DEVICE void merge(shared_cells<type> own, const build_job &job, const group &g, piece p)
{
    constexpr uint32_t run = 4;
    const uint32_t part = threadIdx.x % 2, team = threadIdx.x / (2 * run);
    const uint32_t teams = blockDim.x / (2 * run), abreast = umin(g.member_count, teams);
    const uint32_t stride = teams / abreast * run,
                   first = team / abreast * run + threadIdx.x / 2 % run;
    rt_pair *const cells = p.node->cells;
    const bool alone = p.count == p.node->count;
    for (uint32_t column = team % abreast; first < stride && column < g.member_count;
         column += abreast) {
        const member m = g.members[column];
        for (uint32_t bin = job.builds(&m) ? first : m.cells; bin < m.cells; bin += stride) {
            int64_t sum = own.read(bin * own.pitch + column, part);
            for (uint32_t copy = 1; copy < g.copies; copy++)
                sum = rt_sum_add(type, sum,
                                 own.read(bin * own.pitch + copy * g.member_count + column, part));
            rt_pair *const cell = &cells[m.first_cell + bin];
            int64_t *const to = part == 0 ? &cell->gradient : &cell->hessian;
            if (alone)
                *to = sum;
            else if (sum != 0)
                add_atomically<type>(to, sum);
        }
    }
}

template <rt_sum_type type> RS_DEVICE void add_piece(const build_job &job, const group &g, piece p)
{
    const size_t updates = (size_t)p.count * g.member_count;
    if (g.kind == group_kind::sparse) {
        add_sparse<type>(job, g, p);
    } else if (g.shared_cells == 0 || updates * most_cells_per_update < g.shared_cells) {
        add_dense(global_cells<type>{p.node->cells}, job, g, p);
    } else {
        const shared_cells<type> own = {g.shared_cells,
                                        g.kind == group_kind::quads ? quad * job.width : 1};
        own.clear();
        __syncthreads();
        add_dense(own, job, g, p);
        __syncthreads();
        merge(own, job, g, p);
        __syncthreads();
    }
}

/* The pieces that lie from `from` to `to` on the line. */
template <rt_sum_type type>
RS_DEVICE void add_pieces(const build_job &job, const group &g, size_t from, size_t to)
{
    node_job *const nodes = job.nodes;
    const auto start_of = [nodes](size_t n) { return nodes[n].start; };
    for (size_t n = simt::warp_last_at_most(from, job.node_count, start_of);
         n < job.node_count && start_of(n) < to; n++) {
        const size_t begin = start_of(n) + gap_rows;
        const size_t first = rt_max(begin, from), end = rt_min(begin + nodes[n].count, to);
        if (first < end)
            add_piece<type>(
                job, g,
                {&nodes[n], nodes[n].first + (uint32_t)(first - begin), (uint32_t)(end - first)});
    }
}

template <rt_sum_type type> RS_KERNEL add_rows(build_job job)
{
    const rt_range own = rt_part_of(job.line * job.cost, gridDim.x, blockIdx.x);
    const size_t end = own.first + own.count;
    const auto start_of = [&job](size_t g) { return job.groups[g].cost_before * job.line; };
    for (size_t i = simt::warp_last_at_most(own.first, job.group_count, start_of);
         i < job.group_count && start_of(i) < end; i++) {
        const group &g = job.groups[i];
        const size_t start = start_of(i);
        add_pieces<type>(job, g, (rt_max(own.first, start) - start) / g.cost,
                         rt_min((end - start) / g.cost, job.line));
    }
}

/* A warp for each node and sparse segment. The rows without an entry are in the bin of 0. */
template <rt_sum_type type>
RS_KERNEL settle_sparse(build_job job, const member *members, size_t member_count)
{
    const size_t item = simt::grid_warp();
    if (item >= job.node_count * member_count)
        return;
    const node_job *node = &job.nodes[item / member_count];
    const member m = members[item % member_count];
    rt_pair *const cells = node->cells + m.first_cell;
    const bool built = job.builds(&m);
    rt_pair sum = {};
    for (uint32_t bin = simt::lane(); bin < m.cells; bin += RS_WARP) {
        if (!built)
            cells[bin] = {};
        else if (bin != m.zero_bin)
            sum = rt_pair_add(type, sum, cells[bin]);
    }
    sum = simt::warp_reduce(sum, pair_adder<type>{});
    if (built && simt::lane() == 0)
        cells[m.zero_bin] = rt_pair_subtract(type, node->total, sum);
}

simt::shape shape_of(const rt_histograms *h, size_t count)
{
    return {count, builder_threads(h->context), workspace_of(h)->shared_cells * sizeof(rt_pair),
            nullptr};
}

} // namespace

rt_status prepare_histograms(rt_histograms *h)
{
    const rt_context *context = h->context;
    hist_workspace *work = nullptr;
    RT_TRY(create(&work, &h->work, &h->arena));
    RT_TRY(plan_groups(h));
    RT_TRY(RT_NEW_ON_DEVICE(work->mask, &h->arena, context, h->matrix->cuts->segment_count));
    RT_TRY(work->nodes.reserve(&h->arena, context, h->slots));
    RT_TRY(work->slots.reserve(&h->arena, context, h->slots));

    /* The limit is the kernel's, and not this pool's, so every pool sets the same one. */
    for (const rt_sum_type type : {RT_SUMS_EXACT, RT_SUMS_FLOAT64, RT_SUMS_FLOAT32})
        RT_TRY(checked(cudaFuncSetAttribute(RT_KERNEL_FOR(type, add_rows),
                                            cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            (int)context->gpu.shared_bytes)));
    work->resident_blocks =
        simt::resident_blocks(add_rows<RT_SUMS_EXACT>, shape_of(h, 1), context->gpu.processors);
    return RT_OK;
}

rt_status build_histograms(rt_histograms *h, const rt_histogram_batch *batch)
{
    const rt_context *context = h->context;
    const hist_workspace *work = workspace_of(h);
    size_t line = 0;
    for (size_t t = 0; t < batch->count; t++) {
        const rt_histogram_task *task = &batch->tasks[t];
        work->nodes.host[t] = {
            line, (uint32_t)task->first, (uint32_t)task->count, rt_built_cells(h, batch, t), {}};
        line += gap_rows + task->count;
    }
    RT_TRY(work->nodes.send(context, batch->count));
    if (batch->mask)
        RT_TRY(rt_send(work->mask, context, batch->mask, h->matrix->cuts->segment_count));
    RT_TRY(clear_nodes(h, batch->count));

    const build_job job = {.nodes = work->nodes.device,
                           .node_count = batch->count,
                           .line = line,
                           .groups = work->groups.device,
                           .group_count = work->group_count,
                           .cost = work->cost,
                           .quads = reinterpret_cast<const uint32_t *>(h->matrix->by_row),
                           .row_quads = (uint32_t)(h->matrix->row_bytes / quad),
                           .width = work->width,
                           .rows = batch->rows,
                           .pairs = batch->gradients->pairs.device,
                           .mask = batch->mask ? work->mask : nullptr};
    const size_t worthwhile = rt_ceil_div(line * work->cost, least_block_rows * full_cost);
    RT_TRY(launch(RT_KERNEL_FOR(h->sums, add_rows),
                  shape_of(h, rt_min(worthwhile, work->resident_blocks)), job));
    const rt_range sparse = work->sparse_members;
    return launch(RT_KERNEL_FOR(h->sums, settle_sparse),
                  warps(context, batch->count * sparse.count), job,
                  work->members.device + sparse.first, sparse.count);
}

} // namespace rt
