/* Dividing a batch of histograms into items (item.h), which all run in one loop.
 *
 * A node with much of the batch's work has its rows divided, if each part then has enough updates
 * to pay for its delivery. Failing that, its bundles are, and each item gathers all the rows. */
#include "hist/histograms/cpu/item.h"

enum {
    ITEM_CELLS = 1 << 18, /* of its bundles, unless it has only one */
    LEAST_PART_ROWS = 8192,
    LEAST_CELL_UPDATES = 4, /* in a part */
    LEAST_ITEM_BUNDLES = 4,
    ITEMS_PER_THREAD = 4,
    PACKED_ENTRY_COST = 8,
    LISTED_BEYOND = 64 /* room after the list of touched cells */
};

static size_t cells_of(const rt_build_space *space, rt_range bundles)
{
    return space->cells_before[bundles.first + bundles.count] - space->cells_before[bundles.first];
}

/* The most bundles from `first` on that one item may have. The blocks of a long row are even. */
static rt_range block_from(const rt_histograms *h, size_t first)
{
    const size_t left = h->matrix->bundle_count - first;
    const size_t even = rt_ceil_div(left, rt_ceil_div(left, RT_ITEM_BUNDLES));
    rt_range block = {first, rt_min(rt_ceil_div(even, RT_SLICE_LANES) * RT_SLICE_LANES, left)};
    while (block.count > 1 && cells_of(h->work, block) > ITEM_CELLS)
        block.count /= 2;
    return block;
}

