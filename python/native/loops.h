/* Loops that would be slow in Python. */
#ifndef PY_LOOPS_H
#define PY_LOOPS_H

#include <reprosum.h>

/* An array, moved by each of some offsets in bytes. */
typedef struct py_lanes {
    rs_array first;
    const ptrdiff_t *offsets;
} py_lanes;

RS_CHECKED rs_status py_reduce_lanes(double *results, rs_operation operation, py_lanes x,
                                     py_lanes y, size_t lanes, const rs_options *options);
/* These give each lane a result for each term. */
RS_CHECKED rs_status py_scan_lanes(double *results, py_lanes x, size_t lanes,
                                   const rs_options *options);
RS_CHECKED rs_status py_roll_lanes(double *results, rs_operation operation, py_lanes x,
                                   size_t lanes, size_t window, const rs_options *options);

void py_each_value(double *values, size_t count, double (*function)(double));

void py_mark_keys(bool *present, const size_t *keys, size_t count);

/* Gives each key the place of its first among the distinct ones, which it lists and counts. Returns
 * -1 for want of memory. */
ptrdiff_t py_number_keys(size_t *codes, uint64_t *distinct, const uint64_t *keys, size_t count);

#endif
