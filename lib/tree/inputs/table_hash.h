/* Hashes of a table's rows that no order or division changes. */
#ifndef RT_TREE_INPUTS_TABLE_HASH_H
#define RT_TREE_INPUTS_TABLE_HASH_H

#include "tree/data/dataset.h"

/* rt_hash_rows, for an encoded table of positive weights. */
RT_CHECKED rt_status rt_hash_encoded_rows(char hash[RT_FINGERPRINT_BYTES],
                                          const rt_context *context, const rt_model *model,
                                          const rt_table *table);

/* Adds the hashes of each row's cells, but for its group and any on a GPU, to its sum. */
RT_CHECKED rt_status rt_hash_each_row(uint64_t *sums, const rt_context *context,
                                      const rt_table *table);

/* Encodes an open dataset with all of its own levels, and its features in an order that its cells
 * decide. `reader` is a copy of the model, and gets the schema to match. Unless it is NULL,
 * `places` gets each feature's new index. */
RT_CHECKED rt_status rt_encode_by_content(rt_dataset *data, uint32_t *places, rt_model *reader,
                                          const rt_context *context);

#endif
