#include "table/text/number.h"

#include <fast_float/fast_float.h>

bool rt_parse_number(double *value, const char *text, size_t length, char decimal_mark)
{
    const char *end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-')
        text++;
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    const auto result = fast_float::from_chars_advanced(text, end, *value, options);
    return result.ec != std::errc::invalid_argument && result.ptr == end;
}
