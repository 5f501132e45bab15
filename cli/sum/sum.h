/* The parts of the `sum` command. */
#ifndef CLI_SUM_SUM_H
#define CLI_SUM_SUM_H

#include "support/command.h"

#include <jansson.h>

typedef struct problem {
    request *request;
    const rt_context *context;
    rs_array x, y; /* y is empty unless the operation takes pairs */
    size_t count;  /* of the rows of all ranks */
    size_t parts;  /* the elements for each row: 2 if some are long integers */
} problem;

/* ---- options.c ---- */

const char *operation_name(const sum_request *s);

/* Refuses the options that cannot go together. */
RT_CHECKED rt_status check_sum_request(const request *r);

/* Whether a term's parts may be taken as so many terms, as any method can. */
static inline bool parts_are_terms(const sum_request *s)
{
    return s->operation <= RS_ABS_SUM && !s->options.skip_nan;
}

/* ---- sum.c ---- */

RT_CHECKED rt_status run_sum(request *r, const rt_context *context);

/* The request's options, as they apply to `method`. */
rs_options options_for(const problem *p, rs_method method);

/* Makes a failure of the library this thread's error. */
RT_CHECKED rt_status adopt_status(rs_status status, const problem *p);

/* ---- terms.c ---- */

bool has_term(const rt_column *column, size_t row);

/* Gives the problem one column's terms, and their factors. Rows come in `order`, unless NULL. */
RT_CHECKED rt_status take_terms(problem *p, rt_arena *arena, const rt_table *table, size_t index,
                                const size_t *order);

double rounded_to(rs_type type, double value);

/* ---- groups.c ---- */

typedef struct grouping {
    rt_groups *keys; /* by each column alone */
    size_t key_count, count;
    size_t *order;  /* the rows, group after group */
    size_t *starts; /* of each group there, and the end of the last */
} grouping;

RT_CHECKED rt_status sum_groups(const problem *p, const rt_table *table);

/* ---- cuda.c ---- */

/* One result, or for a scan one for each term. */
RT_CHECKED rt_status operate_on_gpu(double *results, const problem *p, const rs_options *options);

/* ---- mpi.c ---- */

/* The result for the terms of all ranks. */
RT_CHECKED rt_status operate_on_ranks(double *result, const problem *p, const rs_options *options);

/* ---- output.c ---- */

/* In decimal or, with --hex, in hexadecimal. Both read back exactly. */
rt_spelling spell_result(const problem *p, double value);
json_t *json_result(const problem *p, double value);

RT_CHECKED rt_status print_result(const problem *p, double result);
RT_CHECKED rt_status print_scan(const problem *p, const double *results);
RT_CHECKED rt_status print_columns(const problem *p, const rt_table *table, const double *results);

/* The results of each column lie together. */
RT_CHECKED rt_status print_groups(const problem *p, const rt_table *table, const grouping *groups,
                                  const double *results);

/* ---- judge.c, which is built only with the oracle ---- */

/* Does --check or --method all. */
RT_CHECKED rt_status judge_sum(const problem *p);

#endif
