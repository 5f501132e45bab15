/* The layer's objects, as its kernels and the layers above see them. */
#ifndef RT_HIST_OBJECTS_H
#define RT_HIST_OBJECTS_H

#include "runtime/arena.h"
#include "runtime/context.h"

#include <reprotree/hist.h>

struct rt_cuts {
    rt_arena arena;
    rt_segment *segments; /* thresholds are padded with infinities to a power of two */
    size_t segment_count, cells;
};

/* One segment's bin for every row, where the bin after the last means missing. */
typedef struct rt_bin_column {
    void *bins;
    bool wide;   /* uint16_t, not uint8_t */
    size_t lane; /* the narrow columns before this one */
} rt_bin_column;

enum { RT_SLICE_LANES = 16 };

struct rt_matrix {
    rt_arena arena;
    const rt_cuts *cuts;
    size_t rows;
    rt_bin_column *columns; /* one for each segment */
    /* The narrow columns again, row by row, so that a scattered row costs few cache lines. */
    uint8_t *by_row;
    size_t row_bytes; /* whole slices */
};

struct rt_gradients {
    rt_arena arena;
    size_t rows;
    int grid_bits;
    rt_pair *pairs; /* before rounding, each member holds the bits of a double */
    rt_gradient_summary summary;
};

/* Rounds the pairs in place. The grids suit all rows, but the summary's total leaves out those
 * for which `dropped`, unless NULL, is not 0. */
RT_CHECKED rt_status rt_gradients_round(rt_gradients *gradients, const rt_context *context,
                                        const uint8_t *dropped);

struct rt_histograms {
    rt_arena arena;
    const rt_context *context;
    const rt_matrix *matrix;
    rt_sum_type sums; /* of the latest build */
    size_t slots;
    rt_pair *cells;
    rt_pair *staging;          /* a batch end to end, for the collective */
    struct rt_workspace *work; /* the backend's own */
};

static inline rt_pair *rt_slot_cells(const rt_histograms *histograms, size_t slot)
{
    return histograms->cells + slot * histograms->matrix->cuts->cells;
}

#endif
