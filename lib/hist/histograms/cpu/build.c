/* Histograms on the CPU.
 *
 * An update reads, adds and writes one 16-byte cell, and is fast only while that cell is in L1.
 * So rows are taken a tile at a time, and each tile is swept once for every four features, whose
 * cells fit L1 together. A tile of scattered rows is first gathered into that order.
 *
 * A work item is some of one node's rows and one panel of segments. Where a node's rows are
 * divided, each item fills private cells, and then adds them to the node's. Sparse panels
 * are filled in sparse.c. */
#include "hist/bins/bin_rule.h"
#include "hist/histograms/cpu/cpu.h"
#include "hist/histograms/cpu/lanes.h"

#include <pthread.h>

enum {
    GROUP = 4,
    PANEL_QUADS = (RT_PANEL_SEGMENTS + RT_SLICE_LANES) / 4, /* a panel may start inside a slice */
    GATHER_ROWS = 32, /* gathered while as many more are prefetched */
    MIN_PART_ROWS = 8192,
    MIN_UPDATES_PER_CELL = 4, /* of a part, to pay for its private cells */
    ITEMS_PER_THREAD = 4,
    STRIPES = 32, /* of a panel, which as many threads can merge at once */
    LOCKS = 8 * STRIPES
};

typedef struct thread_space {
    rt_pair *pairs;  /* of a tile's rows */
    uint32_t *quads; /* their bins, by rt_gather_slice */
    rt_pair *cells;  /* of a panel */
} thread_space;

typedef struct work_item {
    size_t task, panel;
    rt_range rows;
    size_t part, parts; /* items that add to the same cells */
} work_item;

typedef struct workspace {
    size_t tile_rows, quad_stride;
    thread_space *threads;
    work_item *items;
    struct {
        _Alignas(RT_CACHE_LINE) pthread_mutex_t mutex;
    } locks[LOCKS];
} workspace;

static workspace *work_of(const rt_histograms *histograms)
{
    return histograms->work;
}

typedef struct build_job {
    const rt_histograms *histograms;
    const rt_histogram_batch *batch;
    rt_gather_slice *gather_slice;
} build_job;

rt_status rt_cpu_prepare(rt_histograms *h)
{
    workspace *work = h->work = RT_NEW(&h->arena, workspace, 1);
    thread_space *threads = RT_NEW(&h->arena, thread_space, rt_threads(h->context));
    RT_TRY(rt_arena_status(&h->arena));

    size_t panel_cells = 0;
    for (size_t p = 0; p < h->matrix->panel_count; p++)
        panel_cells = rt_max(panel_cells, h->matrix->panels[p].cells.count);
    const size_t quads = rt_min(h->matrix->row_bytes / 4, PANEL_QUADS);
    const size_t fitting = rt_tile_cache_bytes() / 4 / (sizeof(rt_pair) + 4 * quads);
    work->tile_rows = rt_min(fitting, 4096) / GATHER_ROWS * GATHER_ROWS;
    work->quad_stride = work->tile_rows + RT_CACHE_LINE / sizeof(uint32_t);
    work->threads = threads;
    for (size_t t = 0; t < rt_threads(h->context); t++)
        threads[t] = (thread_space){RT_NEW(&h->arena, rt_pair, work->tile_rows),
                                    RT_NEW(&h->arena, uint32_t, quads * work->quad_stride),
                                    RT_NEW(&h->arena, rt_pair, panel_cells)};
    for (size_t i = 0; i < LOCKS; i++)
        work->locks[i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return rt_arena_status(&h->arena);
}

/* ---- Updates ---- */

/* Narrow features that are swept together. Row i's bin of feature k is bins[k][i * step]. */
typedef struct group {
    rt_pair *cells[GROUP];
    const uint8_t *bins[GROUP];
    size_t width, step;
} group;

RT_INLINE void sweep_width(rt_sum_type type, size_t width, group g, const rt_pair *pairs,
                           size_t count)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const rt_lanes term = rt_lanes_of(&pairs[i]);
        size_t bin[GROUP];
        for (size_t k = 0; k < width; k++)
            bin[k] = g.bins[k][i * g.step];
        for (size_t k = 0; k < width; k++)
            rt_add_to_cell(type, &g.cells[k][bin[k]], term);
    }
}

RT_INLINE void sweep_as(rt_sum_type type, const group *g, const rt_pair *pairs, size_t count)
{
    if (g->width == 4)
        sweep_width(type, 4, *g, pairs, count);
    else if (g->width == 3)
        sweep_width(type, 3, *g, pairs, count);
    else if (g->width == 2)
        sweep_width(type, 2, *g, pairs, count);
    else if (g->width == 1)
        sweep_width(type, 1, *g, pairs, count);
}

static void sweep(rt_sum_type type, const group *g, const rt_pair *pairs, size_t count)
{
    RT_WITH_SUM_TYPE(type, sweep_as, g, pairs, count);
}

