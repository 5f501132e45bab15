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
    /* Unless this is NULL, `bins` are a bundle's codes, which stand for these bins. */
    const uint8_t *bin_of_code;

    /* A sparse column has an entry for just those rows that are not in the bin of the value 0. */
    bool sparse;
    uint32_t zero_bin;
    uint32_t *entry_rows; /* ascending */
} rt_bin_column;

static inline bool rt_has_lane(const rt_bin_column *column)
{
    return !column->sparse && column->log_width == 0;
}

/* How many bins a segment's rows may be in. */
static inline size_t rt_used_bins(const rt_segment *segment)
{
    return segment->bins + segment->has_missing;
}

/* Columns of which no row has two outside their `zero_bin`, or any one column. The digit is 0 for a
 * row that has none outside. Its other values stand for each member's other bins in turn. */
typedef struct rt_digit {
    const size_t *segments;
    size_t count;
    size_t radix, place; /* it is code / place % radix */
} rt_digit;

/* The value of a digit for a member's bin, where that member's values begin at `first`. */
static inline size_t rt_digit_of_bin(size_t bin, size_t zero_bin, size_t first)
{
    return bin == zero_bin ? 0 : first + bin - (bin > zero_bin);
}

/* Columns that share a code in each row, so that one update of a histogram serves them all. Sums
 * are exact, so each column's own cells follow from those of the codes. */
typedef struct rt_bundle {
    const rt_digit *digits;
    size_t digit_count;
    size_t code_count; /* the product of the radices */
    void *codes;
    unsigned log_width; /* 0 unless it is one column of over 256 bins */
} rt_bundle;

enum { RT_BYTE_CODES = 256, RT_SLICE_LANES = 16, RT_ENTRIES_AT_ONCE = 16 };

/* Sparse segments whose histograms are built together, with their entries again, row by row. */
typedef struct rt_panel {
    const size_t *segments; /* ascending */
    size_t count;
    rt_range cells; /* from its first to its last, with any others that lie between */
    /* For each of its segments: three cells, by their places among `cells`. */
    uint32_t *first_cells, *zero_cells, *missing_cells;

    size_t entries;
    size_t *row_starts;    /* and the end of the last */
    uint32_t *entry_cells; /* likewise by their places; RT_ENTRIES_AT_ONCE more may be read */
} rt_panel;

/* The bins, codes, entries and row starts are on the device. */
struct rt_matrix {
    rt_arena arena;
    rt_device device;
    const rt_cuts *cuts;
    size_t rows;
    rt_bin_column *columns; /* one for each segment */

    /* They hold every column that is not sparse. The first `lanes` have a byte for each row. On a
     * GPU, each is one column, and the lanes are in the order of their segments. */
    rt_bundle *bundles;
    size_t bundle_count, lanes;
    uint8_t *by_row;  /* the lanes again, so that a scattered row costs few cache lines */
    size_t row_bytes; /* whole slices; one more may be read after the last row */

    rt_panel *panels;
    size_t panel_count;
    bool packed; /* whether its histograms pack the panels' cells (histograms/packed.h) */
};

/* What a learner on one CPU rank may allow, to save time and memory on a wide, sparse table. */
typedef struct rt_packing {
    bool allowed;
    size_t least_entries; /* a column with fewer is of no use, and may be in no panel */
} rt_packing;

RT_CHECKED rt_status rt_matrix_create_with(rt_matrix **matrix, const rt_context *context,
                                           const rt_table *table, const rt_cuts *cuts,
                                           rt_packing packing);

/* Fewer rows do not repay the launches of a sort on a GPU, and its counts of digits. */
enum { RT_LEAST_SENT_ROWS = 1 << 14 };

/* Points `*table` at a view in `arena` that the context's GPU will cut and bin, if it has one, and
 * the cells and one column's sort fit in its spare memory. */
RT_CHECKED rt_status rt_send_for_binning(const rt_table **table, rt_arena *arena,
                                         const rt_context *context);

/* Counts some ascending rows by their bins in one segment, on the host. */
void rt_count_by_bin(int64_t *counts, const rt_matrix *matrix, size_t segment, const uint32_t *rows,
                     size_t count);

#endif
