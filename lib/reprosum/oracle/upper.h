/* Upper bounds on magnitudes, as values, so that a bound reads as its formula does. Each has 53
 * bits and any exponent, and every operation rounds up. */
#ifndef RS_ORACLE_UPPER_H
#define RS_ORACLE_UPPER_H

#include <float.h>
#include <math.h>
#include <mpfr.h>

typedef struct upper {
    double fraction; /* perhaps 0 or infinite */
    long exponent;
} upper;

static inline upper two_to(long exponent)
{
    return (upper){1, exponent};
}

static inline upper constant(double x)
{
    return (upper){x, 0};
}

static inline upper magnitude_of(mpfr_srcptr x)
{
    upper u = constant(INFINITY);
    if (mpfr_number_p(x))
        u.fraction = fabs(mpfr_get_d_2exp(&u.exponent, x, MPFR_RNDA));
    return u;
}

static inline void set_upper(mpfr_ptr x, upper u)
{
    mpfr_set_d(x, u.fraction, MPFR_RNDU);
    mpfr_mul_2si(x, x, u.exponent, MPFR_RNDU);
}

static inline upper combined(int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t),
                             upper a, mpfr_srcptr b)
{
    MPFR_DECL_INIT(result, DBL_MANT_DIG);
    set_upper(result, a);
    operation(result, result, b, MPFR_RNDU);
    return magnitude_of(result);
}

static inline upper plus(upper a, upper b)
{
    MPFR_DECL_INIT(addend, DBL_MANT_DIG);
    set_upper(addend, b);
    return combined(mpfr_add, a, addend);
}

/* 0 times infinity is 0: no growth factor moves terms that are all zero. */
static inline upper times(upper a, upper b)
{
    MPFR_DECL_INIT(factor, DBL_MANT_DIG);
    set_upper(factor, b);
    return a.fraction == 0 || b.fraction == 0 ? constant(0) : combined(mpfr_mul, a, factor);
}

/* The divisor is exact and positive. */
static inline upper over(upper a, mpfr_srcptr divisor)
{
    return combined(mpfr_div, a, divisor);
}

static inline upper whole(unsigned long count)
{
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    mpfr_set_ui(x, count, MPFR_RNDU);
    return magnitude_of(x);
}

static inline int compare(mpfr_srcptr x, upper u)
{
    MPFR_DECL_INIT(limit, DBL_MANT_DIG);
    set_upper(limit, u);
    return mpfr_cmpabs(x, limit);
}

/* The least e with u <= 2^e, for a finite u above 0. */
static inline long ceiling_log2(upper u)
{
    int exponent;
    const bool is_power = frexp(u.fraction, &exponent) == 0.5;
    return u.exponent + exponent - is_power;
}

#endif
