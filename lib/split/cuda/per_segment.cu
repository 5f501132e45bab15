/* The baseline evaluator: one warp for each (node, feature), however many bins it has. */
#include "split/cuda/scan.cuh"

namespace rt
{
namespace
{

constexpr uint32_t longest_strip = 8;

/* Each lane takes a strip of neighbouring cells, so one scan of the warp serves up to 256. */
template <class Sum> RS_NARROW_KERNEL score_segments(offers offered, batch_view batch)
{
    const size_t item = simt::grid_warp();
    if (item >= batch.node_count * batch.segment_count)
        return;
    const segment_scorer<Sum> scan(batch, item / batch.segment_count, item % batch.segment_count);
    const sum_adder<Sum> add(batch);
    const uint32_t strip = umin((scan.places + RS_WARP - 1) / RS_WARP, longest_strip);
    Sum carry = {};
    rt_split best = {};
    for (uint32_t done = 0; done < scan.places; done += strip * RS_WARP) {
        const uint32_t first = done + simt::lane() * strip;
        Sum own = {};
#pragma unroll
        for (uint32_t k = 0; k < longest_strip; k++)
            own = add(own, k < strip ? scan.at(first + k) : Sum{});
        const Sum ends = add(carry, simt::warp_scan(own, add));
        const Sum before = simt::from_lane(ends, (simt::lane() - 1) % RS_WARP);
        Sum through = simt::lane() == 0 ? carry : before;
#pragma unroll 1
        for (uint32_t place = first; place < first + strip; place++) {
            const Sum cell = scan.at(place);
            through = add(through, cell);
            scan.offer(&best, batch, place, cell, through);
        }
        carry = simt::from_lane(ends, RS_WARP - 1);
    }
    best = simt::warp_reduce(best, better_split{});
    if (simt::lane() == 0)
        offered.at[item] = best;
}

} // namespace

rt_status reserve_per_segment(rt_splitter *s, size_t nodes)
{
    split_workspace *work = workspace_of(s);
    work->offered = {nullptr, s->cuts->segment_count, 1};
    return RT_NEW_ON_DEVICE(work->offered.at, &s->arena, s->histograms->context,
                            nodes * s->cuts->segment_count);
}

rt_status scan_per_segment(const rt_splitter *s, const batch_view &batch)
{
    return launch(
        batch.is_plain() ? score_segments<plain_sum> : score_segments<any_sum>,
        narrow_threads(s->histograms->context, batch.node_count * batch.segment_count * RS_WARP),
        workspace_of(s)->offered, batch);
}

} // namespace rt
