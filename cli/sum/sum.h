/* The parts of the `sum` command. */
#ifndef CLI_SUM_SUM_H
#define CLI_SUM_SUM_H

#include "support/command.h"

#include <jansson.h>

typedef struct problem {
    request *request;
    const rt_context *context;
    rs_array x, y; /* y is empty but for a dot product */
    size_t count;  /* of the rows of all ranks */
    size_t parts;  /* the terms for each row: more than 1 if some are long integers */
} problem;

/* ---- sum_options.c ---- */

const char *operation_name(operation op);

/* Refuses the options that cannot go together. */
RT_CHECKED rt_status check_sum_request(const request *r);

/* ---- sum.c ---- */

RT_CHECKED rt_status run_sum(request *r, const rt_context *context);

/* The request's options, as they apply to `method`. */
rs_options options_for(const problem *p, rs_method method);

/* One result, or for a scan one for each term. */
RT_CHECKED rs_status operate(double *results, operation op, rs_array x, rs_array y,
                             const rs_options *options);

/* Makes a failure of the library this thread's error. */
RT_CHECKED rt_status adopt_status(rs_status status, const problem *p);

/* Replaces the terms by a packed copy, with row i at places[i], or at i if that is NULL. */
RT_CHECKED rt_status pack_terms(rs_array *x, rt_arena *arena, const size_t *places);

/* ---- sum_cuda.c ---- */

/* As `operate`, on the problem's own terms. */
RT_CHECKED rt_status operate_on_gpu(double *results, const problem *p, const rs_options *options);

/* ---- mpi.c ---- */

/* As `operate`, on the terms of all ranks. */
RT_CHECKED rt_status operate_on_ranks(double *result, const problem *p, const rs_options *options);

/* ---- sum_output.c ---- */

/* In decimal or, with --hex, in hexadecimal. Both read back exactly. */
rt_spelling spell_result(const problem *p, double value);
json_t *json_result(const problem *p, double value);

RT_CHECKED rt_status print_result(const problem *p, double result);
RT_CHECKED rt_status print_scan(const problem *p, const double *results);
RT_CHECKED rt_status print_groups(const problem *p, const char *key_name, const rt_groups *groups,
                                  const double *results);

/* ---- sum_judge.c, which is built only with the oracle ---- */

/* Does --check or --method all. */
RT_CHECKED rt_status judge_sum(const problem *p);

#endif
