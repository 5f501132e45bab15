/* Histograms of bundles.
 *
 * An update reads, adds and writes one 16-byte cell, and is fast only while that cell is in L1.
 * So rows are taken a tile at a time, and each tile is swept once for every four lanes, whose
 * cells fit L1 together. A tile of scattered rows is first gathered into that order. */
#include "hist/bins/bin_rule.h"
#include "hist/histograms/cpu/item.h"
#include "hist/histograms/cpu/lanes.h"

enum { GROUP = 4, STRIDE_ROWS = 32 };

/* The part of the matrix and the gradients that an item reads of each row. */
typedef struct source {
    const rt_pair *pairs;
    const uint8_t *codes;
    size_t row_bytes, bytes;
} source;

static source source_of(const rt_build *b)
{
    const rt_matrix *matrix = b->histograms->matrix;
    const size_t first = rt_min(b->item.bundles.first, matrix->lanes);
    return (source){b->batch->gradients->pairs.host, matrix->by_row + first, matrix->row_bytes,
                    rt_min(b->item.bundles.count, matrix->lanes - first)};
}

RT_INLINE void prefetch_row(source from, size_t row)
{
    const uint8_t *codes = from.codes + row * from.row_bytes;
    __builtin_prefetch(&from.pairs[row]);
    for (size_t byte = 0; byte < from.bytes; byte += RT_CACHE_LINE)
        __builtin_prefetch(codes + byte);
    __builtin_prefetch(codes + from.bytes - (from.bytes > 0));
}

/* ---- Updates ---- */

/* Lanes that are swept together. Row i's code in lane k is codes[k][i * step]. */
typedef struct group {
    rt_pair *cells[GROUP];
    const uint8_t *codes[GROUP];
    size_t width, step;

    /* Rows of the next tile. A sweep leaves memory idle, so it asks for them as it goes. */
    source from;
    const uint32_t *next_rows;
    size_t next_count;
} group;

RT_INLINE void sweep_rows(rt_sum_type type, size_t width, const group *g, const rt_pair *pairs,
                          size_t first, size_t end)
{
#pragma GCC unroll 2
    for (size_t i = first; i < end; i++) {
        const rt_lanes term = rt_lanes_of(&pairs[i]);
        size_t code[GROUP];
        for (size_t k = 0; k < width; k++)
            code[k] = g->codes[k][i * g->step];
        for (size_t k = 0; k < width; k++)
            rt_add_to_cell(type, &g->cells[k][code[k]], term);
    }
}

RT_INLINE void sweep_width(rt_sum_type type, size_t width, size_t step, group g,
                           const rt_pair *pairs, size_t count)
{
    g.step = step;
    const size_t strides = g.next_count ? count / STRIDE_ROWS : 0;
    const size_t each = rt_ceil_div(g.next_count, rt_max(strides, 1));
    for (size_t s = 0, next = 0; s < strides; s++) {
        for (const size_t end = rt_min(next + each, g.next_count); next < end; next++)
            prefetch_row(g.from, g.next_rows[next]);
        sweep_rows(type, width, &g, pairs, s * STRIDE_ROWS, (s + 1) * STRIDE_ROWS);
    }
    sweep_rows(type, width, &g, pairs, strides * STRIDE_ROWS, count);
}

RT_INLINE void sweep_as(rt_sum_type type, const group *g, const rt_pair *pairs, size_t count)
{
    if (g->width == 4 && g->step == 1)
        sweep_width(type, 4, 1, *g, pairs, count);
    else if (g->width == 4)
        sweep_width(type, 4, sizeof(uint32_t), *g, pairs, count);
    else if (g->width == 3)
        sweep_width(type, 3, g->step, *g, pairs, count);
    else if (g->width == 2)
        sweep_width(type, 2, g->step, *g, pairs, count);
    else if (g->width == 1)
        sweep_width(type, 1, g->step, *g, pairs, count);
}