RT_INLINE void sweep_wide_as(rt_sum_type type, rt_pair *cells, rt_bin_column column,
                             const uint32_t *rows, const rt_pair *pairs, rt_range tile)
{
    for (size_t i = 0; i < tile.count; i++) {
        const size_t row = rows ? rows[tile.first + i] : tile.first + i;
        rt_add_to_cell(type, &cells[rt_bin_at(column.bins, column.log_width, row)],
                       rt_lanes_of(&pairs[i]));
    }
}

RT_INLINE void merge_as(rt_sum_type type, rt_pair *into, const rt_pair *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rt_add_to_cell(type, &into[i], rt_lanes_of(&cells[i]));
}

/* ---- Tiles ---- */

/* The bytes of a row that hold a panel's narrow bins, widened to whole slices. */
static rt_range bytes_of_panel(const rt_matrix *matrix, const rt_panel *panel)
{
    const rt_bin_column *first = &matrix->columns[panel->segments[0]];
    const rt_bin_column *last = &matrix->columns[panel->segments[panel->count - 1]];
    const size_t begin = first->lane / RT_SLICE_LANES;
    const size_t end = rt_ceil_div(last->lane + rt_has_lane(last), RT_SLICE_LANES);
    return (rt_range){begin * RT_SLICE_LANES, (end - begin) * RT_SLICE_LANES};
}

static void gather_tile(const build_job *job, const thread_space *space, rt_range bytes,
                        const uint32_t *rows, size_t count)
{
    const size_t row_bytes = job->histograms->matrix->row_bytes;
    const size_t quad_stride = work_of(job->histograms)->quad_stride;
    const uint8_t *by_row = job->histograms->matrix->by_row + bytes.first;
    const rt_pair *pairs = job->batch->gradients->pairs.host;

    for (size_t first = 0; first < count; first += GATHER_ROWS) {
        const size_t end = rt_min(first + GATHER_ROWS, count);
        for (size_t i = first; i < end; i++) {
            const size_t ahead = rows[rt_min(i + GATHER_ROWS, count - 1)];
            __builtin_prefetch(&pairs[ahead]);
            for (size_t byte = 0; byte < bytes.count; byte += RT_CACHE_LINE)
                __builtin_prefetch(by_row + ahead * row_bytes + byte);
            __builtin_prefetch(by_row + ahead * row_bytes + bytes.count - 1);
            space->pairs[i] = pairs[rows[i]];
        }
        for (size_t byte = 0; byte < bytes.count; byte += RT_SLICE_LANES)
            job->gather_slice(space->quads + byte / 4 * quad_stride + first, quad_stride,
                              by_row + byte, row_bytes, rows + first, end - first);
    }
}

/* `cells` are those of the panel. */
static void add_tile(const build_job *job, const thread_space *space, rt_pair *cells,
                     const rt_panel *panel, rt_range tile)
{
    const rt_histograms *h = job->histograms;
    const uint32_t *rows = job->batch->rows;
    const rt_range bytes = bytes_of_panel(h->matrix, panel);
    const rt_pair *pairs = rows ? space->pairs : job->batch->gradients->pairs.host + tile.first;
    if (rows)
        gather_tile(job, space, bytes, rows + tile.first, tile.count);

    group g = {.step = rows ? sizeof *space->quads : 1};
    for (size_t i = 0; i < panel->count; i++) {
        const size_t s = panel->segments[i];
        if (job->batch->mask && !job->batch->mask[s])
            continue;
        const rt_bin_column *column = &h->matrix->columns[s];
        rt_pair *own = cells + rt_cells_in_panel(h->matrix, panel, s).first;
        if (!rt_has_lane(column)) {
            RT_WITH_SUM_TYPE(h->sums, sweep_wide_as, own, *column, rows, pairs, tile);
            continue;
        }
        const size_t byte = column->lane - bytes.first;
        const uint32_t *quad = space->quads + byte / 4 * work_of(h)->quad_stride;
        g.cells[g.width] = own;
        g.bins[g.width] =
            rows ? (const uint8_t *)quad + byte % 4 : (const uint8_t *)column->bins + tile.first;
        if (++g.width == GROUP) {
            sweep(h->sums, &g, pairs, tile.count);
            g.width = 0;
        }
    }
    sweep(h->sums, &g, pairs, tile.count);
}

static void add_dense(const build_job *job, const thread_space *space, rt_pair *cells,
                      const rt_panel *panel, rt_range stretch)
{
    const size_t tiles = rt_ceil_div(stretch.count, work_of(job->histograms)->tile_rows);
    for (size_t t = 0; t < tiles; t++) {
        rt_range tile = rt_part_of(stretch.count, tiles, t);
        tile.first += stretch.first;
        add_tile(job, space, cells, panel, tile);
    }
}

/* ---- Work items ---- */

static void clear_panel(rt_pair *cells, const rt_matrix *matrix, const rt_panel *panel)
{
    for (size_t i = 0; i < panel->count; i++) {
        const rt_range own = rt_cells_in_panel(matrix, panel, panel->segments[i]);
        memset(cells + own.first, 0, own.count * sizeof *cells);
    }
}

