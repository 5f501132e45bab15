/* The device-wide evaluator: one segmented scan over every (node, feature, bin) of the batch, cut
 * into equal tiles that ignore where segments begin. It reduces, then scans:
 *
 *  1. Each tile sums the cells of the segment that it leaves open.
 *  2. A segmented scan over the tiles turns those sums into each tile's carry.
 *  3. Each tile scans from its carry, and offers its splits to their nodes.
 *  4. The offers are reduced to one for each node. */
#include "split/cpu/cpu.h"

enum { MIN_TILE_CELLS = 2048, TILES_PER_THREAD = 8 };

struct rt_tile {
    rt_pair open_sum, carry;
    bool has_head; /* the open segment begins in this tile */
};

typedef struct flat_scan {
    const rt_splitter *splitter;
    size_t cells, tile_cells;
} flat_scan;

typedef struct cursor {
    size_t node, segment, place;
} cursor;

static cursor locate(const rt_cuts *cuts, size_t position)
{
    const size_t cell = position % cuts->cells;
    size_t low = 0, high = cuts->segment_count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (cuts->segments[middle].first_cell <= cell)
            low = middle;
        else
            high = middle;
    }
    return (cursor){position / cuts->cells, low, cell - cuts->segments[low].first_cell};
}

static void order_segment(void *splitter, size_t item, size_t thread)
{
    const rt_splitter *s = splitter;
    const size_t node = item / s->ordered_count, segment = s->ordered[item % s->ordered_count];
    if (rt_may_split(&s->nodes[node], segment))
        rt_order_levels(s, node, segment, thread);
}

/* It has no places if the node may not split the segment. */
static rt_stretch stretch_at(const rt_splitter *s, cursor at, size_t count)
{
    if (!rt_may_split(&s->nodes[at.node], at.segment))
        return (rt_stretch){.node = at.node, .segment = at.segment};
    const rt_cells cells = rt_whole_cells(s->histograms, s->nodes[at.node].slot, at.segment);
    return (rt_stretch){at.node, at.segment, cells, {at.place, count}};
}

static void sum_open_segment(void *job, size_t index, size_t thread)
{
    (void)thread;
    const flat_scan *flat = job;
    const rt_splitter *s = flat->splitter;
    const cursor next = locate(s->cuts, (index + 1) * flat->tile_cells);
    const size_t length = rt_min(next.place, flat->tile_cells);
    struct rt_tile *tile = &rt_space_of(s)->tiles[index];
    tile->has_head = next.place <= flat->tile_cells;
    const rt_stretch open =
        stretch_at(s, (cursor){next.node, next.segment, next.place - length}, length);
    tile->open_sum = rt_scan_sum(s, &open);
}

static void scan_tile(void *job, size_t index, size_t thread)
{
    const flat_scan *flat = job;
    const rt_splitter *s = flat->splitter;
    const rt_range tile = rt_block_of(flat->cells, flat->tile_cells, index);
    cursor at = locate(s->cuts, tile.first);
    rt_pair carry = rt_space_of(s)->tiles[index].carry;

    for (size_t left = tile.count; left > 0;) {
        /* The cell of missing values ends its segment, and is not itself a candidate. */
        const size_t bins_left = s->cuts->segments[at.segment].bins - at.place;
        const rt_stretch stretch = stretch_at(s, at, rt_min(left, bins_left));
        rt_scan_stretch(rt_best_of(s, at.node, thread), s, &stretch, carry, thread);
        left -= rt_min(left, bins_left + 1);
        carry = (rt_pair){0};
        at = at.segment + 1 < s->cuts->segment_count ? (cursor){at.node, at.segment + 1, 0}
                                                     : (cursor){at.node + 1, 0, 0};
    }
}

rt_status rt_scan_device_wide(rt_splitter *s)
{
    const rt_context *context = s->histograms->context;
    flat_scan flat = {s, s->node_count * s->cuts->cells, s->tile_cells};
    if (!flat.tile_cells)
        flat.tile_cells =
            rt_max(rt_ceil_div(flat.cells, rt_threads(context) * TILES_PER_THREAD), MIN_TILE_CELLS);
    const size_t count = rt_ceil_div(flat.cells, flat.tile_cells);
    RT_TRY(RT_RESERVE(&s->arena, rt_space_of(s)->tiles, count + 1));
    struct rt_tile *tiles = rt_space_of(s)->tiles;

    rt_parallel_for(context, s->node_count * s->ordered_count, order_segment, s);
    rt_parallel_for_cost(context, rt_max(count, 1) - 1,
                         rt_cost_of_cells(s->histograms, rt_min(count * s->most_bins, flat.cells)),
                         sum_open_segment, &flat);
    tiles[0].carry = (rt_pair){0};
    for (size_t t = 0; t + 1 < count; t++)
        tiles[t + 1].carry = tiles[t].has_head
                                 ? tiles[t].open_sum
                                 : rt_pair_add(s->summary.sums, tiles[t].carry, tiles[t].open_sum);
    rt_parallel_for_cost(context, count, rt_cost_of_cells(s->histograms, flat.cells), scan_tile,
                         &flat);
    return RT_OK;
}
