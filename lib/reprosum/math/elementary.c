/* The public exp and log. */
#include <reprosum.h>

#include "reprosum/math/elementary_rule.h"
#include "reprosum/math/environment.h"

double rs_exp(double x)
{
    volatile double value = x;
    RS_DEFAULT_ENVIRONMENT();
    value = rs_exp_rule(value);
    return value;
}

double rs_log(double x)
{
    volatile double value = x;
    RS_DEFAULT_ENVIRONMENT();
    value = rs_log_rule(value);
    return value;
}
