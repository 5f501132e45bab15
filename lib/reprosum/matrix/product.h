/* One product, and the stages that settle its entries.
 *
 *  1. The BLAS estimates a block of entries. Most are certified at once (estimate.c).
 *  2. Each of the others gets dot products of growing precision, and at last an exact one
 * (refine.c).
 *
 * A thin product, which would not repay the BLAS, starts at the second. */
#ifndef RS_MATRIX_PRODUCT_H
#define RS_MATRIX_PRODUCT_H

#include "reprosum/job/job.h"
#include "reprosum/matrix/kernels.h"

#include <reprosum_matrix.h>

enum { RS_PANEL = 1024 }; /* the BLAS adds at most so many terms, which keeps its bound small */

/* For the product of some rs_lines with themselves. It makes each entry something other than its
 * dot product, and those below the diagonal need not be written. */
typedef struct rs_finisher {
    rs_estimate (*estimate)(const struct rs_finisher *self, rs_estimate dot, size_t i, size_t j);
    double (*exactly)(const struct rs_finisher *self, size_t i, size_t j);
} rs_finisher;

typedef struct rs_product {
    rs_options options;
    rs_type type; /* of the results */
    const rs_kernels *sum_kernels;
    const rs_matrix_kernels *kernels;
    const rs_blas *blas;         /* or NULL */
    const rs_finisher *finisher; /* or NULL */
    int threads;

    rs_matrix rows, columns; /* a line of either is a row here */
    char *results;
} rs_product;

/* Checks the arguments of `count` products, but not whether the results overlap them. */
RS_CHECKED rs_status rs_product_init(rs_product *product, void *c, rs_matrix a, rs_matrix b,
                                     size_t count, const rs_blas *blas, const rs_options *options);
RS_CHECKED rs_status rs_check_apart(const rs_product *product, size_t count, rs_matrix operand);
RS_CHECKED rs_status rs_multiply(const rs_product *product);

static inline char *rs_entry_at(const rs_product *p, size_t i, size_t j)
{
    return p->results + (i * p->columns.rows + j) * rs_size_of(p->type);
}

/* ---- lines.c ---- */

static inline size_t rs_padded_length(size_t terms)
{
    return (terms + RS_LINE_STEP - 1) / RS_LINE_STEP * RS_LINE_STEP;
}

/* An odd number of cache lines, so that lines fall in different sets. */
static inline size_t rs_line_stride(size_t terms)
{
    return rs_padded_length(terms) + 8;
}

/* Some successive lines, as doubles. */
typedef struct rs_lines {
    size_t first, count, capacity;
    size_t length, stride; /* the former with its padding */
    double *values;
    double *shifters; /* that round each to its leading part */
    rs_line_facts facts;
} rs_lines;

/* How the lines of one side are given to the BLAS. */
typedef enum rs_cut { RS_ALL_LEADING, RS_ALL_REST, RS_ROW_SLICES, RS_COLUMN_SLICES } rs_cut;

/* The doubles that each line takes. A finisher's are lines already, and are not copied. */
size_t rs_line_room(const rs_product *product);
rs_lines rs_lines_in(double *room, size_t capacity, const rs_product *product);

/* Takes as many as fit from `first` on. */
void rs_lines_load(rs_lines *lines, const rs_product *product, const rs_matrix *side, size_t first,
                   rs_cut cut, int threads);

rs_lines rs_some_lines(rs_lines lines, rs_span some);

/* ---- estimate.c ---- */

/* The entries of some rows and columns. The arrays have one item for each, row after row. */
typedef struct rs_block {
    const rs_lines *rows, *columns;
    double *highs, *lows, *terms;
    double *slices; /* two panels for each line */
    bool *doubts;   /* NULL if all are in doubt */
} rs_block;

/* Only doubles need slices. For any other result, one product in doubles has bits to spare. */
static inline bool rs_is_sliced(const rs_product *product)
{
    return product->type == RS_DOUBLE;
}

/* From one line's panel to the next's. */
static inline size_t rs_panel_stride(const rs_product *product)
{
    return rs_line_stride(product->rows.columns < RS_PANEL ? product->rows.columns : RS_PANEL);
}

RS_CHECKED rs_status rs_estimate_block(const rs_product *product, const rs_block *block);

/* ---- blocks.c ---- */

RS_CHECKED rs_status rs_multiply_by_blas(const rs_product *product);

/* ---- refine.c ---- */

/* Settles those of the block's doubts that lie in some of its rows. */
void rs_refine(const rs_product *product, const rs_block *block, rs_span rows);

#endif
