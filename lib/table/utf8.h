/* Checking UTF-8, the only encoding that names and levels may have. */
#ifndef RT_TABLE_UTF8_H
#define RT_TABLE_UTF8_H

#include "runtime/utf8.h"

/* The bytes in the longest prefix that is whole, valid characters. */
static inline size_t rt_utf8_prefix(const char *text, size_t length)
{
    size_t at = 0, bytes;
    for (uint32_t code; at < length && (bytes = rt_utf8_decode(&code, text + at, length - at));)
        at += bytes;
    return at;
}

#endif
