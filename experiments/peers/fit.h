/* reprotree on arrays in memory, in the three steps that contenders.py times. */
#ifndef EXPERIMENTS_FIT_H
#define EXPERIMENTS_FIT_H

#include <reprotree/tree.h>

/* `settings` alternates names and values, and ends with NULL. `x` is row-major. */
rt_status fit_bin(const float *x, const float *y, size_t rows, size_t features, int threads,
                  const char *const *settings);
rt_status fit_boost(void);
rt_status fit_predict(double *predictions, const float *x, size_t rows, size_t features);

#endif
