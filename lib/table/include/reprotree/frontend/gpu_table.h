/* For a front end that trains on other libraries' arrays in a GPU's memory (gpu_arrays.h). */
#ifndef REPROTREE_FRONTEND_GPU_TABLE_H
#define REPROTREE_FRONTEND_GPU_TABLE_H

#include <reprotree/table.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* rt_table_from_array, for dense numbers there. Add a label, and any other side columns, on the
 * host. The table may then be bound, trained on and watched, in a context of that GPU. Nothing else
 * may be given it, or a table that was bound from it. */
RT_CHECKED rt_status rt_table_from_gpu_array(rt_table **table, const rt_array *array);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
