#include <reprosum.h>

#include "reprosum/elementary_rule.h"
#include "reprosum/environment.h"

/* The volatile keeps the compiler from moving arithmetic past a change of environment. */

double rs_exp(double x)
{
    volatile double value = x;
    const fenv_t callers = rs_environment_enter();
    value = rs_exp_rule(value);
    rs_environment_leave(&callers);
    return value;
}

double rs_log(double x)
{
    volatile double value = x;
    const fenv_t callers = rs_environment_enter();
    value = rs_log_rule(value);
    rs_environment_leave(&callers);
    return value;
}
