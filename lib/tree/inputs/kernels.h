/* The passes that hash and order features which are on a GPU. The arrays are on the host. */
#ifndef RT_TREE_INPUTS_KERNELS_H
#define RT_TREE_INPUTS_KERNELS_H

#include "runtime/device/device.h"
#include "tree/inputs/cell_hash.h"

#include <reprotree/table.h>

/* Widens each column's spread by all of its cells. */
RT_CUDA_SYMBOL rt_status rt_cuda_widen_spreads(rt_spread *spreads, const rt_context *context,
                                               const rt_column *columns, size_t count, size_t rows);

/* For each column, the sum of its cells' hashes under their rows' keys. Each counts so many times,
 * or once if `copies` is NULL. */
RT_CUDA_SYMBOL rt_status rt_cuda_hash_columns(uint64_t *sums, const rt_context *context,
                                              const rt_column *columns, size_t count, size_t rows,
                                              const uint64_t *keys, const uint64_t *copies);

/* Adds the hashes of its features to each row's sum, mixes that, and totals the rows. */
RT_CUDA_SYMBOL rt_status rt_cuda_hash_rows(uint64_t *total, const rt_context *context,
                                           const rt_table *table, const uint64_t *sums);

#endif
