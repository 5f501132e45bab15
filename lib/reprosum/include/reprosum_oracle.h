/* An independent check of any sum, ours or yours. MPFR does all of its arithmetic. */
#ifndef REPROSUM_ORACLE_H
#define REPROSUM_ORACLE_H

#include <reprosum.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The true result of an operation on some terms, to judge any number of claims against. */
typedef struct rs_oracle rs_oracle;

/* `y` is read only for pairs. The oracle reads the arrays here, and again in each audit, so
 * they must outlive it unchanged if you audit. Threads may share an oracle. */
RS_CHECKED rs_status rs_oracle_create(rs_oracle **oracle, rs_operation operation, rs_array x,
                                      const rs_array *y);
/* Of the options, only `ddof` and `skip_nan` count here. It takes no `parts`. */
RS_CHECKED rs_status rs_oracle_create_with(rs_oracle **oracle, rs_operation operation, rs_array x,
                                           const rs_array *y, const rs_options *options);
void rs_oracle_free(rs_oracle *oracle);

/* The true result, correctly rounded, with the special values of RS_EXACT. */
double rs_oracle_value(const rs_oracle *oracle, rs_type type, rs_rounding rounding);

/* The true result in decimal, as snprintf writes and counts: with every digit for a sum or a dot
 * product, which can take 2,800 characters, and otherwise with 40. */
size_t rs_oracle_text(char *text, size_t capacity, const rs_oracle *oracle);

/* The sum of the terms' magnitudes over the magnitude of their sum; infinite if they cancel.
 * It is 1 if every term is 0, and NaN if one is not finite or the operation comes after RS_DOT. */
double rs_oracle_condition(const rs_oracle *oracle);

typedef struct rs_verdict {
    double error, bound;     /* |claim - truth| and the method's bound on it, both rounded up */
    double ulps, bound_ulps; /* the same in units in the last place of the truth */
    bool correctly_rounded, bound_held;
} rs_verdict;

/* Judges a claim as the result of the method, rounding and precision that `options` choose, in a
 * time that does not depend on the terms. RS_EXACT's bound holds only for the correctly rounded
 * result, down to the sign of a zero; any NaN counts as NaN.
 *
 * Where the claim or the truth is not finite, the error is 0 if the claim is correctly rounded, and
 * otherwise infinite. Such a claim still holds if the method may give it: by overflowing midway,
 * which makes the bound infinite, or by an error within the bound that leaves the type's range. */
RS_CHECKED rs_status rs_oracle_judge(rs_verdict *verdict, const rs_oracle *oracle, double claim,
                                     const rs_options *options);

/* ---- Auditing a summation function ---- */

/* Your function. `y` is empty unless the operation takes pairs. The arrays are packed copies. */
typedef double rs_candidate(rs_array x, rs_array y, void *user);

typedef struct rs_audit {
    size_t runs, distinct_results, correctly_rounded; /* results are compared by their bits */
    double first;                                     /* the result for the order given */
    double least, greatest, worst_ulps; /* the first two pass over NaNs, unless all are */
    bool bound_held;                    /* in every run */
} rs_audit;

/* Calls `candidate` on the terms as given, and then on `shuffles` seeded shuffles of them. It runs
 * in the caller's floating-point modes. `options` say how to judge each result. */
RS_CHECKED rs_status rs_oracle_audit(rs_audit *audit, const rs_oracle *oracle,
                                     rs_candidate *candidate, void *user, size_t shuffles,
                                     uint64_t seed, const rs_options *options);

/* The same for results that you have gathered, as on other threads or machines. It sorts them. */
RS_CHECKED rs_status rs_oracle_summarise(rs_audit *audit, const rs_oracle *oracle, double *results,
                                         size_t runs, const rs_options *options);

/* ---- Ill-conditioned inputs, the same for a seed on every machine ---- */

/* Fill packed arrays of `type` so that the condition number is within a factor of 2 of that asked
 * for. It must be finite and at least 1. They give RS_ERROR_ARGUMENT if so few terms of that type
 * cannot reach it: three are enough for any condition in the range of the type's exponents. */
RS_CHECKED rs_status rs_generate_sum(void *x, rs_type type, size_t count, double condition,
                                     uint64_t seed);
RS_CHECKED rs_status rs_generate_dot(void *x, void *y, rs_type type, size_t count, double condition,
                                     uint64_t seed);

/* ---- Grids and elementary functions ---- */

/* |steps * 2^exponent - the exact sum| in steps of the grid, rounded up. */
double rs_oracle_grid_error(int64_t steps, rs_grid grid, const double *x, size_t count);

/* |claimed - the true value| in units in the last place of the true value, rounded up. The true
 * value must be finite as a double. */
double rs_oracle_exp_ulps(double claimed, double x);
double rs_oracle_log_ulps(double claimed, double x);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
