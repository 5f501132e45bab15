/* A scan, or the sums of segments, as both ways of finding them see it. */
#ifndef RS_CUDA_SCANS_CUH
#define RS_CUDA_SCANS_CUH

#include "reprosum/cuda/gpu.cuh"

namespace rs
{

struct problem {
    double *sums;
    bool scans;
    rs_array x;
    const size_t *offsets; /* NULL for one segment */
    size_t segments;
    rs_type precision;
    rs_rounding rounding;
    size_t piece_terms, pieces; /* which each way chooses for itself */

    RS_DEVICE size_t start_of(size_t segment) const
    {
        return offsets ? offsets[segment] : segment * x.count;
    }

    RS_DEVICE size_t segment_of(size_t term) const
    {
        return simt::last_at_most(term, segments, [this](size_t s) { return start_of(s); });
    }

    RS_DEVICE size_t end_of_piece(size_t piece) const
    {
        return piece + 1 < pieces ? (piece + 1) * piece_terms : x.count;
    }
};

inline size_t divided_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

/* Makes the handle's scratch at least so large. */
RS_CHECKED rs_status reserve_scratch(rs_cuda *gpu, size_t bytes);

/* Tries running sums, and waits. Unless they prove all of the results, any may be wrong. */
RS_CHECKED rs_status try_running_sums(bool *proved, problem p, rs_cuda *gpu, rs_intake intake);

} // namespace rs

#endif
