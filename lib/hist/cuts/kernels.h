/* What the cuts do on a GPU, with the columns and lists that are there. */
#ifndef RT_HIST_CUTS_KERNELS_H
#define RT_HIST_CUTS_KERNELS_H

#include "hist/cuts/place_rule.h"
#include "runtime/device/device.h"

#include <reprotree/table.h>

typedef struct rt_column_sorter rt_column_sorter;

/* What a sorter takes of the GPU's memory for each cell, at most. */
enum { RT_SORTED_CELL_BYTES = 18, RT_SORTED_WEIGHT_BYTES = 16 };

/* For up to `capacity` columns at once. The weights are on the host, or NULL. */
RT_CUDA_SYMBOL rt_status rt_cuda_create_column_sorter(rt_column_sorter **sorter, rt_arena *arena,
                                                      const rt_context *context, size_t capacity,
                                                      size_t rows, const int64_t *weights);

/* Lists each column's cells that are not missing, in place of the earlier lists. */
RT_CUDA_SYMBOL rt_status rt_cuda_sort_columns(rt_sorted *lists, rt_column_sorter *sorter,
                                              const rt_context *context, const rt_column *columns,
                                              size_t count);

/* The places of lists that are not on the GPU are left unknown. */
RT_CUDA_SYMBOL rt_status rt_cuda_answer_probes(rt_place *places, const rt_context *context,
                                               const rt_probe *probes, size_t count);

#endif
