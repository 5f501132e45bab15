/* What each instruction set provides. A kernel takes up to RS_RUN packed terms, and
 * runs in the default environment. Only the two plain sums differ between instruction sets. */
#ifndef RS_KERNELS_KERNELS_H
#define RS_KERNELS_KERNELS_H

#include "reprosum/math/grid_rule.h"
#include "reprosum/math/leading.h"

#include <stdalign.h>

enum { RS_BLOCK = 2048 }; /* terms in a buffer, which fits L1 */
enum { RS_RUN = 8176 };   /* under 2^12 for each of two lanes */
enum { RS_MOST_SLICES = 8, RS_WIDEST_SLICE = 52 };

/* Cuts each term below 2^(step + width - 1) into `count` slices. Slice k is the multiple of
 * 2^(step - k width) nearest to what the earlier ones left, with ties to even. A slice is then at
 * most 2^51 steps, so 2^12 - 1 of them fit a lane. No step is above 2^970 or below 2^-1074. */
typedef struct rs_slicing {
    int step, width, count;
} rs_slicing;

/* Biased exponents: of the largest term, and at most that of the least term that is not 0. If all
 * are 0, `least` is the greater. */
typedef struct rs_exponents {
    int least, most;
} rs_exponents;

/* Bucket b takes the terms whose biased exponent is in [32 b, 32 b + 32), each as two slices of at
 * most 2^42 steps. Copies of a bucket keep neighbouring terms from waiting for each other. */
enum { RS_BUCKETS = 64, RS_BUCKET_COPIES = 4, RS_BUCKET_LOW_STEP = -1075, RS_BUCKET_WIDTH = 42 };

typedef struct rs_buckets {
    alignas(16) int64_t low_high[RS_BUCKETS][RS_BUCKET_COPIES][2];
} rs_buckets;

typedef struct rs_step_totals {
    rs_int128 positive, negative; /* magnitudes */
} rs_step_totals;

typedef struct rs_kernels {
    int affordable_slices; /* buckets are faster than more */

    /* Each gives the total of every slice, in its steps. They fail if a term is too large or not
     * finite, and the second, whose width is RS_WIDEST_SLICE, also if a term rounds up to the limit
     * or the slices leave anything over. */
    bool (*slice)(rs_int128 *totals, const double *x, size_t count, rs_slicing slicing);
    bool (*slice_exactly)(rs_int128 *totals, const double *x, size_t count, rs_slicing slicing);
    /* Fails, with some terms left out, if one is not finite. */
    bool (*fill_buckets)(rs_buckets *buckets, const double *x, size_t count);
    rs_exponents (*survey)(const double *x, size_t count);
    double (*largest_finite)(const double *x, size_t count); /* in magnitude */

    void (*widen)(double *out, const void *x, rs_type type, size_t count);
    void (*take_magnitudes)(double *out, const double *x, size_t count);
    void (*multiply)(
        double *out, const double *x, const double *y, size_t count, rs_scale scale,
        rs_type type); /* each factor is scaled, and each product rounded to the type */
    /* Each product as high + low. Fails if one is out of range for that, or there is no fast FMA.
     */
    bool (*multiply_exactly)(double *high, double *low, const double *x, const double *y,
                             size_t count);
    /* The magnitudes of each sign's finite terms, with 0 for the rest. Returns how many terms are
     * negative, and clears `finite` if one is not. */
    size_t (*part_signs)(double *positive, double *negative, bool *finite, const double *x,
                         size_t count);

    /* Fails if a term is beyond the grid or not finite; each of those counts as 0. */
    bool (*count_steps)(int64_t *steps, const double *x, size_t count, rs_grid grid, bool classic);
    rs_step_totals (*total_steps)(const int64_t *steps, size_t count);

    /* For any count. */
    double (*add_doubles)(const double *x, size_t count);
    float (*add_floats)(const float *x, size_t count);
} rs_kernels;

extern const rs_kernels rs_portable_kernels, rs_avx2_kernels, rs_avx512_kernels;

/* For an instruction set that is available. */
const rs_kernels *rs_kernels_for(rs_isa isa);

#endif
