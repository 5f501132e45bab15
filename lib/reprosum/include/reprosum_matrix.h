/* Matrix products, and covariance and correlation matrices, with every entry correctly rounded.
 *
 *     const rs_matrix a = rs_by_rows(RS_DOUBLE, x, m, k), b = rs_by_rows(RS_DOUBLE, y, k, n);
 *     rs_status status = rs_matmul(c, a, b, rs_cblas(), NULL);
 *
 * An entry has the bits of rs_dot, rs_cov or rs_corr. A BLAS does most of the work, but its
 * kernels, threads and rounding mode cannot show in the result. docs/statistics.md has the proof.
 */
#ifndef REPROSUM_MATRIX_H
#define REPROSUM_MATRIX_H

#include <reprosum.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct rs_matrix {
    const void *data; /* the first row's first element; any alignment will do */
    size_t rows, columns;
    ptrdiff_t row_stride, column_stride; /* in BYTES; they may be 0 or negative */
    rs_type type;
} rs_matrix;

static inline rs_matrix rs_by_rows(rs_type type, const void *data, size_t rows, size_t columns)
{
    const ptrdiff_t size = (ptrdiff_t)rs_size_of(type);
    const rs_matrix matrix = {data, rows, columns, (ptrdiff_t)columns * size, size, type};
    return matrix;
}

static inline rs_matrix rs_transposed(rs_matrix m)
{
    const rs_matrix transposed = {m.data, m.columns, m.rows, m.column_stride, m.row_stride, m.type};
    return transposed;
}

/* A dgemm. It sets c[i n + j] to the sum of a[i lda + p] b[j ldb + p] over p < k, for i < m
 * and j < n. It may add the products in any order, fused or not, and round in any direction, but
 * must work in doubles or wider. Strassen's method will not do. False ends the work with
 * RS_ERROR_BLAS. reprosum_cblas.h has the system's. */
typedef struct rs_blas {
    bool (*multiply)(void *user, double *c, const double *a, const double *b, size_t m, size_t n,
                     size_t k, size_t lda, size_t ldb);
    void *user;
    /* Whether each call runs on one thread, and several may run at once. The work is then divided
     * among the options' threads, which is the faster way. Otherwise only the caller's thread
     * calls, and it also makes most of the passes in between. */
    bool is_serial;
} rs_blas;

/* Each of these writes `c` row after row, in the type that the options give a result, and refuses
 * one that overlaps an operand. A failure for want of memory, or of the BLAS, may leave it partly
 * written. They need RS_EXACT, and take neither `skip_nan` nor `parts`.
 *
 * `blas` may be NULL, which is slower for all but thin matrices. `threads` is not the BLAS's own
 * number. Any rounding but to nearest takes an exact dot product for each entry. */

RS_CHECKED rs_status rs_matmul(void *c, rs_matrix a, rs_matrix b, const rs_blas *blas,
                               const rs_options *options);
RS_CHECKED rs_status rs_matvec(void *c, rs_matrix a, rs_array x, const rs_options *options);

/* Product i is of `a` and `b` moved by their offsets[i], in bytes. The results lie end to end. */
RS_CHECKED rs_status rs_batched_matmul(void *c, rs_matrix a, const ptrdiff_t *a_offsets,
                                       rs_matrix b, const ptrdiff_t *b_offsets, size_t count,
                                       const rs_blas *blas, const rs_options *options);

/* Each row of `x` is a variable, and `c` is square. */
RS_CHECKED rs_status rs_cov_matrix(void *c, rs_matrix x, const rs_blas *blas,
                                   const rs_options *options);
RS_CHECKED rs_status rs_corr_matrix(void *c, rs_matrix x, const rs_blas *blas,
                                    const rs_options *options);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
