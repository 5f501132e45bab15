/* The list of rows: drawing them, dividing them among nodes, and giving them their leaves.
 *
 * The partition is stable, and takes two launches for a whole batch. The first copies each chunk to
 * the spare list, with every row marked by its side, and counts those that go left. From the counts
 * of its stretch's chunks, and of its chunk's warps, each warp of the second knows where its two
 * sides belong. */
#include "runtime/device/cuda/chunks.cuh"
#include "split/cuda/cuda.cuh"

extern "C" {
#include "runtime/threads/parallel.h"
#include "tree/grow/kernels.h"
}

namespace rt
{
namespace
{

constexpr uint32_t goes_left = UINT32_C(1) << 31;
static_assert(RT_MAX_ROWS < goes_left, "a row has a bit to spare");

constexpr size_t leaves_at_once = 4096;
constexpr uint32_t in_flight = 8; /* rows that a thread loads before it uses any */

struct split_job {
    stretch rows;
    rt_route route; /* without bins if its node turned out to have no split */
    uint32_t node;  /* in the splitter's batch, if that gives the route */
};

/* What all of a segment's splits have in common. */
struct segment_route {
    rt_route route;
    bool categorical;
};

struct leaf_job {
    stretch rows;
    double value;
};

/* The rows that go left in each chunk, and in each warp's part of it. */
struct left_tallies {
    uint32_t *of_chunks, *of_warps;
};

struct list_workspace {
    parcel<split_job> splits;
    parcel<uint64_t> level_sets;
    parcel<uint32_t> left_counts; /* of each split */
    left_tallies lefts;
    parcel<leaf_job> leaves;
    parcel<segment_route> routes;
};

const list_workspace *workspace_of(const rt_row_list *list)
{
    return static_cast<const list_workspace *>(list->work);
}

RS_KERNEL flag_dropped(uint8_t *dropped, const rt_identity *identities, size_t rows,
                       rt_row_draw draw)
{
    const size_t row = simt::grid_thread();
    if (row < rows)
        dropped[row] = rt_row_is_drawn(draw, identities[row]) ? 0 : 1;
}

RS_KERNEL count_up(uint32_t *rows, size_t count)
{
    const size_t row = simt::grid_thread();
    if (row < count)
        rows[row] = (uint32_t)row;
}

RS_DEVICE uint32_t bin_of(const rt_route &route, uint32_t row)
{
    size_t entry = 0;
    return route.entry_rows ? rt_sparse_bin(&route, &entry, row)
                            : rt_bin_at(route.bins, route.log_width, row);
}

struct add {
    template <class T> RS_DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

/* The places from `first` to `end` in the list. */
struct warp_part {
    uint32_t first, end;

    RS_DEVICE explicit warp_part(chunk<split_job> own)
    {
        const uint32_t length = (own.count + blockDim.x - 1) / blockDim.x * RS_WARP;
        first = own.first + simt::warp() * length;
        end = (uint32_t)rt_min(first + length, own.first + own.count);
    }

    /* This lane's next rows from `done` on, and 0 past the end. */
    RS_DEVICE void load(uint32_t *rows, const uint32_t *list, uint32_t done) const
    {
#pragma unroll
        for (uint32_t k = 0; k < in_flight; k++)
            rows[k] = place(done, k) < end ? list[place(done, k)] : 0;
    }

    RS_DEVICE static uint32_t place(uint32_t done, uint32_t k)
    {
        return done + k * RS_WARP + simt::lane();
    }
};

template <class BinOf>
RS_DEVICE uint32_t mark_part(uint32_t *spare, const uint32_t *list, warp_part part,
                             const rt_route &route, BinOf bin_of)
{
    uint32_t lefts = 0;
    for (uint32_t done = part.first; done < part.end; done += in_flight * RS_WARP) {
        uint32_t rows[in_flight], bins[in_flight];
        part.load(rows, list, done);
#pragma unroll
        for (uint32_t k = 0; k < in_flight; k++)
            bins[k] = bin_of(rows[k]);
#pragma unroll
        for (uint32_t k = 0; k < in_flight && warp_part::place(done, k) < part.end; k++) {
            const bool left = rt_bin_goes_left(&route, bins[k]);
            spare[warp_part::place(done, k)] = left ? rows[k] | goes_left : rows[k];
            lefts += left ? 1 : 0;
        }
    }
    return lefts;
}

/* A warp for each job. */
RS_KERNEL route_by_answers(chunked<split_job> splits, uint64_t *level_sets,
                           const segment_route *routes, const answer *answers, const bool *apart,
                           size_t most_levels)
{
    if (simt::grid_warp() >= splits.job_count)
        return;
    split_job *const job = &splits.jobs[simt::grid_warp()];
    const rt_split split = answers[job->node].split;
    if (!(split.gain > 0))
        return;
    const segment_route common = routes[split.segment];
    uint64_t *const set = level_sets + simt::grid_warp() * rt_level_set_words(most_levels);
    const size_t levels = common.route.missing_bin;
    for (size_t first = 0; common.categorical && first <= levels; first += RS_WARP) {
        const size_t level = first + simt::lane();
        const unsigned half =
            simt::ballot(level < levels && apart[job->node * most_levels + level]);
        if (simt::lane() == 0)
            set[first / 64] = first % 64 == 0 ? half : set[first / 64] | uint64_t{half} << RS_WARP;
    }
    if (simt::lane() == 0) {
        job->route = common.route;
        job->route.last_left = split.bin;
        job->route.missing_left = split.missing_left;
        job->route.apart = common.categorical ? set : nullptr;
    }
}

RS_KERNEL mark_sides(uint32_t *spare, left_tallies tallies, const uint32_t *list,
                     chunked<split_job> splits)
{
    const chunk<split_job> own = splits[blockIdx.x];
    const warp_part part(own);
    const rt_route route = own.job->route;
    if (!route.bins)
        return;
    const auto in_bytes = [&](uint32_t row) { return rt_bin_at(route.bins, 0, row); };
    const auto in_any = [&](uint32_t row) { return bin_of(route, row); };
    uint32_t lefts = rt_route_is_plain(&route) ? mark_part(spare, list, part, route, in_bytes)
                                               : mark_part(spare, list, part, route, in_any);
    auto *const warps = simt::shared<simt::per_warp<uint32_t>>();
    lefts = simt::block_reduce(warps, lefts, add{});
    if (simt::lane() == 0)
        tallies.of_warps[simt::grid_warp()] = warps->of[simt::warp()];
    if (threadIdx.x == 0)
        tallies.of_chunks[blockIdx.x] = lefts;
}

struct left_rows {
    uint32_t before, all; /* in a stretch's earlier chunks, and in all of them */

