#include "big_sum.h"

enum { ACCUMULATOR_BITS = 32 * RS_EXACT_DIGITS + 64 };

void big_sum(mpfr_t sum, summed which, const double *x, size_t count)
{
    MPFR_DECL_INIT(term, DBL_MANT_DIG);
    int rounded = 0;
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < count; i++) {
        if (isfinite(x[i]) &&
            (which == ALL_TERMS || (x[i] < 0) == (which == NEGATIVE_MAGNITUDES))) {
            mpfr_set_d(term, which == ALL_TERMS ? x[i] : fabs(x[i]), MPFR_RNDN);
            rounded |= mpfr_add(sum, sum, term, MPFR_RNDN);
        }
    }
    assert_that(!rounded);
}

double nearest_double(const rs_exact *sum)
{
    return rs_exact_value(sum, RS_DOUBLE, RS_NEAREST);
}

static void assert_digits_are(const rs_exact *sum, mpfr_srcptr expected, size_t count)
{
    MPFR_DECL_INIT(held, ACCUMULATOR_BITS);
    int rounded = 0;
    mpfr_set_zero(held, 1);
    for (int d = RS_EXACT_DIGITS - 1; d >= 0; d--) {
        mpfr_mul_2si(held, held, 32, MPFR_RNDN);
        rounded |= mpfr_add_si(held, held, sum->digits[d], MPFR_RNDN);
    }
    mpfr_mul_2si(held, held, -2176, MPFR_RNDN);
    rounded |= mpfr_sub(held, held, expected, MPFR_RNDN);
    cr_assert(!rounded && mpfr_zero_p(held), "the sum %a of %zu terms is off by %La (%s)",
              mpfr_get_d(expected, MPFR_RNDN), count, mpfr_get_ld(held, MPFR_RNDN), replay());
}

void assert_holds_exactly(const rs_exact *sum, summed which, const double *x, size_t count)
{
    MPFR_DECL_INIT(expected, BIG_BITS);
    big_sum(expected, which, x, count);
    assert_digits_are(sum, expected, count);
    assert_same_bits(fabs(nearest_double(sum)), fabs(mpfr_get_d(expected, MPFR_RNDN)));
}

void assert_holds_products(const rs_exact *sum, problem p)
{
    MPFR_DECL_INIT(expected, ACCUMULATOR_BITS);
    MPFR_DECL_INIT(product, 2 * DBL_MANT_DIG);
    int rounded = 0;
    mpfr_set_zero(expected, 1);
    for (size_t i = 0; i < p.count; i++) {
        mpfr_set_d(product, p.x[i], MPFR_RNDN);
        rounded |= mpfr_mul_d(product, product, p.y[i], MPFR_RNDN);
        rounded |= mpfr_add(expected, expected, product, MPFR_RNDN);
    }
    assert_that(!rounded);
    if (mpfr_number_p(expected))
        assert_digits_are(sum, expected, p.count);
}

void add_words(void *into, const void *from, size_t bytes, int64_t times)
{
    int64_t *sums = into;
    const int64_t *words = from;
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        int64_t product;
        assert_that(!__builtin_mul_overflow(words[i], times, &product));
        assert_that(!__builtin_add_overflow(sums[i], product, &sums[i]));
    }
}
