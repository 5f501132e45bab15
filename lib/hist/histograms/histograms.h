/* A pool of histograms, as kernels and the layers above see it. */
#ifndef RT_HIST_HISTOGRAMS_HISTOGRAMS_H
#define RT_HIST_HISTOGRAMS_HISTOGRAMS_H

#include "hist/bins/matrix.h"
#include "hist/gradients/gradients.h"
#include "hist/histograms/packed.h"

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

    /* A slot has a cell for every bin of these segments, which are all unless the matrix is packed.
     */
    size_t *whole_segments, whole_count;
    size_t *first_cells; /* in a slot, for each segment that is one of them */
    rt_packed *packed;   /* for each slot and panel, if the matrix is packed */
    rt_spare_room spare_room;

    rt_subtraction *subtractions; /* that follow a build, where it does not make them itself */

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

/* The cells that every slot has. */
size_t rt_whole_cell_count(const rt_matrix *matrix);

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

    /* Unless NULL, for each task: the slot that then loses its sums, or RT_NO_SLOT. That slot was
     * built with the same mask, and holds the task's rows among others. */
    const size_t *parents;
    double least_hessian; /* of a split's side, in steps; packed slots go by it */
} rt_histogram_batch;

#define RT_NO_SLOT SIZE_MAX

static inline size_t rt_parent_slot(const rt_histogram_batch *built, size_t task)
{
    return built->parents ? built->parents[task] : RT_NO_SLOT;
}

/* rt_histograms_build, for rows that are on the device already. */
RT_CHECKED rt_status rt_histograms_build_batch(rt_histograms *histograms,
                                               const rt_histogram_batch *batch);

/* Only its `own_cells` are the slot's. Those of all slots lie end to end. */
static inline rt_pair *rt_slot_cells(const rt_histograms *histograms, size_t slot)
{
    return histograms->cells + slot * histograms->own_cells.count;
}

static inline rt_packed *rt_slot_panel(const rt_histograms *histograms, size_t slot, size_t panel)
{
    return &histograms->packed[slot * histograms->matrix->panel_count + panel];
}

/* Gives back the memory of a slot that is no longer needed. */
void rt_release_slot(rt_histograms *histograms, size_t slot);

/* One segment's cells in a slot, without that of missing values. */
typedef struct rt_cells {
    const rt_pair *at;
    const uint32_t *bins; /* of each, or NULL if there is one for every bin */
    size_t count;
    rt_pair missing;
} rt_cells;

static inline size_t rt_bin_of_cell(const rt_cells *cells, size_t index)
{
    return cells->bins ? cells->bins[index] : index;
}

/* Of one of the `whole_segments`. */
static inline rt_cells rt_whole_cells(const rt_histograms *h, size_t slot, size_t segment)
{
    const rt_pair *at = rt_slot_cells(h, slot) + h->first_cells[segment];
    const size_t bins = h->matrix->cuts->segments[segment].bins;
    const rt_cells cells = {at, NULL, bins, at[bins]};
    return cells;
}

static inline rt_cells rt_cells_of_run(const rt_packed *packed, rt_run run)
{
    const rt_pair *at = packed->cells + run.first, none = {0, 0};
    const rt_cells cells = {at, packed->bins + run.first, run.count - run.ends_in_missing,
                            run.ends_in_missing ? at[run.count - 1] : none};
    return cells;
}

/* On the host. There are none if a packed slot has dropped the segment. */
rt_cells rt_segment_cells(const rt_histograms *histograms, size_t slot, size_t segment);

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
