/* The device-wide evaluator: one segmented scan over every (node, feature, bin) of the batch.
 *
 * The cells are cut into *strips*, one for each thread, and so into tiles, one for each block. Both
 * ignore where segments begin; only a node's last strip is padded. It reduces, then scans:
 *
 *  1. Each tile sums the cells of the segment that it leaves open.
 *  2. A segmented scan over the tiles turns those sums into each tile's carry.
 *  3. Each tile scans from its carry, and scores its cells. A second segmented scan, by node, finds
 *     its best split for each node that it holds.
 *
 * No block waits for another, as one that looks back would. */
#include "split/cuda/scan.cuh"

namespace rt
{
namespace
{

constexpr size_t strip_cells = 4;

template <class Sum> using open_sum = simt::open_segment<Sum>;
using open_best = simt::open_segment<rt_split>;

template <class Sum> struct tile_space {
    simt::per_warp<open_sum<Sum>> sums;
    simt::per_warp<open_best> bests;
};

struct position {
    size_t node, cell, segment, place;
};

RS_DEVICE position locate(const batch_view &batch, const offers &layout, size_t strip)
{
    const size_t cell = strip % layout.per_node * strip_cells;
    const segment_view *segments = batch.segments;
    const size_t segment = simt::last_at_most(
        cell, batch.segment_count, [segments](size_t s) { return segments[s].first_cell; });
    return {strip / layout.per_node, cell, segment, cell - segments[segment].first_cell};
}

/* Calls visit(scan, place) for each cell of a strip. That of missing values ends a segment. */
template <class Scan, class Visit>
RS_DEVICE void walk_strip(const batch_view &batch, position at, Visit visit)
{
    Scan scan(batch, at.node, at.segment);
#pragma unroll 1
    for (size_t left = rt_min(strip_cells, batch.cells - at.cell); left > 0; left--, at.place++) {
        if (at.place > scan.segment.bins) {
            scan = Scan(batch, at.node, ++at.segment);
            at.place = 0;
        }
        visit(scan, at.place);
    }
}

/* A warp for each tile, which sums what the tile before it leaves open. */
template <class Sum>
RS_KERNEL sum_open_segments(open_sum<Sum> *carries, batch_view batch, offers layout, size_t tiles)
{
    const size_t tile = simt::grid_warp(), tile_cells = layout.per_offer * strip_cells;
    if (tile >= tiles)
        return;
    const position start = locate(batch, layout, tile * layout.per_offer);
    const segment_scan<Sum> scan(batch, start.node, start.segment);
    const sum_adder<Sum> add(batch);
    Sum sum = {};
    for (size_t back = 1 + simt::lane(); back <= rt_min(start.place, tile_cells); back += RS_WARP)
        sum = add(sum, scan.at(start.place - back));
    sum = simt::warp_reduce(sum, add);
    if (simt::lane() == 0)
        carries[tile] = {sum, start.place <= tile_cells};
}

/* One block. */
template <class Sum> RS_KERNEL scan_tiles(open_sum<Sum> *carries, batch_view batch, size_t tiles)
{
    const simt::by_segment<sum_adder<Sum>> add = {sum_adder<Sum>(batch)};
    open_sum<Sum> earlier = {};
    for (size_t first = 0; first < tiles; first += blockDim.x) {
        const size_t tile = first + threadIdx.x;
        const open_sum<Sum> own = tile < tiles ? carries[tile] : open_sum<Sum>{};
        const auto scanned = simt::block_scan(&simt::shared<tile_space<Sum>>()->sums, own, add);
        if (tile < tiles)
            carries[tile] = add(add(earlier, scanned.before), own);
        earlier = add(earlier, scanned.all);
        __syncthreads();
    }
}

template <class Sum>
RS_NARROW_KERNEL score_tiles(offers offered, const open_sum<Sum> *carries, batch_view batch)
{
    auto *const space = simt::shared<tile_space<Sum>>();
    const size_t strip = simt::grid_thread();
    const bool has_strip = strip < batch.node_count * offered.per_node;
    const position at = locate(batch, offered, strip);
    const sum_adder<Sum> add(batch);
    const simt::by_segment<sum_adder<Sum>> add_open = {add};

    open_sum<Sum> own = {};
    if (has_strip)
        walk_strip<segment_scan<Sum>>(batch, at, [&](const auto &scan, size_t place) {
            own = add_open(own, {scan.at(place), place == 0});
        });
    const open_sum<Sum> before = simt::block_scan(&space->sums, own, add_open).before;

    Sum through = add_open(carries[blockIdx.x], before).value;
    open_best best = {{}, at.cell == 0};
    if (has_strip)
        walk_strip<segment_scorer<Sum>>(batch, at, [&](const auto &scan, size_t place) {
            const Sum cell = scan.at(place);
            through = place == 0 ? cell : add(through, cell);
            scan.offer(&best.value, batch, (uint32_t)place, cell, through);
        });

    const simt::by_segment<better_split> better = {};
    best = better(simt::block_scan(&space->bests, best, better).before, best);
    if (has_strip && (at.cell + strip_cells >= batch.cells || threadIdx.x == blockDim.x - 1))
        offered.at[offered.place_of(strip)] = best.value;
}

simt::shape tiles_for(const rt_context *context, size_t strips)
{
    return narrow_threads(context, strips, sizeof(tile_space<any_sum>));
}

template <class Sum> rt_status scan_as(const rt_splitter *s, const batch_view &batch)
{
    const rt_context *context = s->histograms->context;
    const split_workspace *work = workspace_of(s);
    const offers &layout = work->offered;
    auto *const carries = static_cast<open_sum<Sum> *>(work->carries);
    const simt::shape shape = tiles_for(context, batch.node_count * layout.per_node);
    const size_t tiles = shape.blocks;

    RT_TRY(launch(sum_open_segments<Sum>, warps(context, tiles), carries, batch, layout, tiles));
    if (s->most_bins > layout.per_offer * strip_cells) /* or else those sums are the carries */
        RT_TRY(launch(scan_tiles<Sum>, blocks(context, 1, sizeof(tile_space<Sum>)), carries, batch,
                      tiles));
    return launch(score_tiles<Sum>, shape, layout, carries, batch);
}

} // namespace

rt_status reserve_device_wide(rt_splitter *s, size_t nodes)
{
    const rt_context *context = s->histograms->context;
    split_workspace *work = workspace_of(s);
    const size_t strips = rt_ceil_div(s->cuts->cells, strip_cells);
    const simt::shape shape = tiles_for(context, nodes * strips);
    const size_t tiles = shape.blocks;
    work->offered = {nullptr, strips, shape.threads};
    RT_TRY(RT_NEW_ON_DEVICE(work->offered.at, &s->arena, context, tiles + nodes));
    return rt_device_array(&work->carries, &s->arena, context, tiles, sizeof(open_sum<any_sum>));
}

rt_status scan_device_wide(const rt_splitter *s, const batch_view &batch)
{
    return batch.is_plain() ? scan_as<plain_sum>(s, batch) : scan_as<any_sum>(s, batch);
}

} // namespace rt
