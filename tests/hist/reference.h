/* Cuts, rounding and histograms done the plain way, from docs/numerics.md. */
#ifndef TEST_HIST_REFERENCE_H
#define TEST_HIST_REFERENCE_H

#include "support/pipeline.h"

typedef struct reference_cuts {
    rt_segment *segments;
    size_t count, cells;
} reference_cuts;

enum { EVERY_VALUE = INT32_MAX }; /* as a `max_bin` */

reference_cuts cut_by_sorting(const plain_table *table, int max_bin);
void assert_same_cuts(const rt_cuts *cuts, reference_cuts expected);

/* The index within a histogram of the cell that holds a row. */
size_t cell_of_row(const plain_table *table, const rt_segment *segment, size_t row);

typedef struct reference_steps {
    rs_grid grid;
    int64_t *steps, total;
    double squares; /* of the unrounded steps */
    size_t faint;
} reference_steps;

reference_steps round_to_steps(const double *x, size_t count, int bits, rt_grid_bound bound,
                               bool keep_positive);

/* A problem with sums on a grid, cut and rounded. */
typedef struct reference {
    const plain_table *table;
    rt_sum_type sums;
    reference_cuts cuts;
    reference_steps gradient, hessian;
} reference;

reference reference_of(const problem *whole);
void assert_same_summary(const rt_gradient_summary *got, const reference *expected);

/* `mask` is as for rt_histograms_build. */
void add_rows(rt_pair *cells, const reference *r, const bool *mask, const uint32_t *rows,
              size_t count);
/* Turns counts of steps into sums of the problem's type. */
rt_pair *as_sums(const reference *r, const rt_pair *cells, size_t count);
void assert_same_cells(const rt_pair *got, const rt_pair *expected, size_t count);

#endif