/* Inlined, its loops would run short of registers. */
__attribute__((noinline)) static void sweep(rt_sum_type type, const group *g, const rt_pair *pairs,
                                            size_t count)
{
    RT_WITH_SUM_TYPE(type, sweep_as, g, pairs, count);
}

/* The bins are fetched first, so that their loads wait for no update. */
RT_INLINE void sweep_wide_as(rt_sum_type type, rt_pair *cells, rt_bundle wide, const uint32_t *rows,
                             const rt_pair *pairs, rt_range tile)
{
    uint32_t bins[RT_MOST_TILE_ROWS];
    for (size_t i = 0; i < tile.count; i++)
        bins[i] =
            rt_bin_at(wide.codes, wide.log_width, rows ? rows[tile.first + i] : tile.first + i);
#pragma GCC unroll 4
    for (size_t i = 0; i < tile.count; i++)
        rt_add_to_cell(type, &cells[bins[i]], rt_lanes_of(&pairs[i]));
}

/* ---- From codes to bins ---- */

/* `of_values` has the sums of each value of the digit. */
RT_INLINE void deliver_members(rt_sum_type type, const rt_delivery *d, const rt_digit *digit,
                               const rt_pair *of_values, rt_pair total)
{
    const rt_matrix *matrix = d->build->histograms->matrix;
    const rt_pair *next = of_values + 1;
    for (const size_t *s = digit->segments; s < digit->segments + digit->count; s++) {
        const rt_segment *segment = &matrix->cuts->segments[*s];
        const size_t zero_bin = matrix->columns[*s].zero_bin;
        rt_pair sums[RT_BYTE_CODES + 1], rest = total;
        sums[segment->bins] = (rt_pair){0};
        for (size_t bin = 0; bin < rt_used_bins(segment); bin++)
            if (bin != zero_bin)
                rest = rt_pair_subtract(type, rest, sums[bin] = *next++);
        sums[zero_bin] = digit->count == 1 ? of_values[0] : rest;
        rt_deliver(d, *s, sums);
    }
}

/* Takes the digits from the lowest. Adding over each leaves the sums of the codes without it. */
RT_INLINE void unbundle(rt_sum_type type, const rt_delivery *d, const rt_bundle *bundle,
                        rt_pair *cells)
{
    size_t count = bundle->code_count;
    for (const rt_digit *digit = bundle->digits; count > 1; digit++) {
        _Alignas(rt_lanes) rt_pair of_values[RT_BYTE_CODES];
        rt_lanes total = {0};
        memset(of_values, 0, digit->radix * sizeof *of_values);
        count /= digit->radix;
        for (size_t higher = 0; higher < count; higher++) {
            rt_lanes sum = {0};
            for (size_t value = 0; value < digit->radix; value++) {
                const rt_lanes cell = rt_lanes_of(&cells[higher * digit->radix + value]);
                rt_add_to_cell(type, &of_values[value], cell);
                sum = rt_lanes_add(type, sum, cell);
            }
            cells[higher] = rt_pair_of(sum);
            total = rt_lanes_add(type, total, sum);
        }
        deliver_members(type, d, digit, of_values, rt_pair_of(total));
    }
    memset(cells, 0, bundle->code_count * sizeof *cells);
}

/* `cells` are those of the first of the bundles. */
static void deliver_bundles(const rt_build *b, rt_range bundles, rt_pair *cells)
{
    const rt_histograms *h = b->histograms;
    const rt_delivery d = rt_begin_delivery(b, bundles.first - b->item.bundles.first);
    for (size_t i = bundles.first; i < bundles.first + bundles.count; i++) {
        const rt_bundle *bundle = &h->matrix->bundles[i];
        const size_t segment = bundle->digits->segments[0];
        if (h->matrix->columns[segment].bin_of_code)
            RT_WITH_SUM_TYPE(h->sums, unbundle, &d, bundle, cells);
        else
            rt_deliver(&d, segment, cells);
        cells += b->space->cells_before[i + 1] - b->space->cells_before[i];
    }
    rt_end_delivery(&d);
}

