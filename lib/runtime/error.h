/* Raising and passing on errors. */
#ifndef RT_RUNTIME_ERROR_H
#define RT_RUNTIME_ERROR_H

#include "runtime/message.h"

#include <reprotree/runtime.h>

#define RT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Sets this thread's message, composed (message.h) and escaped (escape.h). An argument may be
 * rt_error_message() itself. */
RT_PRINTF(1) void rt_set_error(const char *format, ...);

#define RT_FAIL(status, ...) (rt_set_error(__VA_ARGS__), (status))

#define RT_TRY(call)                                                                               \
    do {                                                                                           \
        const rt_status tried = (call);                                                            \
        if (tried != RT_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Copies a caller's struct that starts with its size into the library's version of it, with zero
 * for the members that the caller does not know. NULL gives all zeros. */
RT_CHECKED rt_status rt_copy_sized(void *ours, size_t our_size, const void *theirs,
                                   const char *type);

#endif