    RS_DEVICE left_rows operator+(left_rows other) const
    {
        return {before + other.before, all + other.all};
    }
};

RS_KERNEL place_sides(uint32_t *list, uint32_t *left_counts, const uint32_t *spare,
                      left_tallies tallies, chunked<split_job> splits)
{
    const chunk<split_job> own = splits[blockIdx.x];
    if (!own.job->route.bins)
        return;
    const stretch whole = own.job->rows;
    const uint32_t *const warps = tallies.of_warps + (simt::grid_warp() - simt::warp());
    const uint32_t in_chunk = simt::warp_sum(simt::lane() < simt::warp() ? warps[simt::lane()] : 0);
    left_rows lefts = {};
    for (uint32_t c = whole.first_chunk + threadIdx.x; c < whole.first_chunk + whole.chunks;
         c += blockDim.x)
        lefts = lefts + left_rows{c < blockIdx.x ? tallies.of_chunks[c] : 0, tallies.of_chunks[c]};
    lefts = simt::block_reduce(simt::shared<simt::per_warp<left_rows>>(), lefts, add{});
    if (blockIdx.x == whole.first_chunk && threadIdx.x == 0)
        left_counts[own.job - splits.jobs] = lefts.all;

    const warp_part part(own);
    uint32_t passed = lefts.before + in_chunk;
    for (uint32_t done = part.first; done < part.end; done += in_flight * RS_WARP) {
        uint32_t marked[in_flight];
        part.load(marked, spare, done);
#pragma unroll
        for (uint32_t k = 0; k < in_flight; k++) {
            const bool left = marked[k] >= goes_left;
            const unsigned lanes = simt::ballot(left);
            const uint32_t place = warp_part::place(done, k),
                           earlier = passed + simt::count_of(lanes & ((1U << simt::lane()) - 1));
            /* A row that goes right moves up by as many later ones as go left. */
            if (place < part.end)
                list[left ? whole.first + earlier : place + (lefts.all - earlier)] =
                    marked[k] % goes_left;
            passed += simt::count_of(lanes);
        }
    }
}

RS_KERNEL add_values(double *margins, const uint32_t *rows, chunked<leaf_job> leaves)
{
    const chunk<leaf_job> own = leaves[blockIdx.x];
    const double value = own.job->value;
    for (uint32_t i = threadIdx.x; i < own.count; i += blockDim.x)
        margins[rows[own.first + i]] += value;
}

/* Jobs are made of the splits that have rows. Each node has `per_node` splits. */
rt_status send_splits(chunked<split_job> *cut, const list_workspace *work,
                      const rt_context *context, const rt_row_split *splits, size_t count,
                      size_t per_node)
{
    size_t jobs = 0, words = 0;
    for (size_t i = 0; i < count; i++) {
        const rt_row_split *s = &splits[i];
        if (s->stretch.count == 0)
            continue;
        split_job *job = &work->splits.host[jobs++];
        *job = {stretch_of(s->stretch.first, s->stretch.count), s->route, (uint32_t)(i / per_node)};
        if (s->route.apart) {
            const size_t length = rt_level_set_words(s->route.missing_bin);
            std::copy_n(s->route.apart, length, work->level_sets.host + words);
            job->route.apart = work->level_sets.device + words;
            words += length;
        }
    }
    RT_TRY(work->level_sets.send(context, words));
    return send_in_chunks(cut, context, work->splits, jobs, device_blocks(context),
                          size_t{in_flight} * block_threads(context));
}

/* Waits for the counts. */
rt_status divide(rt_row_list *list, const rt_context *context, chunked<split_job> cut,
                 rt_row_split *splits, size_t count)
{
    const list_workspace *work = workspace_of(list);
    const simt::shape shape = blocks(context, cut.chunks, sizeof(simt::per_warp<left_rows>));
    RT_TRY(launch(mark_sides, shape, list->spare, work->lefts, list->rows.device, cut));
    RT_TRY(launch(place_sides, shape, list->rows.device, work->left_counts.device, list->spare,
                  work->lefts, cut));
    RT_TRY(work->left_counts.fetch(context, cut.job_count));
    for (size_t s = 0, job = 0; s < count; s++)
        splits[s].left_count = splits[s].stretch.count ? work->left_counts.host[job++] : 0;
    return RT_OK;
}

} // namespace

rt_status draw_rows(uint8_t *dropped, const rt_context *context, const rt_identity *identities,
                    size_t rows, rt_row_draw draw)
{
    return launch(flag_dropped, threads(context, rows), dropped, identities, rows, draw);
}

rt_status prepare_list(rt_row_list *list, const rt_context *context, size_t most_splits,
                       size_t most_levels)
{
    rt_arena *arena = &list->arena;
    list_workspace *work = nullptr;
    RT_TRY(create(&work, &list->work, arena));
    RT_TRY(work->splits.reserve(arena, context, most_splits));
    RT_TRY(work->level_sets.reserve(arena, context, most_splits * rt_level_set_words(most_levels)));
    RT_TRY(work->left_counts.reserve(arena, context, most_splits));
    RT_TRY(work->leaves.reserve(arena, context, leaves_at_once));
    const size_t chunks = most_splits + device_blocks(context);
    RT_TRY(RT_NEW_ON_DEVICE(work->lefts.of_chunks, arena, context, chunks));
    return RT_NEW_ON_DEVICE(work->lefts.of_warps, arena, context,
                            chunks * block_threads(context) / RS_WARP);
}

rt_status list_rows(rt_row_list *list, const rt_context *context)
{
    return launch(count_up, threads(context, list->count), list->rows.device, list->count);
}

rt_status partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                    size_t count)
{
    chunked<split_job> cut = {};
    RT_TRY(send_splits(&cut, workspace_of(list), context, splits, count, 1));
    return divide(list, context, cut, splits, count);
}

rt_status prepare_routes(rt_row_list *list, const rt_matrix *matrix, const rt_context *context)
{
    parcel<segment_route> *routes = &static_cast<list_workspace *>(list->work)->routes;
    RT_TRY(routes->reserve(&list->arena, context, matrix->cuts->segment_count));
    for (rt_split split = {}; split.segment < matrix->cuts->segment_count; split.segment++)
        routes->host[split.segment] = {rt_route_of(matrix, &split, nullptr),
                                       matrix->cuts->segments[split.segment].categorical};
    return routes->send(context, matrix->cuts->segment_count);
}

rt_status partition_ahead(rt_row_list *list, const rt_splitter *splitter, rt_row_split *splits,
                          size_t count)
{
    const rt_context *context = splitter->histograms->context;
    const list_workspace *work = workspace_of(list);
    const split_workspace *found = rt::workspace_of(splitter);
    chunked<split_job> cut = {};
    RT_TRY(send_splits(&cut, work, context, splits, count, count / splitter->node_count));
    RT_TRY(launch(route_by_answers, warps(context, cut.job_count), cut, work->level_sets.device,
                  work->routes.device, found->answers.device, found->apart.device,
                  splitter->most_levels));
    return divide(list, context, cut, splits, count);
}

rt_status add_leaves(double *margins, const rt_context *context, const rt_row_list *list,
                     const rt_leaf_rows *leaves, size_t count)
{
    const parcel<leaf_job> &jobs = workspace_of(list)->leaves;
    for (size_t first = 0; first < count; first += leaves_at_once) {
        const size_t batch = rt_min(leaves_at_once, count - first);
        for (size_t l = 0; l < batch; l++) {
            const rt_leaf_rows *leaf = &leaves[first + l];
            jobs.host[l] = {stretch_of(leaf->stretch.first, leaf->stretch.count), leaf->value};
        }
        chunked<leaf_job> cut = {};
        RT_TRY(send_in_chunks(&cut, context, jobs, batch, device_blocks(context),
                              block_threads(context)));
        RT_TRY(launch(add_values, blocks(context, cut.chunks), margins, list->rows.device, cut));
    }
    return RT_OK;
}

} // namespace rt

void rt_grow_use_cuda(rt_grow_kernels *kernels)
{
    kernels->draw_rows = rt::draw_rows;
    kernels->prepare_list = rt::prepare_list;
    kernels->list_rows = rt::list_rows;
    kernels->partition = rt::partition;
    kernels->prepare_routes = rt::prepare_routes;
    kernels->partition_ahead = rt::partition_ahead;
    kernels->add_leaves = rt::add_leaves;
}
