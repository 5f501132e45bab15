/* The commonest cell, such as -12.345, which is found, checked and converted in one pass. */
#ifndef RT_TABLE_TEXT_DECIMAL_H
#define RT_TABLE_TEXT_DECIMAL_H

#include "reprosum/math/ieee.h"
#include "table/text/cell.h"
#include "table/text/number.h"

enum { RT_MOST_PLAIN_DIGITS = 19 }; /* that always fit 64 bits */

/* Appends digits to a number, modulo 2^64, and returns where they end. */
RS_INLINE const char *rt_append_digits(uint64_t *number, const char *c, const char *end)
{
    for (; c < end && rt_is_digit(*c); c++)
        *number = 10 * *number + (uint64_t)(*c - '0');
    return c;
}

/* The same, four at a time where it can. */
RS_INLINE const char *rt_append_many_digits(uint64_t *number, const char *c, const char *end)
{
    for (; end - c >= 4; c += 4) {
        const unsigned char *b = (const unsigned char *)c; /* compilers make this one load */
        const uint32_t four = (b[0] | b[1] << 8 | b[2] << 16 | (uint32_t)b[3] << 24) ^ 0x30303030;
        if ((four | (four + 0x76767676)) & 0x80808080) /* some byte is above 9 */
            break;
        const uint32_t pairs = 10 * four + (four >> 8);
        *number = 10000 * *number + (100 * (pairs & 0xFF) + (pairs >> 16 & 0xFF));
    }
    return rt_append_digits(number, c, end);
}

/* digits / 10^places, correctly rounded. */
RS_INLINE double rt_decimal_value(uint64_t digits, size_t places)
{
    static const double powers[RT_MOST_PLAIN_DIGITS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                        1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                        1e14, 1e15, 1e16, 1e17, 1e18};
    if (digits >> DBL_MANT_DIG == 0) /* both are exact, so only the division rounds */
        return (double)(int64_t)digits / powers[places];

    /* A quotient of 62 or 63 bits, whose last also tells of a remainder, rounds as the true one. */
    __extension__ typedef unsigned __int128 wide;
    const uint64_t power = (uint64_t)(int64_t)powers[places];
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(power);
    const wide scaled = shift >= 0 ? (wide)digits << shift : digits;
    const uint64_t divisor = shift >= 0 ? power : power << -shift;
    const uint64_t quotient = (uint64_t)(scaled / divisor);
    const bool inexact = (wide)quotient * divisor != scaled;
    return (double)(int64_t)(quotient | inexact) * rs_power_of_two(-shift);
}

/* Those of a finite number, from its first digit, its decimal mark and its end. */
RS_INLINE rt_traits rt_traits_of_fraction(const char *whole, const char *mark, const char *end)
{
    const bool may_group = end - mark == 4 && mark > whole && mark - whole <= 3 && *whole != '0' &&
                           rt_is_digit(mark[1]) && rt_is_digit(mark[2]);
    if (*mark == '.')
        return RT_IS_REAL | (may_group ? RT_POINT_MAY_GROUP : RT_HAS_POINT);
    return RT_IS_REAL | (may_group ? RT_COMMA_MAY_GROUP : RT_HAS_COMMA);
}

/* Reads an optional minus, digits, and perhaps a point or `other_mark` and more digits, and returns
 * where they end. Returns NULL if the text does not start so, or has too many digits. */
RS_INLINE const char *rt_read_plain_decimal(double *value, rt_traits *traits, const char *c,
                                            const char *end, char other_mark)
{
    const uint64_t negative = c < end && *c == '-'; /* as likely as not, so it takes no branch */
    uint64_t digits = 0;
    const char *whole = c + negative, *mark = rt_append_digits(&digits, whole, end);
    const bool marked = mark < end && (*mark == '.' || *mark == other_mark);
    const char *last = marked ? rt_append_many_digits(&digits, mark + 1, end) : mark;
    if (mark == whole || last - whole - marked > RT_MOST_PLAIN_DIGITS)
        return NULL;
    const double magnitude = rt_decimal_value(digits, (size_t)(last - mark - marked));
    *value = rs_from_bits(rs_bits_of(magnitude) | negative * RS_SIGN_BIT);
    *traits = marked ? rt_traits_of_fraction(whole, mark, last)
                     : RT_IS_INTEGER | (magnitude >= RT_EXACT_INTEGERS ? RT_IS_LONG : 0);
    return last;
}

#endif
