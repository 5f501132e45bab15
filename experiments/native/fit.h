/* reprotree in the steps that learners/contenders.py and studies/reading.py time. */
#ifndef EXPERIMENTS_FIT_H
#define EXPERIMENTS_FIT_H

#include <reprotree/tree.h>

rt_status fit_open(int threads, const char *isa, bool on_openmp);

/* Sets the rows that the next step reads: in C's order, or with `starts` as in a CSR matrix. */
rt_status fit_wrap(const float *x, const uint32_t *columns, const int64_t *starts, size_t rows,
                   size_t features, const bool *categorical);

/* `weights` may be NULL. `settings` alternates names and values, and ends with NULL. */
rt_status fit_bin(const float *y, const float *weights, const char *const *settings);
rt_status fit_round(void);
rt_status fit_predict(double *predictions);

/* In place of fit_wrap. */
rt_status fit_read(const char *path);
rt_status fit_last_column(double *values, size_t rows);

#endif
