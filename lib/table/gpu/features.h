/* Tables whose dense features are in a GPU's memory (`on_gpu`).
 *
 * Hashing, ordering, cutting, binning and prediction read them there. Any other pass over features
 * first calls rt_fetch_features. */
#ifndef RT_TABLE_GPU_FEATURES_H
#define RT_TABLE_GPU_FEATURES_H

#include "table/columns/storage.h"

/* Both point `*table` at a view, which lives in `arena` and borrows the rest. Neither does anything
 * if the features are there already. */

/* The wanted features become dense ones on the context's GPU. Other dense ones are not to be read.
 */
RT_CHECKED rt_status rt_send_features(const rt_table **table, rt_arena *arena,
                                      const rt_context *context, const bool *wanted);
RT_CHECKED rt_status rt_fetch_features(const rt_table **table, rt_arena *arena,
                                       const rt_context *context);

/* What rt_send_features would take of the GPU's memory. */
size_t rt_bytes_to_send(const rt_table *table, const bool *wanted);

static inline bool rt_is_on_gpu(const rt_table *table, size_t feature)
{
    return table->on_gpu && !table->features[feature].sparse;
}

#endif
