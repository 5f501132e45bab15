/* The methods as docs/summation.md defines them, written as directly as MPFR allows. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "problems.h"

/* The exponent of the grid for these terms. */
int model_grid_exponent(const double *x, size_t count, rs_type type, const rs_options *options);

/* The multiple of 2^exponent that is nearest to x, in steps. */
int64_t model_steps(double x, int exponent);

/* The result of any method but RS_VECTOR. A control's threads must divide the terms evenly. */
double model_result(problem p, const rs_options *options);

/* The sum of a piece of an array whose grid, if the method has one, has this exponent. */
double model_piece(problem piece, int grid_exponent, const rs_options *options);

#endif
