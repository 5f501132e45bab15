/* Tables as plain arrays, and the ways to hand them to the library. */
#ifndef TEST_PLAIN_TABLE_H
#define TEST_PLAIN_TABLE_H

#include "support/numbers.h"

#include <reprotree/table.h>

typedef struct plain_column {
    const double *values;
    size_t levels; /* 0 if numeric */
} plain_column;

typedef struct plain_table {
    size_t rows, features;
    const plain_column *columns;
    const double *weights; /* or NULL */
} plain_table;

/* Draws from `distinct` values, or levels, and has missing cells one time in three. */
plain_column random_discrete_column(size_t rows, size_t distinct, bool categorical);

double *take_values(const double *values, const uint32_t *rows, size_t count);

/* The listed rows, for the caller to free. Each column is stored in a random way that keeps its
 * values: float64 or float32, dense or sparse, and packed, misaligned or backwards. One that is
 * mostly zeros is usually sparse, and a sparse one may store some zeros. */
rt_table *store_rows(const plain_table *plain, const uint32_t *rows, size_t count);

#endif
