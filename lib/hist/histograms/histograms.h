/* The layer's objects, as its kernels and the layers above see them. */
#ifndef RT_HIST_HISTOGRAMS_HISTOGRAMS_H
#define RT_HIST_HISTOGRAMS_HISTOGRAMS_H

#include "runtime/device/device.h"
#include "runtime/loops.h"

#include <reprotree/hist.h>

struct rt_cuts {
    rt_arena arena;
    rt_segment *segments; /* thresholds are padded with infinities to a power of two */
    size_t segment_count, cells;
};

/* The threshold between neighbouring values a < b: at least a, and below b. */
static inline double rt_threshold_between(double a, double b)
{
    const double middle = a / 2 + b / 2;
    return middle >= a && middle < b ? middle : a;
}

/* One segment's bins, where the bin after the last means missing. */
typedef struct rt_bin_column {
    void *bins;
    size_t count;       /* one for each row, or for each entry */
    unsigned log_width; /* as in bin_rule.h */
    size_t lane;        /* the columns with a lane before this one */

    /* A sparse column has an entry for just those rows that are not in the bin of the value 0. */
    bool sparse;
    uint32_t zero_bin;
    uint32_t *entry_rows; /* ascending */
} rt_bin_column;

static inline bool rt_has_lane(const rt_bin_column *column)
{
    return !column->sparse && column->log_width == 0;
}

enum { RT_SLICE_LANES = 16, RT_PANEL_SEGMENTS = 128 };

/* Segments whose histograms are built together: up to RT_PANEL_SEGMENTS dense ones, or any number
 * of sparse ones. */
typedef struct rt_panel {
    const size_t *segments; /* ascending */
    size_t count;
    rt_range cells; /* from its first to its last, with any of other panels that lie between */
    size_t updates; /* that all rows together make, at most */

    /* A sparse panel's entries again, row by row, each as its place among `cells`. */
    bool sparse;
    size_t *row_starts; /* and the end of the last */
    uint32_t *entry_cells;
} rt_panel;

/* The bins, entries and row starts are on the device. */
struct rt_matrix {
    rt_arena arena;
    rt_device device;
    const rt_cuts *cuts;
    size_t rows;
    rt_bin_column *columns; /* one for each segment */
    /* The columns with a lane again, row by row, so that a scattered row costs few cache lines. */
    uint8_t *by_row;
    size_t row_bytes;    /* whole slices */
    size_t *panel_order; /* the `dense_count` dense segments, and then the sparse ones */
    size_t dense_count;
    rt_panel *panels;
    size_t panel_count;
};

/* Where one of a panel's segments lies among the panel's cells. */
static inline rt_range rt_cells_in_panel(const rt_matrix *matrix, const rt_panel *panel, size_t s)
{
    const rt_segment *segment = &matrix->cuts->segments[s];
    return (rt_range){segment->first_cell - panel->cells.first, segment->bins + 1};
}

struct rt_gradients {
    rt_arena arena;
    const rt_context *context;
    size_t rows;
    bool on_grid; /* not a control */
    int grid_bits;
    rt_grid_bound bound;
    RT_MIRROR(rt_pair) pairs; /* before rounding, each member holds the bits of a double */
    rt_gradient_summary summary;

    /* A row that stands for n copies has n times the noise that they would. `shares`, on the
     * device, has 1/n for each row, or is NULL if all are 1. */
    const double *shares;
    double squares_of_copies; /* the sum of the squared gradients by their shares, in steps */

    void *work; /* the backend's own */
};

/* Rounds the pairs in place. The grids suit all rows, but the summary's total and noise leave out
 * those for which `dropped`, unless NULL, is not 0. Pairs and flags are on the device. */
RT_CHECKED rt_status rt_gradients_round(rt_gradients *gradients, const uint8_t *dropped);

/* What a build leaves in a rank's histograms. */
typedef enum rt_sharing {
    RT_ALL_ROWS,     /* the sums of all ranks' rows */
    RT_OWN_SEGMENTS, /* the same, but only in the segments that this rank owns */
    RT_OWN_ROWS      /* the sums of this rank's rows */
} rt_sharing;

/* Cells of the pool, and their place in `staging`. */
typedef struct rt_piece {
    size_t first_cell, first_staged, count;
} rt_piece;

struct rt_histograms {
    rt_arena arena;
    const rt_context *context;
    const rt_matrix *matrix;
    rt_sum_type sums;     /* of the latest build */
    rs_grid hessian_grid; /* likewise */
    size_t slots;
    rt_pair *cells;       /* on the device */
    uint32_t *given_rows; /* on a GPU, the list of rt_histograms_build */
    void *work;           /* the backend's own */

    /* Batches are numbered from 1, and each slot has the number of the last to claim it. */
    size_t checked_batches, *claims;

    rt_sharing sharing;
    rt_range own_segments, own_cells; /* all, unless the sharing is RT_OWN_SEGMENTS */

    /* With several ranks; see staging.h. */
    bool builds_in_staging;
    size_t *rank_cells, *rank_values; /* that each owns of a histogram */
    RT_MIRROR(rt_pair) staging;
    RT_MIRROR(rt_piece) pieces;
    size_t piece_count;
};

/* rt_histograms_create, with another sharing. A slot may be staged in up to `most_pieces`. */
RT_CHECKED rt_status rt_histograms_create_shared(rt_histograms **histograms,
                                                 const rt_context *context, const rt_matrix *matrix,
                                                 size_t slots, rt_sharing sharing,
                                                 size_t most_pieces);

typedef struct rt_histogram_batch {
    const rt_gradients *gradients;
    const uint32_t *rows; /* on the device */
    const bool *mask;
    const rt_histogram_task *tasks;
    size_t count;
} rt_histogram_batch;

/* rt_histograms_build, for rows that are on the device already. */
RT_CHECKED rt_status rt_histograms_build_batch(rt_histograms *histograms,
                                               const rt_histogram_batch *batch);

/* Only its `own_cells` are the slot's. Those of all slots lie end to end. */
static inline rt_pair *rt_slot_cells(const rt_histograms *histograms, size_t slot)
{
    return histograms->cells + slot * histograms->own_cells.count;
}

/* What a pass over some cells counts for, in deciding whether to share it
 * (runtime/threads/parallel.h). The histograms of a long table are spread over the cores' caches
 * already, so it pays sooner. */
static inline size_t rt_cost_of_cells(const rt_histograms *histograms, size_t cells)
{
    enum { LONG_TABLE_ROWS = 1 << 14, COST_IF_SPREAD = 8 };
    return histograms->matrix->rows >= LONG_TABLE_ROWS ? COST_IF_SPREAD * cells : cells;
}

/* Where a kernel builds the whole histogram of a batch's task. */
static inline rt_pair *rt_built_cells(const rt_histograms *h, const rt_histogram_batch *built,
                                      size_t task)
{
    return h->builds_in_staging ? h->staging.device + task * h->matrix->cuts->cells
                                : rt_slot_cells(h, built->tasks[task].slot);
}

#endif
