/* The binned matrix, as kernels and the layers above see it. */
#ifndef RT_HIST_BINS_MATRIX_H
#define RT_HIST_BINS_MATRIX_H

#include "hist/cuts/cuts.h"
#include "runtime/device/device.h"
#include "runtime/loops.h"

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

/* Fills the matrix's buffers while they are on the host, and settles each sparse column's count and
 * zero bin. A GPU is then sent a byte for each cell. */
RT_CHECKED rt_status rt_bin_table(rt_matrix *matrix, const rt_context *context,
                                  const rt_table *table);

#endif
