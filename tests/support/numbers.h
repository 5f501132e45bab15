/* Random sizes, and numbers that are hard to add. */
#ifndef TEST_NUMBERS_H
#define TEST_NUMBERS_H

#include "support/support.h"

#include <float.h>
#include <math.h>

/* A list of doubles, followed by its length, as two arguments. */
#define DOUBLES(...)                                                                               \
    (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

bool one_in(size_t chances);

/* From 0 to `most`. Every magnitude is as likely, and so are the neighbours of powers of two. */
size_t random_length(size_t most);

/* 0 to count - 1, ascending or shuffled. */
uint32_t *identity_order(size_t count);
uint32_t *random_order(size_t count);

/* Any share of them, from none to all, is true. */
bool *random_flags(size_t count);

/* The parts + 1 boundaries of a random division of [0, count). Parts are often empty. */
size_t *random_boundaries(size_t count, size_t parts);

/* Either sign, and a biased exponent in [least, most]; 0 gives subnormals. The fraction is often
 * all ones or nearly all zeros, which makes carries and ties. */
double random_in_binades(int least, int most);

/* Finite terms of one random kind: an exponent spread from none to the whole range, with or
 * without cancellation, outliers, zeros of both signs and a common sign. */
double *hostile_terms(size_t count);

#endif
