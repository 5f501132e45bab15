/* What comes before and after either evaluator. */
#include "split/cuda/scan.cuh"

namespace rt
{
namespace
{

/* A bitonic sort by the whole block. Every exchange puts the earlier level first, so the places
 * that would round the length up to a power of two need not exist. */
RS_DEVICE void sort_levels(rt_ranked_level *levels, uint32_t count)
{
    for (uint32_t run = 2; run < 2 * count; run *= 2) {
        for (uint32_t distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            const uint32_t flipped = distance == run / 2 ? run - 1 : distance;
            for (uint32_t low = threadIdx.x; low < count; low += blockDim.x) {
                const uint32_t high = low ^ flipped;
                if (high <= low || high >= count)
                    continue;
                const rt_ranked_level first = levels[low], second = levels[high];
                if (rt_level_precedes(second, first)) {
                    levels[low] = second;
                    levels[high] = first;
                }
            }
        }
    }
}

/* A block for each node and ordered segment. */
RS_KERNEL order_levels(batch_view batch, const size_t *ordered, size_t ordered_count)
{
    const size_t node_index = blockIdx.x / ordered_count,
                 index = ordered[blockIdx.x % ordered_count];
    const node_view *node = &batch.nodes[node_index];
    if (!may_split(node, index))
        return;
    const segment_view segment = batch.segments[index];
    rt_ranked_level *levels = batch.orders + node_index * batch.order_length + segment.order_start;
    for (uint32_t level = threadIdx.x; level < segment.bins; level += blockDim.x)
        levels[level] = rt_rank_level(batch.type, batch.penalties,
                                      node->cells[segment.first_cell + level], level);
    sort_levels(levels, segment.bins);
}

/* A warp for each node and segment. Each segment that may be split has all of the node's rows. */
RS_KERNEL count_rows(batch_view batch)
{
    const size_t item = simt::grid_warp();
    if (item >= batch.node_count * batch.segment_count)
        return;
    node_view *node = &batch.nodes[item / batch.segment_count];
    if (!may_split(node, item % batch.segment_count))
        return;
    const segment_view *segment = &batch.segments[item % batch.segment_count];
    int64_t rows = 0;
    for (size_t bin = simt::lane(); bin <= segment->bins; bin += RS_WARP)
        rows += node->counts[segment->first_cell + bin].hessian;
    rows = simt::warp_sum(rows);
    if (simt::lane() == 0)
        atomicMax(&node->rows, (simt::word)rows);
}

/* A warp for each node and segment. */
RS_KERNEL count_levels(batch_view batch)
{
    const size_t item = simt::grid_warp();
    if (item >= batch.node_count * batch.segment_count)
        return;
    const node_view *node = &batch.nodes[item / batch.segment_count];
    const segment_view *segment = &batch.segments[item % batch.segment_count];
    if (segment->charge.per_level == 0 || !may_split(node, item % batch.segment_count))
        return;
    int64_t seen = 0;
    for (size_t bin = simt::lane(); bin < segment->bins; bin += RS_WARP)
        seen += rt_pair_is_empty(node->cells[segment->first_cell + bin]) ? 0 : 1;
    seen = simt::warp_sum(seen);
    if (simt::lane() == 0)
        batch.seen[item] = (uint32_t)seen;
}

/* By all lanes. */
RS_DEVICE uint32_t next_seen_bin(const segment_scan<plain_sum> &scan, uint32_t bin)
{
    for (size_t first = bin + 1; first < scan.places; first += RS_WARP) {
        const bool seen = !rt_pair_is_empty(scan.at(first + simt::lane()).pair);
        const unsigned lanes = simt::ballot(seen);
        if (lanes != 0)
            return (uint32_t)first + (uint32_t)__ffs((int)lanes) - 1;
    }
    return scan.places;
}

/* A block for each node. */
RS_ROOMY_KERNEL choose_splits(answer *answers, bool *apart, size_t most_levels, offers offered,
                              batch_view batch)
{
    const size_t node = blockIdx.x, first_item = node * offered.per_node;
    const size_t last = offered.place_of(first_item + offered.per_node - 1);
    const better_split better;
    rt_split best = {};
    for (size_t o = offered.place_of(first_item) + threadIdx.x; o <= last; o += blockDim.x)
        best = better(best, offered.at[o]);
    best = simt::block_reduce(simt::shared<simt::per_warp<rt_split>>(), best, better);

    uint32_t next_bin = 0;
    if (best.gain > 0) {
        const segment_scan<plain_sum> scan(batch, node, best.segment);
        if (scan.segment.has_values && simt::warp() == 0)
            next_bin = next_seen_bin(scan, best.bin);
        if (scan.segment.one_hot || scan.segment.ordered)
            for (size_t place = threadIdx.x; place < scan.places; place += blockDim.x)
                apart[node * most_levels + scan.level_at(place)] =
                    rt_level_is_apart(&best, scan.segment.one_hot, place, scan.at(place).pair);
    }
    if (threadIdx.x == 0)
        answers[node] = {best, next_bin};
}

} // namespace

rt_status prepare_nodes(const rt_splitter *s, const batch_view &batch)
{
    const rt_context *context = s->histograms->context;
    if (batch.counted)
        RT_TRY(launch(count_rows, warps(context, batch.node_count * batch.segment_count), batch));
    if (batch.seen)
        RT_TRY(launch(count_levels, warps(context, batch.node_count * batch.segment_count), batch));
    return launch(order_levels, blocks(context, batch.node_count * s->ordered_count), batch,
                  workspace_of(s)->ordered.device, s->ordered_count);
}

rt_status answer_nodes(const rt_splitter *s, const batch_view &batch)
{
    const split_workspace *work = workspace_of(s);
    return launch(
        choose_splits,
        blocks(s->histograms->context, batch.node_count, sizeof(simt::per_warp<rt_split>)),
        work->answers.device, work->apart.device, s->most_levels, work->offered, batch);
}

} // namespace rt