/* ---- Tiles ---- */

static void gather_tile(const rt_build *b, const uint32_t *rows, size_t count, bool prefetched)
{
    const source from = source_of(b);
    const size_t quad_stride = b->space->quad_stride;
    rt_pair *gathered = b->own.pairs;
    for (size_t first = 0; first < count; first += RT_GATHER_ROWS) {
        const size_t end = rt_min(first + RT_GATHER_ROWS, count);
        for (size_t i = first; i < end; i++) {
            if (!prefetched)
                prefetch_row(from, rows[rt_min(i + RT_GATHER_ROWS, count - 1)]);
            gathered[i] = from.pairs[rows[i]];
        }
        for (size_t byte = 0; byte < from.bytes; byte += RT_SLICE_LANES)
            b->space->gather_slice(b->own.quads + byte / 4 * quad_stride + first, quad_stride,
                                   from.codes + byte, from.row_bytes, rows + first, end - first);
    }
}

static bool is_drawn(const rt_build *b, const rt_bundle *bundle)
{
    for (const rt_digit *d = bundle->digits; d < bundle->digits + bundle->digit_count; d++)
        for (size_t i = 0; i < d->count; i++)
            if (rt_is_drawn(b, d->segments[i]))
                return true;
    return false;
}

/* After the last tile, each group is delivered while it is in L1. If that tile is the only one, the
 * next group takes the same cells. */
static void add_tile(const rt_build *b, rt_range tile, rt_range next)
{
    const rt_histograms *h = b->histograms;
    const uint32_t *rows = b->batch->rows;
    const rt_pair *pairs = rows ? b->own.pairs : b->batch->gradients->pairs.host + tile.first;
    if (rows)
        gather_tile(b, rows + tile.first, tile.count, tile.first > b->item.rows.first);

    const size_t *before = b->space->cells_before;
    const size_t first = b->item.bundles.first, end = first + b->item.bundles.count;
    for (size_t i = first; i < end;) {
        const size_t leader = i, base = before[tile.count == b->item.rows.count ? leader : first];
        group g = {.step = rows ? sizeof *b->own.quads : 1};
        for (; i < end && g.width < GROUP; i++) {
            const rt_bundle *bundle = &h->matrix->bundles[i];
            rt_pair *cells = b->own.cells + (before[i] - base);
            if (b->batch->mask && !is_drawn(b, bundle))
                continue;
            if (bundle->log_width > 0) {
                RT_WITH_SUM_TYPE(h->sums, sweep_wide_as, cells, *bundle, rows, pairs, tile);
                continue;
            }
            const uint32_t *quad = b->own.quads + (i - first) / 4 * b->space->quad_stride;
            g.cells[g.width] = cells;
            g.codes[g.width++] = rows ? (const uint8_t *)quad + (i - first) % 4
                                      : (const uint8_t *)bundle->codes + tile.first;
        }
        if (rows) {
            const size_t done = next.count * (leader - first) / (end - first);
            g.from = source_of(b);
            g.next_rows = rows + next.first + done;
            g.next_count = next.count * (i - first) / (end - first) - done;
        }
        sweep(h->sums, &g, pairs, tile.count);
        if (!next.count)
            deliver_bundles(b, (rt_range){leader, i - leader},
                            b->own.cells + (before[leader] - base));
    }
}

void rt_build_bundles(const rt_build *b)
{
    const size_t tiles = rt_max(rt_ceil_div(b->item.rows.count, b->space->tile_rows), 1);
    for (size_t t = 0; t < tiles; t++) {
        rt_range tile = rt_part_of(b->item.rows.count, tiles, t);
        tile.first += b->item.rows.first;
        const size_t next = t + 1 < tiles ? rt_part_of(b->item.rows.count, tiles, t + 1).count : 0;
        add_tile(b, tile, (rt_range){tile.first + tile.count, next});
    }
}
