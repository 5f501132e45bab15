/* Numbers as text, in no locale. */
#ifndef RT_TABLE_TEXT_NUMBER_H
#define RT_TABLE_TEXT_NUMBER_H

#include <reprotree/frontend/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Below this magnitude, a double holds every integer. */
#define RT_EXACT_INTEGERS 0x1p53

__extension__ typedef __int128 rt_int128;

/* True if all of the text is one decimal number, with an optional sign and exponent, or is inf,
 * infinity or nan in any case. The value is correctly rounded; 1e999 gives infinity. */
bool rt_parse_number(double *value, const char *text, size_t length, char decimal_mark);

/* The same for a hexadecimal number of C, such as -0x1.8p3. Needs the standard state. */
bool rt_parse_hexadecimal(double *value, const char *text, size_t length);

/* True if `name` is digits, with no exponent and no fraction but zeros, that `value` rounds. */
bool rt_is_rounded_integer(const char *name, double value);

#ifdef __cplusplus
}
#endif
#endif
