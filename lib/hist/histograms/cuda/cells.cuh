/* Where a block's updates go: straight to a node's cells, or first to its own in shared memory. */
#ifndef RT_HIST_HISTOGRAMS_CUDA_CELLS_CUH
#define RT_HIST_HISTOGRAMS_CUDA_CELLS_CUH

#include "hist/histograms/cuda/workspace.cuh"

namespace rt
{

/* Either kind finds a bin at `first_of(member, column) + bin * pitch`. A thread loads `in_flight`
 * rows before it adds any. */

template <rt_sum_type type> struct global_cells {
    using index = size_t;
    static constexpr bool takes_spare_updates = false;
    static constexpr uint32_t pitch = 1,
                              in_flight = type == RT_SUMS_FLOAT64 ? 3 : 4; /* or doubles spill */
    rt_pair *cells;

    RS_DEVICE static index first_of(const member *m, uint32_t /* column */)
    {
        return m->first_cell;
    }

    RS_DEVICE void add(index cell, rt_pair term) const
    {
        add_atomically<type>(&cells[cell], term);
    }
};

/* Each 32-bit part of a cell has a plane of its own, with a row for each bin and a column for each
 * member. At a pitch of 32 a column is a bank, whatever the bins. */
template <rt_sum_type type> struct shared_cells {
    using index = uint32_t;
    static constexpr bool takes_spare_updates = true; /* of members that are not merged */
    static constexpr uint32_t in_flight = global_cells<type>::in_flight;
    uint32_t count, pitch;

    RS_DEVICE static index first_of(const member * /* unused */, uint32_t column)
    {
        return column;
    }

    RS_DEVICE void clear() const
    {
        for (uint32_t w = threadIdx.x; w < (type == RT_SUMS_FLOAT32 ? 1 : 2) * count;
             w += blockDim.x)
            simt::shared<uint64_t>()[w] = 0;
    }

    RS_DEVICE void add(index cell, rt_pair term) const
    {
        if constexpr (type == RT_SUMS_EXACT) {
            uint32_t *const low = simt::shared<uint32_t>() + cell, *const high = low + 2 * count;
            const uint32_t gradient = simt::add_low_half(low, term.gradient),
                           hessian = simt::add_low_half(low + count, term.hessian);
            atomicAdd(high, gradient);
            atomicAdd(high + count, hessian);
        } else {
            using real = std::conditional_t<type == RT_SUMS_FLOAT64, double, float>;
            real *const sums = simt::shared<real>() + cell;
            atomicAdd(sums, (real)rt_sum_value(type, term.gradient));
            atomicAdd(sums + count, (real)rt_sum_value(type, term.hessian));
        }
    }

    /* The gradient is part 0, and the hessian part 1. */
    RS_DEVICE int64_t read(index cell, uint32_t part) const
    {
        const uint32_t *const words = simt::shared<uint32_t>(), sum = part * count + cell;
        if constexpr (type == RT_SUMS_EXACT)
            return simt::join_halves(words[sum], words[2 * count + sum]);
        else if constexpr (type == RT_SUMS_FLOAT64)
            return rt_float_sum(type, simt::shared<double>()[sum]);
        else
            return words[sum];
    }
};

} // namespace rt

#endif
