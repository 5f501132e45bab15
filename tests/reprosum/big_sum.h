/* Sums that never round, in MPFR, to compare accumulators with digit for digit. */
#ifndef TEST_BIG_SUM_H
#define TEST_BIG_SUM_H

#include "problems.h"

#include <mpfr.h>

enum { BIG_BITS = 2304 }; /* holds any sum of doubles */

typedef enum summed { ALL_TERMS, POSITIVE_TERMS, NEGATIVE_MAGNITUDES } summed;

/* `sum` has BIG_BITS bits, and takes only the finite terms. */
void big_sum(mpfr_t sum, summed which, const double *x, size_t count);

void assert_holds_exactly(const rs_exact *sum, summed which, const double *x, size_t count);
void assert_holds_products(const rs_exact *sum, problem p); /* if they are finite */

double nearest_double(const rs_exact *sum);

/* Adds `times` copies of an accumulator as an all-reduce would: as int64s, without overflow. */
void add_words(void *into, const void *from, size_t bytes, int64_t times);

#endif
