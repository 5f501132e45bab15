/* Cut points, the binned matrix, gradients on a grid, and their histograms.
 *
 * Each rank passes its own rows, and every result is that of all ranks' rows together: the same
 * bits for any row order, sharding, threads, ISA and device. docs/numerics.md has the rules. An
 * object borrows those that it was created from, and objects that meet must share a device. */
#ifndef REPROTREE_HIST_H
#define REPROTREE_HIST_H

#include <reprosum.h>
#include <reprotree/table.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Cuts ---- */

#define RT_MAX_BINS 65535

typedef struct rt_cut_options {
    size_t size;
    int max_bin;     /* of a numeric feature, counting one for missing values; default 256 */
    bool positional; /* a control: cut a sample of one rank's rows, picked by position */
    /* In place of both: a bin for each distinct value of a numeric feature, up to 2^31 - 1. */
    bool every_value;
} rt_cut_options;

/* A feature with at least two bins, and its place in a histogram: one cell for each of its `bins`
 * and then one for missing values. Any other feature can never be split, and has no segment. */
typedef struct rt_segment {
    size_t size;
    size_t feature, first_cell, bins;
    bool categorical, has_missing;
    /* Numeric bin b holds thresholds[b - 1] < x <= thresholds[b]; the last is infinity. A
     * categorical bin holds the level with its index. */
    const double *thresholds;
    const double *values; /* under `every_value`, the value of each numeric bin; otherwise NULL */
} rt_segment;

typedef struct rt_cuts rt_cuts;

/* Exact weighted quantiles of all rows. Weights must be positive, and a categorical column must
 * have the same `levels` on every rank. Weights move the thresholds and can change their number,
 * but never which features have a segment. */
RT_CHECKED rt_status rt_cuts_compute(rt_cuts **cuts, const rt_context *context,
                                     const rt_table *table, const rt_cut_options *options);
void rt_cuts_free(rt_cuts *cuts);

size_t rt_cuts_segments(const rt_cuts *cuts);
const rt_segment *rt_cuts_segment(const rt_cuts *cuts, size_t index); /* ascending by feature */
size_t rt_cuts_cells(const rt_cuts *cuts);                            /* in one histogram */

/* ---- The binned matrix ---- */

typedef struct rt_matrix rt_matrix;

/* Bins the table that `cuts` came from. The table is not needed afterwards. A sparse column takes
 * time and memory in proportion to its entries, here and in the cuts and histograms. */
RT_CHECKED rt_status rt_matrix_create(rt_matrix **matrix, const rt_context *context,
                                      const rt_table *table, const rt_cuts *cuts);
void rt_matrix_free(rt_matrix *matrix);

/* ---- Gradients ---- */

typedef enum rt_sum_type {
    RT_SUMS_EXACT,
    RT_SUMS_FLOAT64, /* controls, unless pre-rounded: terms added in whatever order they come */
    RT_SUMS_FLOAT32
} rt_sum_type;

/* What a grid must have room for. */
typedef enum rt_grid_bound {
    RT_GRID_BOUND_SIGNS,  /* the greater of the positive terms' sum and the negative terms' */
    RT_GRID_BOUND_LARGEST /* n max|x| */
} rt_grid_bound;

/* Sums of gradients and hessians, each in steps of its grid. With a float type, each member holds
 * the bits of a float sum. A control has no grid, and its step is 1. */
typedef struct rt_pair {
    int64_t gradient, hessian;
} rt_pair;

typedef struct rt_rounding {
    size_t size;
    rt_sum_type sums;
    int grid_bits; /* default and most: 62, or the 53 or 24 of a pre-rounded type's significand */
    rt_grid_bound bound;
    /* Gives a float type a grid too. Its sums are then exact, and equal those of RT_SUMS_EXACT with
     * the same `grid_bits` and `bound`. */
    bool prerounded;
} rt_rounding;

typedef struct rt_gradient_summary {
    size_t size;
    rt_sum_type sums;
    rs_grid gradient_grid, hessian_grid;
    rt_pair total;
    /* All ranks' rows, and those whose term is not 0 and yet is smaller than one step. A control
     * counts none of them. */
    size_t rows, faint_gradients, faint_hessians;
    /* The sum of the squared gradients over that of the hessians, in steps: what a split at random
     * gains on average. */
    double noise;
} rt_gradient_summary;

typedef struct rt_gradients rt_gradients;

RT_CHECKED rt_status rt_gradients_create(rt_gradients **gradients, const rt_context *context,
                                         size_t rows, const rt_rounding *rounding);
void rt_gradients_free(rt_gradients *gradients);

/* Takes a gradient and a hessian >= 0 for each row, chooses their grids, and rounds them. */
RT_CHECKED rt_status rt_gradients_set(rt_gradients *gradients, const double *gradient,
                                      const double *hessian);
const rt_gradient_summary *rt_gradients_summary(const rt_gradients *gradients);

/* ---- Histograms ---- */

/* A pool of histograms, each in a numbered slot. */
typedef struct rt_histograms rt_histograms;

RT_CHECKED rt_status rt_histograms_create(rt_histograms **histograms, const rt_context *context,
                                          const rt_matrix *matrix, size_t slots);
void rt_histograms_free(rt_histograms *histograms);

/* The histogram of a stretch of a list of rows. It and rt_subtraction will gain no members. */
typedef struct rt_histogram_task {
    size_t slot, first, count;
} rt_histogram_task;

/* Builds a batch of histograms in distinct slots. `rows` is this rank's list, and NULL stands for
 * 0, 1, 2 and so on. No task may have a row twice, as the grids have no room for that.
 *
 * `mask`, unless NULL, has a flag for each segment, and the cells of a segment whose flag is false
 * are left 0.
 *
 * A cell of m rows is within m/2 steps of the exact sum of their gradients, and within m steps of
 * that of their hessians. */
RT_CHECKED rt_status rt_histograms_build(rt_histograms *histograms, const rt_gradients *gradients,
                                         const uint32_t *rows, const bool *mask,
                                         const rt_histogram_task *tasks, size_t count);

typedef struct rt_subtraction {
    size_t parent, child; /* slots */
} rt_subtraction;

/* Turns each parent into its other child, exactly. The batch may name a parent only once. */
RT_CHECKED rt_status rt_histograms_subtract(rt_histograms *histograms,
                                            const rt_subtraction *subtractions, size_t count);

/* Copies out one histogram's rt_cuts_cells cells. */
RT_CHECKED rt_status rt_histograms_read(rt_pair *cells, const rt_histograms *histograms,
                                        size_t slot);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
