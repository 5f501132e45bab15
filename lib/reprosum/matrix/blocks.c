/* Dividing a product into blocks for the BLAS. A band of columns is loaded once, and workers then
 * take its blocks, each with memory of its own. */
#include "reprosum/job/memory.h"
#include "reprosum/job/openmp.h"
#include "reprosum/math/environment.h"
#include "reprosum/matrix/product.h"

enum {
    BLOCK_ROWS = 512,
    BAND_COLUMNS = 2048,
    LEAST_SHARED_ROWS = 128, /* the BLAS copies the columns for each block */
    SAMPLED_ONE_IN = 61,
    LONG_PASS_TERMS = 1 << 27
};

typedef struct plan {
    const rs_product *product;
    size_t workers;
    size_t down, across;  /* blocks in a band */
    size_t rows, columns; /* of a block, at most */
    rs_lines band;
    double *rooms; /* one for each worker */
    size_t room;
} plan;

static size_t ceiling_of(size_t count, size_t each)
{
    return (count + each - 1) / each;
}

/* The doubles for each entry and for each line of a block. */

static size_t sums_per_entry(const rs_product *p)
{
    return rs_is_sliced(p) ? 3 : p->rows.columns > RS_PANEL ? 2 : 1;
}

static size_t slices_per_line(const rs_product *p)
{
    return rs_is_sliced(p) ? 2 * rs_panel_stride(p) : 0;
}

/* The workers divide the rows, and the columns too if the rows are few. */
static plan make_plan(const rs_product *p, size_t band_columns)
{
    const size_t m = p->rows.rows, workers = p->blas->is_serial ? (size_t)p->threads : 1;
    plan made = {.product = p, .workers = workers, .down = ceiling_of(m, BLOCK_ROWS)};
    made.down = rs_min(ceiling_of(made.down, workers) * workers, ceiling_of(m, LEAST_SHARED_ROWS));
    made.across = rs_min(ceiling_of(workers, made.down), band_columns);
    made.rows = ceiling_of(m, made.down);
    made.columns = ceiling_of(band_columns, made.across);
    const size_t doubles = made.rows * rs_line_room(p) +
                           (made.rows + made.columns) * slices_per_line(p) +
                           (made.rows * sums_per_entry(p) + made.rows / 8 + 1) * made.columns;
    made.room = rs_padded_length(doubles);
    return made;
}

/* A threaded BLAS's idle threads spin on every core, so only a long pass gains by ours. */
static void refine(const plan *made, const rs_block *block)
{
    const rs_product *p = made->product;
    const rs_span rows = {0, block->rows->count};
    size_t doubts = 0;
    for (size_t i = 0; made->workers == 1 && i < rows.count * block->columns->count;
         i += SAMPLED_ONE_IN)
        doubts += block->doubts[i] ? SAMPLED_ONE_IN : 0;
    const size_t parts = doubts * block->rows->length < LONG_PASS_TERMS ? 1 : (size_t)p->threads;
#pragma omp parallel for schedule(static) num_threads(parts)
    for (size_t index = 0; index < parts; index++) {
        RS_DEFAULT_ENVIRONMENT();
        rs_refine(p, block, rs_part_of(rows, parts, index));
    }
}

static rs_status settle_block(const plan *made, size_t index, double *room)
{
    RS_DEFAULT_ENVIRONMENT();
    const rs_product *p = made->product;
    const rs_span own = rs_part_of((rs_span){0, p->rows.rows}, made->down, index / made->across);
    const size_t below =
        p->finisher && own.first > made->band.first ? own.first - made->band.first : 0;
    if (below >= made->band.count)
        return RS_OK;
    const rs_lines columns =
        rs_some_lines(made->band, rs_part_of((rs_span){below, made->band.count - below},
                                             made->across, index % made->across));
    if (!columns.count)
        return RS_OK;
    rs_lines rows = rs_lines_in(room, own.count, p);
    rs_lines_load(&rows, p, &p->rows, own.first, rs_is_sliced(p) ? RS_ROW_SLICES : RS_ALL_LEADING,
                  1);

    const size_t entries = rows.count * columns.count;
    double *slices = room + rows.count * rs_line_room(p);
    double *sums = slices + (rows.count + columns.count) * slices_per_line(p);
    const rs_block block = {.rows = &rows,
                            .columns = &columns,
                            .highs = rs_is_sliced(p) ? sums + 2 * entries : NULL,
                            .lows = sums,
                            .terms = sums + entries,
                            .slices = slices,
                            .doubts = (bool *)(sums + sums_per_entry(p) * entries)};
    RS_TRY(rs_estimate_block(p, &block));
    refine(made, &block);
    return RS_OK;
}

static rs_status settle_band(const plan *made)
{
    const size_t blocks = made->down * made->across;
    for (size_t index = 0; made->workers == 1 && index < blocks; index++)
        RS_TRY(settle_block(made, index, made->rooms));
    if (made->workers == 1)
        return RS_OK;
    rs_status status = RS_OK;
#pragma omp parallel for schedule(dynamic) num_threads(made->workers) reduction(max : status)
    for (size_t index = 0; index < blocks; index++)
        if (status == RS_OK)
            status =
                settle_block(made, index, made->rooms + (size_t)omp_get_thread_num() * made->room);
    return status;
}

rs_status rs_multiply_by_blas(const rs_product *p)
{
    const size_t n = p->columns.rows, width = ceiling_of(n, ceiling_of(n, BAND_COLUMNS));
    plan made = make_plan(p, width);
    made.workers = rs_min(made.workers, made.down * made.across);
    /* In one piece, which the allocator may keep for the next call. */
    RS_SCOPED void *memory =
        rs_allocate(made.workers * made.room + width * rs_line_room(p), sizeof(double));
    if (!memory)
        return RS_ERROR_MEMORY;
    made.rooms = memory;
    made.band = rs_lines_in(made.rooms + made.workers * made.room, width, p);
    for (size_t first = 0; first < n; first += width) {
        rs_lines_load(&made.band, p, &p->columns, first,
                      rs_is_sliced(p) ? RS_COLUMN_SLICES : RS_ALL_REST, (int)made.workers);
        RS_TRY(settle_band(&made));
    }
    return RS_OK;
}
