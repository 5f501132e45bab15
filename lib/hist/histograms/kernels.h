/* What a backend provides. Kernels see one rank's rows; their callers combine the ranks. */
#ifndef RT_HIST_HISTOGRAMS_KERNELS_H
#define RT_HIST_HISTOGRAMS_KERNELS_H

#include "hist/gradients/pair_rule.h"
#include "hist/histograms/histograms.h"

typedef struct rt_rounded {
    rt_pair total;
    rt_pair faint;   /* counts */
    rt_pair squares; /* of the gradients: whole, and then by their shares if they have any */
} rt_rounded;

RS_INLINE rt_rounded rt_rounded_sum(rt_sum_type type, rt_pair_grids grids, rt_rounded a,
                                    rt_rounded b)
{
    const rt_rounded sum = {rt_pair_add(type, a.total, b.total),
                            rt_pair_add(RT_SUMS_EXACT, a.faint, b.faint),
                            rt_pair_add(rt_type_of_squares(type, grids), a.squares, b.squares)};
    return sum;
}

/* Copies RT_SLICE_LANES bytes, from `slice` on, of each listed row. Bytes 4q to 4q + 3 of row i
 * go to quads[q * quad_stride + i]. */
typedef void rt_gather_slice(uint32_t *quads, size_t quad_stride, const uint8_t *slice,
                             size_t row_bytes, const uint32_t *rows, size_t count);

typedef struct rt_hist_kernels {
    /* Fills the matrix's buffers while they are on the host, and settles each sparse column's count
     * and zero bin. */
    rt_status (*bin)(rt_matrix *matrix, const rt_context *context, const rt_table *table);

    /* Sets up `work`, in the object's arena. */
    rt_status (*prepare_rounding)(rt_gradients *gradients);
    /* Adds the unrounded gradients to bounds[0], and the hessians to bounds[1]. */
    rt_status (*bound)(rs_bound bounds[2], const rt_gradients *gradients);
    /* Finds the greatest magnitude of a gradient and of a hessian, as the bits of doubles. */
    rt_status (*largest)(int64_t largest[2], const rt_gradients *gradients);
    /* Rounds to the grids in the summary. */
    rt_status (*round)(rt_rounded *result, rt_gradients *gradients, const uint8_t *dropped);

    rt_status (*prepare)(rt_histograms *histograms);
    /* A batch has from 1 to `slots` members. */
    rt_status (*build)(rt_histograms *histograms, const rt_histogram_batch *batch);
    /* Only in `own_cells`. */
    rt_status (*subtract)(rt_histograms *histograms, const rt_subtraction *subtractions,
                          size_t count);
    /* Copies the pieces, which were sent, to the device's side of `staging`, or back. */
    rt_status (*stage)(rt_histograms *histograms, bool back);

    rt_gather_slice *gather_slice; /* the CPU build's transposition */
} rt_hist_kernels;

rt_hist_kernels rt_hist_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_hist_use_cuda(rt_hist_kernels *kernels);

/* The reduction that adds sums of a type, and how many of its values make a pair. */
static inline rt_reduction rt_reduction_of(rt_sum_type type)
{
    return type == RT_SUMS_EXACT     ? RT_SUM_INT64
           : type == RT_SUMS_FLOAT64 ? RT_SUM_FLOAT64
                                     : RT_SUM_FLOAT32;
}

static inline size_t rt_values_per_pair(rt_sum_type type)
{
    return sizeof(rt_pair) / (type == RT_SUMS_FLOAT32 ? sizeof(float) : sizeof(int64_t));
}

#endif