/* Each part starts at another stripe, so that parts which end together do not queue. */
static void merge_panel(rt_pair *into, const rt_pair *cells, const rt_histograms *h,
                        const work_item *item)
{
    const rt_panel *panel = &h->matrix->panels[item->panel];
    const size_t stripes = rt_min(panel->count, STRIPES);
    for (size_t turn = 0; turn < stripes; turn++) {
        const size_t stripe = (item->part + turn) % stripes;
        const rt_range segments = rt_part_of(panel->count, stripes, stripe);
        pthread_mutex_t *lock =
            &work_of(h)->locks[((item->task + item->panel) * STRIPES + stripe) % LOCKS].mutex;
        pthread_mutex_lock(lock);
        for (size_t i = segments.first; i < segments.first + segments.count; i++) {
            const rt_range own = rt_cells_in_panel(h->matrix, panel, panel->segments[i]);
            RT_WITH_SUM_TYPE(h->sums, merge_as, into + own.first, cells + own.first, own.count);
        }
        pthread_mutex_unlock(lock);
    }
}

static rt_pair *cells_of_item(const build_job *job, const work_item *item)
{
    const rt_histograms *h = job->histograms;
    return rt_built_cells(h, job->batch, item->task) + h->matrix->panels[item->panel].cells.first;
}

static void clear_if_shared(void *job_, size_t index, size_t thread)
{
    (void)thread;
    const build_job *job = job_;
    const rt_matrix *matrix = job->histograms->matrix;
    const work_item *item = &work_of(job->histograms)->items[index];
    if (item->parts > 1 && item->part == 0)
        clear_panel(cells_of_item(job, item), matrix, &matrix->panels[item->panel]);
}

static void build_item(void *job_, size_t index, size_t thread)
{
    const build_job *job = job_;
    const rt_histograms *h = job->histograms;
    const work_item *item = &work_of(h)->items[index];
    const thread_space *space = &work_of(h)->threads[thread];
    const rt_panel *panel = &h->matrix->panels[item->panel];
    rt_pair *nodes = cells_of_item(job, item);
    rt_pair *cells = item->parts > 1 ? space->cells : nodes;

    clear_panel(cells, h->matrix, panel);
    if (panel->sparse)
        rt_cpu_add_sparse(cells, h, panel, job->batch, item->rows);
    else
        add_dense(job, space, cells, panel, item->rows);
    if (item->parts > 1)
        merge_panel(nodes, cells, h, item);
}

/* The updates that so many rows are expected to make in a panel. */
static size_t updates_of(size_t rows, const rt_panel *panel, const rt_matrix *matrix)
{
    return rows * rt_ceil_div(panel->updates, rt_max(matrix->rows, 1));
}

static size_t updates_of_batch(const rt_histograms *h, const rt_histogram_batch *batch)
{
    size_t rows = 0, updates = 0;
    for (size_t t = 0; t < batch->count; t++)
        rows += batch->tasks[t].count;
    for (size_t p = 0; p < h->matrix->panel_count; p++)
        updates += updates_of(rows, &h->matrix->panels[p], h->matrix);
    return updates;
}

static size_t count_parts(size_t rows, const rt_panel *panel, const rt_matrix *matrix, size_t share)
{
    const size_t part_updates = rt_max(share, MIN_UPDATES_PER_CELL * panel->cells.count);
    const size_t parts = rt_ceil_div(updates_of(rows, panel, matrix), part_updates);
    return rt_max(rt_min(parts, rt_ceil_div(rows, MIN_PART_ROWS)), 1);
}

rt_status rt_cpu_build(rt_histograms *h, const rt_histogram_batch *batch)
{
    const size_t updates = updates_of_batch(h, batch);
    const size_t cost = updates + batch->count * h->matrix->cuts->cells;
    const size_t share = rt_worth_sharing(h->context, cost)
                             ? rt_ceil_div(updates, rt_threads(h->context) * ITEMS_PER_THREAD)
                             : updates;
    size_t items = 0, shared_cells = 0;
    for (size_t t = 0; t < batch->count; t++) {
        const rt_histogram_task *task = &batch->tasks[t];
        for (size_t p = 0; p < h->matrix->panel_count; p++) {
            const rt_panel *panel = &h->matrix->panels[p];
            const size_t parts = count_parts(task->count, panel, h->matrix, share);
            RT_TRY(RT_RESERVE(&h->arena, work_of(h)->items, items + parts));
            shared_cells += parts > 1 ? panel->cells.count : 0;
            for (size_t part = 0; part < parts; part++) {
                rt_range stretch = rt_part_of(task->count, parts, part);
                stretch.first += task->first;
                work_of(h)->items[items++] = (work_item){t, p, stretch, part, parts};
            }
        }
    }
    build_job job = {h, batch, rt_hist_kernels_for(h->context).gather_slice};
    rt_parallel_for_cost(h->context, items, rt_cost_of_cells(h, shared_cells), clear_if_shared,
                         &job);
    rt_parallel_for_cost(h->context, items, cost, build_item, &job);
    return RT_OK;
}
