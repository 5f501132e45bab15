/* Running rules under the default floating-point environment, whatever the caller's is. */
#ifndef RS_ENVIRONMENT_H
#define RS_ENVIRONMENT_H

#include <fenv.h>

static inline fenv_t rs_environment_enter(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void rs_environment_leave(const fenv_t *callers)
{
    fesetenv(callers);
}

#endif
