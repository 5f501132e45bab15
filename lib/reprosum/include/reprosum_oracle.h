/* An independent check of reprosum's results, computed by MPFR. */
#ifndef REPROSUM_ORACLE_H
#define REPROSUM_ORACLE_H

#include <reprosum.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The correctly rounded sum, with the special values of rs_exact_value. */
double rs_oracle_sum(const double *x, size_t count);

/* |steps * 2^exponent - the exact sum| in steps of the grid, rounded up. */
double rs_oracle_grid_error(int64_t steps, rs_grid grid, const double *x, size_t count);

/* |claimed - the true value| in units in the last place of the true value, rounded up. The true
 * value must be finite as a double. */
double rs_oracle_exp_ulps(double claimed, double x);
double rs_oracle_log_ulps(double claimed, double x);

#ifdef __cplusplus
}
#endif
#endif
