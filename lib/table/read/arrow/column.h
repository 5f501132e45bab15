/* One column of an Arrow stream, from its arrays. */
#ifndef RT_TABLE_READ_ARROW_COLUMN_H
#define RT_TABLE_READ_ARROW_COLUMN_H

#include "runtime/loops.h"
#include "table/columns/storage.h"

#include <reprotree/arrow.h>

/* Some of an array's elements. Those for which `parent` is null are null too. */
typedef struct rt_arrow_slice {
    const struct ArrowArray *array, *parent;
    rt_range range;
} rt_arrow_slice;

/* Fills in all but the column's name. It borrows from the slice if there is just one, of floats
 * with no nulls. Otherwise its memory is in `arena`. Returns a fault of the data, or NULL; the
 * arena remembers its own. */
const char *rt_arrow_read_column(rt_column *column, rt_arena *arena,
                                 const struct ArrowSchema *schema, const rt_arrow_slice *slices,
                                 size_t slice_count, size_t rows);

#endif
