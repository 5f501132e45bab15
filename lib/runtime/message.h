/* Messages name an option in the words of whoever called the library.
 *
 * A message's format marks one as {base_margin}, or with a value as {header=yes}, by its name in
 * the C API. Only formats are searched for marks, so users' text is never taken for one. */
#ifndef RT_RUNTIME_MESSAGE_H
#define RT_RUNTIME_MESSAGE_H

#include <stdarg.h>
#include <stddef.h>

enum { RT_MESSAGE_BYTES = 1024, RT_OPTION_BYTES = 64 };

/* `value` is NULL for the option alone. It may be a conversion such as %s, and must be copied as it
 * is; the rest of the text may hold no '%'. */
typedef void rt_option_speller(char text[RT_OPTION_BYTES], const char *option, const char *value);

/* By default an option is an argument, as C and Python have it: `label`, `header="yes"`. A front
 * end with other words sets this before it starts a thread. */
extern rt_option_speller *rt_spell_option;

/* vsnprintf, with the marks spelled out. */
__attribute__((format(printf, 3, 0))) void rt_compose(char *text, size_t bytes, const char *format,
                                                      va_list arguments);

#endif
