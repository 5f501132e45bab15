/* Spelling the options that a message marks (frontend/runtime.h). */
#ifndef RT_RUNTIME_MESSAGES_MESSAGE_H
#define RT_RUNTIME_MESSAGES_MESSAGE_H

#include <reprotree/frontend/runtime.h>

#include <stdarg.h>

extern rt_option_speller *rt_spell_option;

/* vsnprintf, with the marks spelled out. */
__attribute__((format(printf, 3, 0))) void rt_compose(char *text, size_t bytes, const char *format,
                                                      va_list arguments);

#endif
