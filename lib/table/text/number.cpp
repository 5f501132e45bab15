#include "table/text/number.h"

#include <fast_float/fast_float.h>

#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

bool rt_parse_number(double *value, const char *text, size_t length, char decimal_mark)
{
    const char *end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-')
        text++;
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    const auto result = fast_float::from_chars_advanced(text, end, *value, options);
    return result.ec != std::errc::invalid_argument && result.ptr == end;
}

bool rt_parse_hexadecimal(double *value, const char *text, size_t length)
{
    char terminated[640]; // room for every place that a double can have
    const size_t sign = length > 0 && (text[0] == '-' || text[0] == '+') ? 1 : 0;
    if (length < sign + 3 || length >= sizeof terminated || text[sign] != '0' ||
        (text[sign + 1] | 0x20) != 'x')
        return false;
    std::memcpy(terminated, text, length);
    terminated[length] = '\0';
    char *end = nullptr;
    *value = std::strtod(terminated, &end);
    return end == terminated + length;
}

bool rt_is_rounded_integer(const char *name, double value)
{
    if (std::fabs(value) < RT_EXACT_INTEGERS)
        return false;
    const char *digits = name + std::strspn(name, "+-0");
    const size_t length = std::strspn(digits, "0123456789");
    if (digits[length + std::strspn(digits + length, ".0")] != '\0')
        return false;
    char exact[DBL_MAX_10_EXP + 2];
    std::snprintf(exact, sizeof exact, "%.0f", std::fabs(value));
    return std::strlen(exact) != length || std::memcmp(exact, digits, length) != 0;
}

rt_spelling rt_spell_number(double value)
{
    rt_spelling spelling;
    for (int digits = 15; digits <= 17; digits++) {
        std::snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        double read = 0;
        if (rt_parse_number(&read, spelling.text, std::strlen(spelling.text), '.') && read == value)
            break;
    }
    return spelling;
}
