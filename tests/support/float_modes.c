#include "support/float_modes.h"

#include "reprosum/math/ieee.h"
#include "support/support.h"

#include <fenv.h>

enum { NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO, FLUSHING };

static void flush_subnormals(void)
{
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* FTZ and DAZ */
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24)); /* FZ */
#else
    cr_skip_test("no known way to flush subnormals on this processor");
#endif
}

void set_float_mode(int mode)
{
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetenv(FE_DFL_ENV);
    fesetround(roundings[mode % FLUSHING]);
    if (mode >= FLUSHING)
        flush_subnormals();
}

int current_float_mode(void)
{
    const volatile double one = 1, minus_one = -1, most_of_an_ulp = 0x1.8p-53, least = DBL_MIN;
    const bool grows = one + most_of_an_ulp > 1, falls = minus_one - most_of_an_ulp < -1;
    const int rounding = grows ? (falls ? NEAREST : UPWARD) : (falls ? DOWNWARD : TOWARD_ZERO);
    return rounding + (rs_bits_of(least / 2) == 0 ? FLUSHING : 0);
}

void leave_float_mode(int mode)
{
    const int found = current_float_mode();
    set_float_mode(DEFAULT_FLOAT_MODE);
    cr_assert_eq(found, mode, "the floating-point mode went from %d to %d", mode, found);
}
