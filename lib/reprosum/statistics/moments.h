/* Statistics from exact totals of the terms, their squares and their products. */
#ifndef RS_STATISTICS_MOMENTS_H
#define RS_STATISTICS_MOMENTS_H

#include "reprosum/job/job.h"
#include "reprosum/statistics/big.h"

/* Adds one row to the totals that the job needs, or with a `sign` of -1 takes it out again. The
 * kinds of term are counted, so that they can be taken out too. */
void rs_change_moments(rs_moments *moments, const rs_job *job, size_t row, int sign);

double rs_statistic_of(const rs_moments *moments, const rs_job *job);

/* n Σxy - Σx Σy, which is n times the sum of the products of the deviations. */
void rs_comoment(rs_big *result, const rs_exact *x, const rs_exact *y, const rs_exact *xy);

/* n (n - ddof), or 0 if that is negative. */
void rs_comoment_divisor(rs_big *result, int64_t terms, double ddof);

/* The quotient or its root, rounded as the job says. A divisor of 0 gives an infinity, or NaN. */
double rs_rounded_ratio(const rs_big *dividend, const rs_big *divisor, bool root,
                        const rs_job *job);

#endif
