#include "tree/check/oracle/fraction.h"

#include <float.h>

mpfr_ptr rt_new_numbers(rt_arena *arena, size_t count, mpfr_prec_t precision)
{
    const size_t bytes = mpfr_custom_get_size(precision);
    mpfr_ptr numbers = rt_arena_array(arena, count, sizeof *numbers);
    char *digits = rt_arena_array(arena, count, bytes);
    if (!numbers || !digits)
        return NULL;
    for (size_t i = 0; i < count; i++)
        (mpfr_custom_init_set)(numbers + i, MPFR_ZERO_KIND, 0, precision, digits + i * bytes);
    return numbers;
}

void rt_fraction_set(rt_fraction to, rt_fraction from)
{
    mpfr_set(to.top, from.top, MPFR_RNDN);
    mpfr_set(to.bottom, from.bottom, MPFR_RNDN);
}

void rt_fraction_set_double(rt_fraction to, double value)
{
    mpfr_set_d(to.top, value, MPFR_RNDN);
    mpfr_set_d(to.bottom, 1, MPFR_RNDN);
}

static void cross(rt_spare spare, rt_fraction x, rt_fraction y)
{
    mpfr_mul(spare.a, x.top, y.bottom, MPFR_RNDN);
    mpfr_mul(spare.b, y.top, x.bottom, MPFR_RNDN);
}

void rt_fraction_add(rt_fraction sum, rt_fraction x, int sign, rt_fraction y, rt_spare spare)
{
    cross(spare, x, y);
    (sign > 0 ? mpfr_add : mpfr_sub)(sum.top, spare.a, spare.b, MPFR_RNDN);
    mpfr_mul(sum.bottom, x.bottom, y.bottom, MPFR_RNDN);
}

int rt_fraction_compare(rt_fraction x, rt_fraction y, rt_spare spare)
{
    cross(spare, x, y);
    return mpfr_cmp3(spare.a, spare.b, 1);
}

double rt_fraction_value(rt_fraction x)
{
    const mpfr_flags_t flags = mpfr_flags_save();
    mpfr_t quotient;
    mpfr_init2(quotient, DBL_MANT_DIG);
    mpfr_div(quotient, x.top, x.bottom, MPFR_RNDN);
    const double value = mpfr_get_d(quotient, MPFR_RNDN);
    mpfr_clear(quotient);
    mpfr_flags_restore(flags, MPFR_FLAGS_ALL);
    return value;
}
