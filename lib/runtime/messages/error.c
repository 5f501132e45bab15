#include "runtime/messages/error.h"

#include "runtime/messages/escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[RT_MESSAGE_BYTES];

const char *rt_error_message(void)
{
    return message;
}

void rt_set_error(const char *format, ...)
{
    char text[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    rt_escape(message, sizeof message, text);
}

rt_status rt_copy_sized(void *ours, size_t our_size, const void *theirs, const char *type)
{
    memset(ours, 0, our_size);
    if (theirs) {
        const size_t their_size = *(const size_t *)theirs;
        /* No struct holds only its size: that is the sizeof of a pointer to it. */
        if (their_size <= sizeof their_size || their_size > our_size)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s.size is %zu, where this library expects at most %zu; set it to "
                           "sizeof(%s)",
                           type, their_size, our_size, type);
        memcpy(ours, theirs, their_size);
    }
    *(size_t *)ours = our_size;
    return RT_OK;
}
