/* Sums and elementary functions whose bits depend on nothing but their arguments.
 *
 * No result depends on the order of the terms, on how they are divided among accumulators, or on
 * the caller's rounding mode and flush-to-zero flags. docs/numerics.md specifies each of them. */
#ifndef REPROSUM_H
#define REPROSUM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RS_CHECKED __attribute__((warn_unused_result))

typedef enum rs_status {
    RS_OK,
    RS_ERROR_NOT_FINITE, /* a term is NaN or infinite */
    RS_ERROR_BITS,       /* the grid's width is out of range, or too small for the terms */
    RS_ERROR_OFF_GRID    /* a term lies outside the grid's bound */
} rs_status;

/* ---- Exact sums ---- */

enum { RS_EXACT_DIGITS = 68 };

/* The exact sum of up to 2^63 doubles. All zeros is the empty sum.
 *
 * Every member adds, so an elementwise int64 sum of up to 2^30 accumulators, such as an
 * all-reduce, merges them too. */
typedef struct rs_exact {
    int64_t digits[RS_EXACT_DIGITS]; /* base 2^32, from 2^-1074 up */
    int64_t terms, negative_zeros, nans, positive_infinities, negative_infinities;
} rs_exact;

/* Adds x[0], x[stride], ..., x[(count - 1) stride]. */
void rs_exact_add(rs_exact *sum, const double *x, size_t count, ptrdiff_t stride);
void rs_exact_merge(rs_exact *sum, const rs_exact *other);

/* The sum, rounded once, to nearest with ties to even. It overflows only if the total does. A NaN
 * or infinities of both signs give NaN. A zero is +0, unless there are terms and all are -0. */
double rs_exact_value(const rs_exact *sum);

/* ---- Grids: round each term once to a multiple of a power of two, then add integers ---- */

/* The largest magnitude that the sum of any subset of some terms can have. All zeros is empty,
 * and it merges as rs_exact does. */
typedef struct rs_bound {
    rs_exact positive, negative; /* each of magnitudes; a zero counts as positive */
} rs_bound;

void rs_bound_add(rs_bound *bound, const double *x, size_t count, ptrdiff_t stride);
void rs_bound_merge(rs_bound *bound, const rs_bound *other);

enum { RS_MIN_GRID_BITS = 2, RS_MAX_GRID_BITS = 62 };

typedef struct rs_grid {
    int exponent; /* a step is 2^exponent */
    int bits;     /* no subset of the terms sums to more than 2^bits steps in magnitude */
} rs_grid;

/* The finest grid on which no subset of the bound's terms overflows `bits` bits, even if each is
 * rounded a whole step away from zero. It needs at most 2^(bits - 1) terms. */
RS_CHECKED rs_status rs_grid_choose(rs_grid *grid, const rs_bound *bound, int bits);

/* Each term as its nearest number of steps, with ties to even. A sum of n of these is within n/2
 * steps of the terms' exact sum. */
RS_CHECKED rs_status rs_grid_round(int64_t *steps, rs_grid grid, const double *x, size_t count);

/* ---- Elementary functions, from IEEE 754 operations alone, with errors below 1 ulp ---- */

double rs_exp(double x);
double rs_log(double x); /* -inf at 0, and NaN below it */

#ifdef __cplusplus
}
#endif
#endif
