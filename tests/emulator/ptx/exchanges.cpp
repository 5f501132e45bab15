/* Shuffles and votes. The scheduler has brought all of a warp's lanes to them. */
#include "ptx/types.h"

namespace emulator::ptx
{
namespace
{

void require_whole_warp(const warp_state &warp, const instruction &in)
{
    for (const uint64_t members : warp[in.operands[in.count - 1]])
        if ((mask)members != all_lanes)
            throw fault("exchanges among part of a warp");
}

/* shfl.sync.idx result|in_range, value, source, segments, members */
void shuffle(const warp_state &warp, const instruction &in, mask lanes)
{
    require_whole_warp(warp, in);
    if ((uint32_t)warp[in.operands[4]][0] != warp_lanes - 1)
        throw fault("shuffles within segments of a warp");
    const row &values = warp[in.operands[2]], &sources = warp[in.operands[3]];
    row results;
    for (unsigned lane = 0; lane < warp_lanes; lane++)
        results[lane] = values[sources[lane] % warp_lanes];
    warp.write(in.operands[0], results, lanes);
    warp[in.operands[1]].fill(1);
}

/* vote.sync.ballot result, predicate, members */
void ballot(const warp_state &warp, const instruction &in, mask /* lanes */)
{
    require_whole_warp(warp, in);
    warp[in.operands[0]].fill(lanes_where(warp[in.operands[1]]));
}

} // namespace

operation exchange_for(const statement &s)
{
    return has(s, "idx") && s.operands[0].size() == 2 ? shuffle
           : has(s, "ballot")                         ? ballot
                                                      : nullptr;
}

} // namespace emulator::ptx
