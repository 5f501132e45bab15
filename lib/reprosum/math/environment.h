/* Running under the default floating-point environment, whatever the caller's is. */
#ifndef RS_MATH_ENVIRONMENT_H
#define RS_MATH_ENVIRONMENT_H

/* Until the end of the scope, this thread rounds to nearest, keeps subnormals and traps nothing.
 * Only loads and stores are sure to stay within the scope, so values enter and leave by memory. */
#define RS_DEFAULT_ENVIRONMENT()                                                                   \
    __attribute__((cleanup(rs_environment_leave), unused)) const rs_environment callers =          \
        rs_environment_enter()

#ifdef __x86_64__
/* fegetenv also saves the x87 unit, which we never use, and takes longer than a short sum. */
typedef unsigned rs_environment;
enum { RS_DEFAULT_MXCSR = 0x1F80, RS_MXCSR_FLAGS = 0x3F };

static inline rs_environment rs_environment_enter(void)
{
    rs_environment callers = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(callers) : : "memory");
    static const rs_environment standard = RS_DEFAULT_MXCSR;
    if ((callers & ~RS_MXCSR_FLAGS) != standard)
        __asm__ volatile("ldmxcsr %0" : : "m"(standard) : "memory");
    return callers;
}

static inline void rs_environment_leave(const rs_environment *callers)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(*callers) : "memory");
}
#else
#include <fenv.h>

typedef fenv_t rs_environment;

static inline rs_environment rs_environment_enter(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void rs_environment_leave(const rs_environment *callers)
{
    fesetenv(callers);
}
#endif

#endif
