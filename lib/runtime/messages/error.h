/* Errors, as the layers raise them (frontend/runtime.h), and checking a caller's struct. */
#ifndef RT_RUNTIME_MESSAGES_ERROR_H
#define RT_RUNTIME_MESSAGES_ERROR_H

#include "runtime/messages/message.h"

#include <reprotree/frontend/runtime.h>

/* Copies a caller's struct that starts with its size into the library's version of it, with zero
 * for the members that the caller does not know. NULL gives all zeros. */
RT_CHECKED rt_status rt_copy_sized(void *ours, size_t our_size, const void *theirs,
                                   const char *type);

#endif
