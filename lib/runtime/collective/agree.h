/* Checks that all ranks have the same of something. Each fails on every rank or on none, with one
 * message. Ranks that differ would go on to make different calls, or different models. */
#ifndef RT_RUNTIME_COLLECTIVE_AGREE_H
#define RT_RUNTIME_COLLECTIVE_AGREE_H

#include "runtime/collective/collective.h"

/* `complaint` follows "ranks 0 and N differ in". */
RT_CHECKED rt_status rt_agree_on_bytes(const rt_context *context, const void *mine, size_t bytes,
                                       const char *complaint);

#endif
