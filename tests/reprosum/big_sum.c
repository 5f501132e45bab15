#include "big_sum.h"

#include <stdlib.h>

void big_sum(mpfr_t sum, summed which, const double *x, size_t count)
{
    int rounded = 0;
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < count; i++)
        if (which == ALL_TERMS || (x[i] < 0) == (which == NEGATIVE_MAGNITUDES))
            rounded |= mpfr_add_d(sum, sum, which == ALL_TERMS ? x[i] : fabs(x[i]), MPFR_RNDN);
    assert_that(!rounded);
}

void assert_holds_exactly(const rs_exact *sum, summed which, const double *x, size_t count)
{
    MPFR_DECL_INIT(held, BIG_BITS);
    MPFR_DECL_INIT(expected, BIG_BITS);
    int rounded = 0;
    mpfr_set_zero(held, 1);
    for (int d = RS_EXACT_DIGITS - 1; d >= 0; d--) {
        mpfr_mul_2si(held, held, 32, MPFR_RNDN);
        rounded |= mpfr_add_si(held, held, sum->digits[d], MPFR_RNDN);
    }
    mpfr_mul_2si(held, held, -1074, MPFR_RNDN);
    big_sum(expected, which, x, count);
    rounded |= mpfr_sub(held, held, expected, MPFR_RNDN);
    cr_assert(!rounded && mpfr_zero_p(held), "the sum %a of %zu terms is off by %a (%s)",
              mpfr_get_d(expected, MPFR_RNDN), count, mpfr_get_d(held, MPFR_RNDN), replay());
    assert_that(!sum->nans && !sum->positive_infinities && !sum->negative_infinities);
}

const double *spread_out(const double *x, size_t count, ptrdiff_t stride)
{
    const size_t margin = 1 + random_below(8), span = count * (size_t)labs(stride);
    double *buffer = ARRAY(double, span + 2 * margin);
    for (size_t i = 0; i < span + 2 * margin; i++)
        buffer[i] = NAN;
    double *first = buffer + margin + (stride < 0 ? span : 0);
    for (size_t i = 0; i < count; i++)
        first[(ptrdiff_t)i * stride] = x[i];
    return first;
}

ptrdiff_t random_stride(void)
{
    static const ptrdiff_t strides[] = {1, 1, 1, 1, 2, 2, 3, 8, -1, -2};
    return strides[random_below(sizeof strides / sizeof *strides)];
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
