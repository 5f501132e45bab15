/* What a backend provides for rounding. Kernels see one rank's rows. */
#ifndef RT_HIST_GRADIENTS_KERNELS_H
#define RT_HIST_GRADIENTS_KERNELS_H

#include "hist/gradients/gradients.h"
#include "hist/gradients/pair_rule.h"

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

typedef struct rt_rounding_kernels {
    /* Sets up `work`, in the object's arena. */
    rt_status (*prepare_rounding)(rt_gradients *gradients);
    /* Adds the unrounded gradients to bounds[0], and the hessians to bounds[1]. */
    rt_status (*bound)(rs_bound bounds[2], const rt_gradients *gradients);
    /* Finds the greatest magnitude of a gradient and of a hessian, as the bits of doubles. */
    rt_status (*largest)(int64_t largest[2], const rt_gradients *gradients);
    /* Rounds to the grids in the summary. */
    rt_status (*round)(rt_rounded *result, rt_gradients *gradients, const uint8_t *dropped);
} rt_rounding_kernels;

rt_rounding_kernels rt_rounding_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_rounding_use_cuda(rt_rounding_kernels *kernels);

rt_status rt_cpu_prepare_rounding(rt_gradients *gradients);
rt_status rt_cpu_bound(rs_bound bounds[2], const rt_gradients *gradients);
rt_status rt_cpu_largest(int64_t largest[2], const rt_gradients *gradients);
rt_status rt_cpu_round(rt_rounded *result, rt_gradients *gradients, const uint8_t *dropped);

#endif