rt_status rt_cpu_prepare(rt_histograms *h)
{
    const rt_matrix *matrix = h->matrix;
    rt_build_space *space = h->work = RT_NEW(&h->arena, rt_build_space, 1);
    RT_TRY(rt_arena_status(&h->arena));
    space->threads = RT_NEW(&h->arena, rt_thread_space, rt_threads(h->context));
    space->cells_before = RT_NEW(&h->arena, size_t, matrix->bundle_count + 1);
    RT_TRY(rt_arena_status(&h->arena));
    space->gather_slice = rt_hist_kernels_for(h->context).gather_slice;
    for (size_t i = 0; i < RT_DELIVERY_LOCKS; i++)
        space->locks[i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    for (size_t b = 0; b < matrix->bundle_count; b++) /* one more, for unused missing values */
        space->cells_before[b + 1] = space->cells_before[b] + matrix->bundles[b].code_count + 1;
    size_t cells = 0, packed_cells = 0;
    for (size_t b = 0; b < matrix->bundle_count; b += block_from(h, b).count)
        cells = rt_max(cells, cells_of(space, block_from(h, b)));
    for (size_t p = 0; p < matrix->panel_count; p++) {
        cells = rt_max(cells, matrix->panels[p].cells.count);
        packed_cells = matrix->packed ? cells : 0;
    }

    const size_t quads = rt_min(matrix->row_bytes, RT_ITEM_BUNDLES) / 4;
    const size_t fitting = rt_tile_cache_bytes() / 4 / (sizeof(rt_pair) + 4 * quads);
    space->tile_rows = rt_min(fitting, RT_MOST_TILE_ROWS) / RT_GATHER_ROWS * RT_GATHER_ROWS;
    space->quad_stride = space->tile_rows + RT_CACHE_LINE / sizeof(uint32_t);
    for (size_t t = 0; t < rt_threads(h->context); t++)
        space->threads[t] =
            (rt_thread_space){.cells = RT_NEW(&h->arena, rt_pair, cells),
                              .pairs = RT_NEW(&h->arena, rt_pair, space->tile_rows),
                              .quads = RT_NEW(&h->arena, uint32_t, quads * space->quad_stride),
                              .touched = RT_NEW(&h->arena, uint64_t, rt_ceil_div(packed_cells, 64)),
                              .listed = RT_NEW(&h->arena, uint32_t, packed_cells + LISTED_BEYOND),
                              .matches = RT_NEW(&h->arena, uint32_t, packed_cells)};
    return rt_arena_status(&h->arena);
}

typedef struct planner {
    rt_histograms *histograms;
    size_t share; /* the updates that one item should have */
    size_t items, stripes;
} planner;

/* The updates that a row is expected to make in a panel, by their cost. */
static size_t updates_in(const rt_panel *panel, const rt_matrix *matrix)
{
    return rt_ceil_div(panel->entries, rt_max(matrix->rows, 1)) *
           (matrix->packed ? PACKED_ENTRY_COST : 1);
}

static size_t count_parts(const planner *p, size_t rows, size_t row_updates, size_t cells)
{
    const size_t parts =
        rt_ceil_div(rows * row_updates, rt_max(p->share, LEAST_CELL_UPDATES * cells));
    return rt_max(rt_min(parts, rows / LEAST_PART_ROWS), 1);
}

static rt_status add_items(planner *p, rt_item whole, size_t parts)
{
    rt_build_space *space = p->histograms->work;
    RT_TRY(RT_RESERVE(&p->histograms->arena, space->items, p->items + parts));
    whole.first_stripe = parts > 1 ? p->stripes : SIZE_MAX;
    p->stripes += parts > 1 ? RT_ITEM_BUNDLES : 0;
    for (whole.part = 0; whole.part < parts; whole.part++) {
        rt_item *item = &space->items[p->items++];
        *item = whole;
        item->rows = rt_part_of(whole.rows.count, parts, whole.part);
        item->rows.first += whole.rows.first;
    }
    return RT_OK;
}

static rt_status plan_block(planner *p, rt_item whole, rt_range block)
{
    const size_t cells = cells_of(p->histograms->work, block);
    const size_t parts = count_parts(p, whole.rows.count, block.count, cells);
    const size_t cost = whole.rows.count * block.count + cells,
                 of_thread = ITEMS_PER_THREAD * p->share;
    const size_t groups = rt_ceil_div(block.count, LEAST_ITEM_BUNDLES);
    const size_t pieces = rt_min(rt_max((cost / parts + of_thread / 2) / of_thread, 1), groups);
    for (size_t piece = 0; piece < pieces; piece++) {
        const rt_range own = rt_part_of(groups, pieces, piece);
        const size_t first = own.first * LEAST_ITEM_BUNDLES;
        whole.bundles = (rt_range){block.first + first,
                                   rt_min(own.count * LEAST_ITEM_BUNDLES, block.count - first)};
        RT_TRY(add_items(p, whole, parts));
    }
    return RT_OK;
}

static rt_status plan_task(planner *p, size_t task, rt_range rows)
{
    const rt_histograms *h = p->histograms;
    const rt_matrix *matrix = h->matrix;
    for (size_t b = 0; b < matrix->bundle_count; b += block_from(h, b).count)
        RT_TRY(plan_block(p, (rt_item){.task = task, .rows = rows}, block_from(h, b)));
    for (size_t i = 0; i < matrix->panel_count; i++) {
        const rt_panel *panel = &matrix->panels[i];
        const size_t parts =
            count_parts(p, rows.count, updates_in(panel, matrix), panel->cells.count);
        RT_TRY(add_items(p, (rt_item){.task = task, .rows = rows, .panel = panel},
                         matrix->packed ? 1 : parts));
    }
    return RT_OK;
}

static size_t cost_of(const rt_histograms *h, const rt_histogram_batch *batch)
{
    const rt_matrix *matrix = h->matrix;
    size_t rows = 0, row_updates = matrix->bundle_count, cells = h->own_cells.count;
    for (size_t t = 0; t < batch->count; t++)
        rows += batch->tasks[t].count;
    for (size_t p = 0; p < matrix->panel_count; p++) {
        row_updates += updates_in(&matrix->panels[p], matrix);
        cells += matrix->packed ? matrix->panels[p].count : 0;
    }
    return rows * row_updates + batch->count * cells;
}

static void build_item(void *whole, size_t index, size_t thread)
{
    rt_build b = *(const rt_build *)whole;
    b.own = b.space->threads[thread];
    b.item = b.space->items[index];
    if (!b.item.panel)
        rt_build_bundles(&b);
    else if (b.histograms->matrix->packed)
        rt_pack_panel(&b);
    else
        rt_build_panel(&b);
}

rt_status rt_cpu_build(rt_histograms *h, const rt_histogram_batch *batch)
{
    rt_build_space *space = h->work;
    const size_t cost = cost_of(h, batch),
                 felt = rt_max(cost, rt_cost_of_cells(h, h->own_cells.count));
    const size_t items =
        rt_worth_sharing(h->context, felt) ? rt_threads(h->context) * ITEMS_PER_THREAD : 1;
    planner p = {.histograms = h, .share = cost / items + 1};
    for (size_t t = 0; t < batch->count; t++)
        RT_TRY(plan_task(&p, t, (rt_range){batch->tasks[t].first, batch->tasks[t].count}));
    RT_TRY(RT_RESERVE(&h->arena, space->delivered, p.stripes));
    memset(space->delivered, 0, p.stripes * sizeof *space->delivered);
    rt_parallel_for_cost(h->context, p.items, felt, build_item,
                         &(rt_build){.histograms = h, .batch = batch, .space = space});
    return rt_arena_status(&h->spare_room.arena);
}
