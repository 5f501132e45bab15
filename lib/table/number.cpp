#include "table/number.h"

#include <fast_float/fast_float.h>

#include <cstdio>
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
