/* Random problems, and random ways to hand one to the library that must not change its result. */
#ifndef TEST_PROBLEMS_H
#define TEST_PROBLEMS_H

#include "runtime/loops.h"
#include "support/numbers.h"

#include <mpfr.h>
#include <reprosum_oracle.h>

#define assert_status(call, expected) check_status(call, expected, __FILE__, __LINE__)
#define assert_done(call) assert_status(call, RS_OK)
void check_status(rs_status got, rs_status expected, const char *file, int line);

#define for_each_isa(isa)                                                                          \
    for (rs_isa isa = RS_ISA_PORTABLE; (isa) < RS_ISA_COUNT; (isa)++)                              \
        if (rs_isa_available(isa))

enum {
    BLOCK = 2048,           /* the kernels choose an algorithm for each block of this many terms */
    PARALLEL_TERMS = 300000 /* enough for threads to run side by side */
};

typedef struct problem {
    rs_operation operation;
    rs_type type;
    size_t count;
    double *x, *y; /* numbers of that type; `y` is NULL unless the operation takes pairs */
} problem;

double fitted(double x, rs_type type); /* rounded to the type */
int precision_of(rs_type type);
int limit_of(rs_type type); /* every finite number is below 2^this */
double rounded_by_mpfr(mpfr_srcptr x, rs_type type, mpfr_rnd_t direction);
rs_type random_type(void); /* float or double */
rs_type any_type(void);

/* Finite terms of one random kind. Most kinds change their range of exponents from one stretch of
 * terms to the next, by drifting or by jumping. */
double *random_terms(rs_type type, size_t count);
void sprinkle_specials(double *x, size_t count); /* usually none */

problem random_problem(rs_operation operation, size_t count); /* with specials now and then */
problem problem_in(rs_type type, rs_operation operation, size_t count);
problem sum_problem(rs_type type, const double *x, size_t count);
problem shuffled(problem p);

/* A copy at a random alignment and stride, with NaN before, between and after. */
rs_array laid_out(const double *x, size_t count, rs_type type);

/* Every option that decides the result, at random, for `count` terms. Controls get one thread. */
rs_options random_options(rs_method method, rs_type type, size_t count);
rs_options random_exact_options(void); /* with those that only RS_EXACT has */
rs_method random_reproducible_method(void);
rs_method random_specified_method(void); /* not RS_VECTOR, whose order of additions is its own */

/* The same with a random instruction set and, unless it is a control, random threads. */
const rs_options *executed_anyhow(rs_options options);

/* The type that the method works in. */
rs_type working_type(problem p, const rs_options *options);

rs_status operate(double *result, rs_operation operation, rs_array x, rs_array y,
                  const rs_options *options);
double solve(problem p, const rs_options *options); /* by the library, laid out at random */

rs_oracle *oracle_of(problem p); /* the caller frees it */
double true_value(problem p, rs_type type, rs_rounding rounding);
double true_result(problem p, const rs_options *options);
rs_verdict verdict_on(problem p, double claim, const rs_options *options);

/* For the message of a failure. */
const char *described(problem p, const rs_options *options);

#define assert_solves(p, options, expected) check_solution(p, options, expected, __FILE__, __LINE__)
void check_solution(problem p, const rs_options *options, double expected, const char *file,
                    int line);

#endif
