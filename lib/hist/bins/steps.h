/* The steps that make a matrix, in order. All but one work on the host. */
#ifndef RT_HIST_BINS_STEPS_H
#define RT_HIST_BINS_STEPS_H

#include "hist/bins/matrix.h"

/* A column that is this full takes less time and memory as a dense one. */
enum { RT_DENSE_FROM_ONE_IN = 4 };

/* Fills the sparse columns, and settles each one's count and zero bin. */
void rt_bin_entries(rt_matrix *matrix, const rt_context *context, const rt_table *table);

/* Puts the dense columns in bundles, with those sparse ones that gain by it. Unless `shared`, each
 * dense column is a bundle. */
RT_CHECKED rt_status rt_plan_bundles(rt_matrix *matrix, rt_arena *arena, bool shared);

/* Fills the bundles' codes, and `by_row`. Their sparse members still have their entries. */
RT_CHECKED rt_status rt_bin_bundles(rt_matrix *matrix, const rt_context *context,
                                    const rt_table *table);

/* Likewise, for a table and arrays that are on the GPU. */
RT_CUDA_SYMBOL rt_status rt_cuda_bin_bundles(const rt_matrix *matrix, const rt_context *context,
                                             const rt_table *table);

/* Divides the sparse columns among panels, and fills those. */
RT_CHECKED rt_status rt_make_panels(rt_matrix *matrix, rt_arena *arena, const rt_context *context,
                                    rt_packing packing);

#endif
