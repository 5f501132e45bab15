/* What the C library does for number.h, once it is in the standard state. */
#include "runtime/host_state.h"
#include "table/text/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool rt_parse_hexadecimal(double *value, const char *text, size_t length)
{
    char terminated[640]; /* room for every place that a double can have */
    const size_t sign = length > 0 && (text[0] == '-' || text[0] == '+') ? 1 : 0;
    if (length < sign + 3 || length >= sizeof terminated || text[sign] != '0' ||
        (text[sign + 1] | 0x20) != 'x')
        return false;
    memcpy(terminated, text, length);
    terminated[length] = '\0';
    char *end = NULL;
    *value = strtod(terminated, &end);
    return end == terminated + length;
}

bool rt_is_rounded_integer(const char *name, double value)
{
    if (fabs(value) < RT_EXACT_INTEGERS)
        return false;
    const char *digits = name + strspn(name, "+-0");
    const size_t length = strspn(digits, "0123456789");
    if (digits[length + strspn(digits + length, ".0")] != '\0')
        return false;
    char exact[DBL_MAX_10_EXP + 2];
    snprintf(exact, sizeof exact, "%.0f", fabs(value));
    return strlen(exact) != length || memcmp(exact, digits, length) != 0;
}

rt_spelling rt_spell_number(double value)
{
    RT_STANDARD_STATE();
    rt_spelling spelling;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        double read = 0;
        if (rt_parse_number(&read, spelling.text, strlen(spelling.text), '.') && read == value)
            break;
    }
    return spelling;
}

bool rt_parse_real(double *value, const char *text)
{
    RT_STANDARD_STATE();
    return rt_parse_number(value, text, strlen(text), '.') ||
           rt_parse_hexadecimal(value, text, strlen(text));
}
