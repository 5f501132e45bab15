/* NumPy's .npy: a magic string, a version, the length of a Python dict, the dict, and the cells. */
#ifndef RT_TABLE_READ_NPY_ARRAY_H
#define RT_TABLE_READ_NPY_ARRAY_H

#include "table/columns/storage.h"
#include "table/read/dtype.h"
#include "table/read/source.h"

typedef struct rt_npy {
    rt_dtype dtype;
    size_t rows, columns;
    bool by_column;
    const char *cells;
} rt_npy;

/* Checks that the source holds one whole array. With `may_be_flat`, one dimension is a column. */
RT_CHECKED rt_status rt_npy_open(rt_npy *array, const rt_source *source, bool may_be_flat);

static inline const char *rt_npy_cell(const rt_npy *a, size_t row, size_t column)
{
    return a->cells +
           a->dtype.bytes * (a->by_column ? column * a->rows + row : row * a->columns + column);
}

/* Such as `uint8`. */
rt_phrase rt_name_dtype(rt_dtype dtype);

#endif
