/* Shields the libraries from the host program's locale, rounding mode and flush-to-zero flags. */
#ifndef RT_RUNTIME_HOST_STATE_H
#define RT_RUNTIME_HOST_STATE_H

#include "reprosum/math/environment.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef struct rt_host_state {
    rs_environment arithmetic;
    int rounding; /* as printf and strtod see it, which on x86 is the mode of another unit */
    locale_t locale;
} rt_host_state;

rt_host_state rt_host_state_suspend(void);
void rt_host_state_restore(const rt_host_state *host);

/* Until the end of the scope, this thread has the "C" locale and the default floating-point
 * environment. It opens every public function that computes, compares or spells a number. */
#define RT_STANDARD_STATE()                                                                        \
    __attribute__((cleanup(rt_host_state_restore), unused)) const rt_host_state host_state =       \
        rt_host_state_suspend()

#endif
