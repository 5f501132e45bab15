/* The public products, and those that are too thin for a BLAS. */
#include "reprosum/matrix/product.h"

#include "reprosum/job/memory.h"
#include "reprosum/math/environment.h"

enum {
    THIN_LINES = 16, /* of the longer side of a thin product, at a time */
    LEAST_BLAS_LINES = 8,
    LEAST_BLAS_ENTRIES = 256,
    TERMS_PER_ENTRY = 64, /* cost about as much as the rounding of one */
    TERMS_PER_SUMMED = 8  /* and as one term of a sum */
};

#define MOST_TERMS 0x1p40 /* the bounds take k 2^-52 to be small */

/* ---- Without the BLAS ---- */

/* A share of the longer side passes through the cache, against all of the shorter. */
static rs_status stream_lines(const rs_product *p, const rs_lines *kept, bool keeps_rows,
                              rs_span share)
{
    RS_DEFAULT_ENVIRONMENT();
    rs_matrix side = keeps_rows ? p->columns : p->rows;
    side.rows = share.first + share.count;
    RS_SCOPED void *memory =
        rs_allocate(rs_min(THIN_LINES, share.count), rs_line_room(p) * sizeof(double));
    if (!memory)
        return RS_ERROR_MEMORY;
    rs_lines own = rs_lines_in(memory, rs_min(THIN_LINES, share.count), p);
    const rs_block block = {.rows = keeps_rows ? kept : &own, .columns = keeps_rows ? &own : kept};
    for (size_t first = share.first; first < side.rows; first += own.count) {
        rs_lines_load(&own, p, &side, first, RS_ALL_LEADING, 1);
        rs_refine(p, &block, (rs_span){0, block.rows->count});
    }
    return RS_OK;
}

static rs_status multiply_directly(const rs_product *p)
{
    const bool keeps_rows = p->rows.rows < p->columns.rows;
    const rs_matrix *shorter = keeps_rows ? &p->rows : &p->columns;
    const rs_span longer = {0, keeps_rows ? p->columns.rows : p->rows.rows};
    RS_SCOPED void *memory = rs_allocate(shorter->rows, rs_line_room(p) * sizeof(double));
    if (!memory)
        return RS_ERROR_MEMORY;
    rs_lines kept = rs_lines_in(memory, shorter->rows, p);
    rs_lines_load(&kept, p, shorter, 0, RS_ALL_LEADING, 1);
    if (p->threads == 1)
        return stream_lines(p, &kept, keeps_rows, longer);
    bool done = true;
#pragma omp parallel for schedule(static) num_threads(p->threads) reduction(&& : done)
    for (int part = 0; part < p->threads; part++)
        done = stream_lines(p, &kept, keeps_rows,
                            rs_part_of(longer, (size_t)p->threads, (size_t)part)) == RS_OK &&
               done;
    return done ? RS_OK : RS_ERROR_MEMORY;
}

static bool repays_blas(const rs_product *p)
{
    const size_t m = p->rows.rows, n = p->columns.rows;
    return p->blas && p->options.rounding == RS_NEAREST && p->rows.columns &&
           rs_min(m, n) >= LEAST_BLAS_LINES && m * n >= LEAST_BLAS_ENTRIES;
}

rs_status rs_multiply(const rs_product *p)
{
    if (!p->rows.rows || !p->columns.rows)
        return RS_OK;
    RS_DEFAULT_ENVIRONMENT();
    return repays_blas(p) ? rs_multiply_by_blas(p) : multiply_directly(p);
}

/* ---- Arguments ---- */

static rs_status check_matrix(rs_matrix m)
{
    const bool is_empty = !m.rows || !m.columns;
    RS_TRY(rs_check_array((rs_array){m.data, is_empty ? 0 : m.rows, m.row_stride, m.type}));
    return rs_check_array((rs_array){m.data, is_empty ? 0 : m.columns, m.column_stride, m.type});
}

static const rs_matrix_kernels *kernels_for(rs_isa isa)
{
#ifdef __x86_64__
    if (isa == RS_ISA_AVX2 || isa == RS_ISA_AVX512)
        return isa == RS_ISA_AVX2 ? &rs_avx2_matrix_kernels : &rs_avx512_matrix_kernels;
#endif
    (void)isa;
    return &rs_portable_matrix_kernels;
}

