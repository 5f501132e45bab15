#include "runtime/messages/message.h"

#include <stdio.h>
#include <string.h>

static void spell_argument(char text[RT_OPTION_BYTES], const char *option, const char *value)
{
    if (value && *value == '\'') /* a shell needs those quotes too */
        snprintf(text, RT_OPTION_BYTES, "`%s=%s`", option, value);
    else if (value)
        snprintf(text, RT_OPTION_BYTES, "`%s=\"%s\"`", option, value);
    else
        snprintf(text, RT_OPTION_BYTES, "`%s`", option);
}

rt_option_speller *rt_spell_option = spell_argument;

void rt_spell_options_with(rt_option_speller *speller)
{
    rt_spell_option = speller;
}

/* Spells the mark at the start of `format`, and returns its length; 0 if there is none. */
static size_t spell_mark(char text[RT_OPTION_BYTES], const char *format)
{
    char option[24], value[24];
    int alone = 0, with_value = 0;
    sscanf(format, "{%23[a-z_]}%n", option, &alone);
    sscanf(format, "{%23[a-z_]=%23[^}]}%n", option, value, &with_value);
    if (alone || with_value)
        rt_spell_option(text, option, with_value ? value : NULL);
    return (size_t)alone + (size_t)with_value;
}

void rt_compose(char *text, size_t bytes, const char *format, va_list arguments)
{
    char spelled[2 * RT_MESSAGE_BYTES] = "", *end = spelled;
    while (*format && end + RT_OPTION_BYTES < spelled + sizeof spelled) {
        const size_t mark = *format == '{' ? spell_mark(end, format) : 0;
        if (mark) {
            end += strlen(end);
            format += mark;
        } else {
            *end++ = *format++;
        }
    }
    vsnprintf(text, bytes, spelled, arguments);
}
