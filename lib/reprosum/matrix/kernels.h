/* What each instruction set provides for products. Lines are padded with zeros to a multiple of
 * RS_LINE_STEP. */
#ifndef RS_MATRIX_KERNELS_H
#define RS_MATRIX_KERNELS_H

#include "reprosum/matrix/bound_rule.h"

enum { RS_LINE_STEP = 32, RS_MOST_LEVELS = 4 };

/* The facts of many lines, member by member. */
typedef struct rs_line_facts {
    double *norms, *rests, *grains;
    bool *have_nan;
} rs_line_facts;

RS_INLINE rs_line rs_line_at(rs_line_facts facts, size_t index)
{
    return (rs_line){facts.norms[index], facts.rests[index], facts.grains[index],
                     facts.have_nan[index]};
}

/* One row of the BLAS's sums, and where its results go. */
typedef struct rs_estimated_row {
    const double *highs; /* NULL without slices */
    double *lows;        /* which are used up */
    size_t count;
    double growth;
    rs_line row;
    rs_line_facts columns;
    void *results;
    bool *doubts;
} rs_estimated_row;

typedef struct rs_matrix_kernels {
    /* Returns the sum of the squares, and lowers `grain` to the least bit that is set in any. */
    double (*survey)(double *grain, const double *x, size_t count);
    /* Rounds each to a multiple of the shifter's ulp. */
    void (*slice)(double *leading, double *rest, const double *x, size_t count, double shifter);

    /* For any count. Without `highs` it adds the terms to the lows, and otherwise to the highs,
     * whose errors go to the lows. */
    void (*accumulate)(double *highs, double *lows, const double *terms, size_t count);
    void (*certify)(const rs_estimated_row *row, rs_type type);

    /* Σ|x y|, as any order of addition gives it. */
    double (*magnitude)(const double *x, const double *y, size_t count);
    /* Σ x y as 2, 3 or 4 sums. Sum l, but for the last, is exact, and of multiples of the ulp of
     * shifters[l]. NULL if there is no fast FMA. */
    void (*dot)(double *sums, const double *x, const double *y, size_t count,
                const double *shifters, int levels);
} rs_matrix_kernels;

extern const rs_matrix_kernels rs_portable_matrix_kernels, rs_avx2_matrix_kernels,
    rs_avx512_matrix_kernels;

#endif
