/* Adds blocks of terms to the digits of an rs_exact, at the speed of vectors.
 *
 * The terms of a block seldom span more than 100 bits, so two slices of 52 take all of each, and
 * only the slices' totals reach the digits. The adder bets that a block will fit the slices that
 * fitted the last, or its own first terms. The kernel proves whether it did, and only a lost bet
 * costs a survey. */
#ifndef RS_EXACT_ADDER_H
#define RS_EXACT_ADDER_H

#include "reprosum/kernels/kernels.h"
#include "reprosum/math/digits.h"

typedef struct rs_adder {
    rs_exact *sum;
    const rs_kernels *kernels;
    int significand_bits; /* of the terms, at most */
    int blocks_left;      /* until the next survey, which may find a cheaper plan */
    rs_slicing slicing;
    bool uses_buckets;
    rs_buckets buckets;
} rs_adder;

void rs_adder_begin(rs_adder *adder, rs_exact *sum, const rs_kernels *kernels,
                    int significand_bits);

/* Returns whether every term was finite. The digits are complete only after rs_adder_end. */
bool rs_adder_add(rs_adder *adder, const double *x, size_t count);
void rs_adder_end(rs_adder *adder);

/* rs_adder_add, which also counts the terms and notes their kinds. */
void rs_adder_take(rs_adder *adder, const double *x, size_t count);

/* Adds exact products: each as two doubles, or as one if the factors have no more bits together. */
typedef struct rs_multiplier {
    rs_adder highs, lows;
    bool has_lows;
} rs_multiplier;

enum { RS_PRODUCT_BLOCK = RS_BLOCK / 2 }; /* so that factors and products fit L1 together */

void rs_multiplier_begin(rs_multiplier *multiplier, rs_exact *sum, const rs_kernels *kernels,
                         int product_bits);
void rs_multiplier_take(rs_multiplier *multiplier, const double *x, const double *y, size_t count);
void rs_multiplier_end(rs_multiplier *multiplier);

#endif
