/* A pool of histograms, as kernels and the layers above see it. */
#ifndef RT_HIST_HISTOGRAMS_HISTOGRAMS_H
#define RT_HIST_HISTOGRAMS_HISTOGRAMS_H

#include "hist/bins/matrix.h"
#include "hist/gradients/gradients.h"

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
