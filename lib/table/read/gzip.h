/* Gzip data in memory. */
#ifndef RT_TABLE_READ_GZIP_H
#define RT_TABLE_READ_GZIP_H

#include "table/text/text.h"

static inline bool rt_is_gzip(rt_text bytes)
{
    return rt_starts_with(bytes, "\x1F\x8B");
}

/* Joins the members, and stops once it has `enough` bytes. Zeros may pad a member, as on tape.
 * Anything else after one is an error, since it may be rows. */
RT_CHECKED rt_status rt_gunzip(rt_text *plain, rt_arena *arena, rt_text packed, size_t enough,
                               const char *path);

#endif
