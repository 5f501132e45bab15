/* What the oracle knows about some terms, and what its files share. */
#ifndef RS_ORACLE_TRUTH_H
#define RS_ORACLE_TRUTH_H

#include "reprosum/math/arguments.h"
#include "reprosum/math/environment.h"
#include "reprosum/math/ieee.h"

#include <math.h>
#include <mpfr.h>
#include <reprosum_oracle.h>

/* A sum of 2^64 products of doubles spans 2 * 2098 + 64 bits, so no addition rounds. The rest keeps
 * 53 good bits in the distance from a quotient or a root of such a sum to any double. */
enum { RS_TRUTH_BITS = 4480 };

/* The terms are the elements, their magnitudes, their squares or the products, all exact. Those
 * of a statistic are the products, or the squares if it is of one variable. */
struct rs_oracle {
    rs_operation operation;
    rs_array x, y;
    bool skips_nan;
    size_t rows;                        /* that count */
    mpfr_t positive, negative, largest; /* magnitudes, of the finite terms */
    mpfr_t sum;                         /* of all terms */
    mpfr_t truth;                       /* rounded to odd, so that a second rounding is correct */
    bool only_positive_zeros;
};

double rs_rounded_to(mpfr_srcptr x, rs_type type, mpfr_rnd_t direction);

/* A host that uses MPFR itself may have narrowed its exponent range, and may watch its flags. */
typedef struct rs_mpfr_state {
    mpfr_exp_t least, greatest;
    mpfr_flags_t flags;
} rs_mpfr_state;

rs_mpfr_state rs_mpfr_enter(void);
void rs_mpfr_leave(const rs_mpfr_state *callers);

/* The default modes of both the processor and MPFR, until the end of the block. */
#define RS_ORACLE_ENVIRONMENT()                                                                    \
    RS_DEFAULT_ENVIRONMENT();                                                                      \
    __attribute__((cleanup(rs_mpfr_leave), unused)) const rs_mpfr_state callers_mpfr =             \
        rs_mpfr_enter()

/* Fills all but `truth`, and returns whether nothing was rounded. `rs_totals_clear` undoes it. The
 * terms are those of an operation up to RS_DOT, and an empty `y` is none. */
bool rs_totals_init(rs_oracle *oracle, rs_operation operation, rs_array x, rs_array y,
                    bool skips_nan);
void rs_totals_clear(rs_oracle *oracle);

/* Sets `truth` to a statistic, rounded towards zero. Returns whether that cut anything off. */
bool rs_true_statistic(mpfr_ptr truth, const rs_oracle *oracle, double ddof);

/* The unit in the last place of a finite `truth`, and |distance| in those units, rounded up. */
long rs_ulp_exponent(mpfr_srcptr truth, rs_type type);
double rs_in_ulps(mpfr_srcptr distance, mpfr_srcptr truth, rs_type type);

#endif