rs_status rs_product_init(rs_product *p, void *c, rs_matrix a, rs_matrix b, size_t count,
                          const rs_blas *blas, const rs_options *options)
{
    RS_TRY(check_matrix(a));
    RS_TRY(check_matrix(b));
    if (a.columns != b.rows)
        return RS_ERROR_LENGTH;
    rs_job job;
    RS_TRY(rs_job_init(&job, &(rs_array){.type = a.type}, &(rs_array){.type = b.type}, options));
    if (job.options.method != RS_EXACT)
        return RS_ERROR_UNSUPPORTED;
    const double entries = (double)count * (double)a.rows * (double)b.columns;
    if (entries > (double)(PTRDIFF_MAX / 16) || (double)a.columns > MOST_TERMS ||
        (entries > 0 && !c) || (blas && !blas->multiply))
        return RS_ERROR_ARGUMENT;

    const double work = entries * (double)(a.columns + TERMS_PER_ENTRY) / TERMS_PER_SUMMED;
    *p = (rs_product){.options = job.options,
                      .type = job.precision,
                      .sum_kernels = job.kernels,
                      .kernels = kernels_for(job.options.isa),
                      .blas = blas,
                      .threads = rs_threads_for(&job, (size_t)fmin(work, 0x1p40)),
                      .rows = a,
                      .columns = rs_transposed(b),
                      .results = c};
    p->options.threads = 1; /* for one entry, from lines of doubles */
    p->options.widen = true;
    p->options.result_type = p->type;
    return RS_OK;
}

/* As for an array, an output between its rows is refused too. */
rs_status rs_check_apart(const rs_product *p, size_t count, rs_matrix m)
{
    if (!m.rows || !m.columns)
        return RS_OK;
    const ptrdiff_t down = (ptrdiff_t)(m.rows - 1) * m.row_stride;
    const ptrdiff_t across = (ptrdiff_t)(m.columns - 1) * m.column_stride;
    const char *lowest = (const char *)m.data + (down < 0 ? down : 0) + (across < 0 ? across : 0);
    return rs_check_output(p->results, count * p->rows.rows * p->columns.rows, rs_size_of(p->type),
                           (rs_array){lowest, 2, (ptrdiff_t)(llabs(down) + llabs(across)), m.type});
}

/* ---- The public functions ---- */

static rs_matrix moved(rs_matrix m, ptrdiff_t offset)
{
    m.data = offset ? (const char *)m.data + offset : m.data;
    return m;
}

static rs_status multiply_one_of(rs_product p, size_t index, ptrdiff_t a_offset, ptrdiff_t b_offset)
{
    p.results = rs_entry_at(&p, index * p.rows.rows, 0);
    p.rows = moved(p.rows, a_offset);
    p.columns = moved(p.columns, b_offset);
    return rs_multiply(&p);
}

rs_status rs_batched_matmul(void *c, rs_matrix a, const ptrdiff_t *a_offsets, rs_matrix b,
                            const ptrdiff_t *b_offsets, size_t count, const rs_blas *blas,
                            const rs_options *options)
{
    rs_product p;
    RS_TRY(rs_product_init(&p, c, a, b, count, blas, options));
    if (!count || !a.rows || !b.columns)
        return RS_OK;
    if (!a_offsets || !b_offsets)
        return RS_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        RS_TRY(rs_check_apart(&p, count, moved(a, a_offsets[i])));
        RS_TRY(rs_check_apart(&p, count, moved(b, b_offsets[i])));
    }
    const bool may_share = count >= (size_t)p.threads && (!repays_blas(&p) || blas->is_serial);
    if (p.threads == 1 || !may_share) {
        RS_TRY(rs_product_init(&p, c, a, b, 1, blas, options)); /* for the threads of one */
        for (size_t i = 0; i < count; i++)
            RS_TRY(multiply_one_of(p, i, a_offsets[i], b_offsets[i]));
        return RS_OK;
    }
    rs_product alone = p;
    alone.threads = 1;
    rs_status status = RS_OK;
#pragma omp parallel for schedule(static) num_threads(p.threads) reduction(max : status)
    for (size_t i = 0; i < count; i++)
        status = status ? status : multiply_one_of(alone, i, a_offsets[i], b_offsets[i]);
    return status;
}

rs_status rs_matmul(void *c, rs_matrix a, rs_matrix b, const rs_blas *blas,
                    const rs_options *options)
{
    const ptrdiff_t unmoved = 0;
    return rs_batched_matmul(c, a, &unmoved, b, &unmoved, 1, blas, options);
}

rs_status rs_matvec(void *c, rs_matrix a, rs_array x, const rs_options *options)
{
    return rs_matmul(c, a, (rs_matrix){x.data, x.count, 1, x.stride, 0, x.type}, NULL, options);
}
