/* What a pool of histograms keeps on the device besides its cells. */
#ifndef RT_HIST_HISTOGRAMS_CUDA_WORKSPACE_CUH
#define RT_HIST_HISTOGRAMS_CUDA_WORKSPACE_CUH

#include "hist/gradients/cuda/cuda.cuh"

extern "C" {
#include "hist/bins/bin_rule.h"
#include "hist/histograms/kernels.h"
}

namespace rt
{

/* The GPU's entries in rt_hist_kernels. */
rt_status prepare_histograms(rt_histograms *histograms);
rt_status build_histograms(rt_histograms *histograms, const rt_histogram_batch *batch);
rt_status subtract_histograms(rt_histograms *histograms, const rt_subtraction *subtractions,
                              size_t count);
rt_status stage_histograms(rt_histograms *histograms, bool back);

constexpr uint32_t quad = 4; /* neighbouring bytes of a row, which one thread reads together */

/* A segment, as a member of its group. One with no cells only fills up a quad. */
struct member {
    size_t first_cell;
    uint32_t segment, cells;
    uint32_t zero_bin; /* if it is sparse */
};

enum class group_kind {
    quads,  /* up to a warp's width of neighbouring bytes in each row */
    column, /* one segment whose bins are wider than a byte */
    sparse  /* a panel */
};

/* The segments that a block fills together. */
struct group {
    group_kind kind;
    uint32_t member_count;
    const member *members; /* none are listed for a sparse panel */
    uint32_t shared_cells; /* 0 if its cells do not fit shared memory */
    uint32_t copies;       /* of its quads there, side by side */

    /* What a row costs in it, and in all the groups before it. */
    uint32_t cost;
    size_t cost_before;

    size_t first_quad; /* in a row */

    const void *bins; /* of a column */
    unsigned log_width;

    const size_t *row_starts;
    const uint32_t *entry_cells;
    size_t first_cell;
    bool adds_total; /* one panel also sums the node's rows */
};

constexpr uint32_t full_cost = RS_WARP / quad; /* of a group with a member for each lane */

struct node_job {
    size_t start; /* on the batch's line; see build.cu */
    uint32_t first, count;
    rt_pair *cells;
    rt_pair total; /* of its rows, for the sparse segments */
};

struct slot_job {
    rt_pair *to;
    const rt_pair *from;
};

struct hist_workspace {
    parcel<member> members;
    parcel<group> groups;
    size_t group_count, cost;
    rt_range sparse_members;
    uint32_t width;      /* in quads, of the cells that hold one bin in shared memory */
    size_t shared_cells; /* of the largest group */
    size_t resident_blocks;

    bool *mask;
    parcel<node_job> nodes;
    parcel<slot_job> slots;
};

inline hist_workspace *workspace_of(const rt_histograms *histograms)
{
    return static_cast<hist_workspace *>(histograms->work);
}

/* A block that builds has a processor's shared memory to itself, so it is larger than others. */
inline unsigned builder_threads(const rt_context *context)
{
    constexpr size_t factor = RS_MOST_BLOCK_THREADS / RS_USUAL_BLOCK_THREADS;
    return (unsigned)rt_min(factor * block_threads(context), RS_MOST_BLOCK_THREADS);
}

/* Divides the matrix's segments into groups, and sends those. */
RT_CHECKED rt_status plan_groups(rt_histograms *histograms);

/* Zeroes the histograms of the first `count` of `nodes`, which were sent. */
RT_CHECKED rt_status clear_nodes(const rt_histograms *histograms, size_t count);

} // namespace rt

#endif
