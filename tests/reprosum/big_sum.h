/* Sums that never round, in MPFR, to compare accumulators with digit for digit. */
#ifndef TEST_BIG_SUM_H
#define TEST_BIG_SUM_H

#include "support/numbers.h"

#include <mpfr.h>
#include <reprosum.h>

enum { BIG_BITS = 2304 }; /* holds any sum of doubles, and any accumulator */

typedef enum summed { ALL_TERMS, POSITIVE_TERMS, NEGATIVE_MAGNITUDES } summed;

/* `sum` has BIG_BITS bits, and the terms are finite. */
void big_sum(mpfr_t sum, summed which, const double *x, size_t count);

void assert_holds_exactly(const rs_exact *sum, summed which, const double *x, size_t count);

/* A copy of the terms at a random alignment and this stride, with NaN before, between and after. */
const double *spread_out(const double *x, size_t count, ptrdiff_t stride);
ptrdiff_t random_stride(void); /* not 0 */

/* Adds `times` copies of an accumulator as an all-reduce would: as int64s, without overflow. */
void add_words(void *into, const void *from, size_t bytes, int64_t times);

#endif
