/* Checking UTF-8, the only encoding that names and levels may have. */
#ifndef RT_TABLE_UTF8_H
#define RT_TABLE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The bytes in the longest prefix that is whole, valid characters. */
static inline size_t rt_utf8_prefix(const char *text, size_t length)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    size_t at = 0;
    while (at < length) {
        const unsigned char lead = (unsigned char)text[at];
        const size_t tail = (size_t)(lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
        if ((lead >= 0x80 && !tail) || tail >= length - at)
            return at;
        uint32_t code = lead & (0x7FU >> tail);
        for (size_t i = 1; i <= tail; i++) {
            if ((text[at + i] & 0xC0) != 0x80)
                return at;
            code = code << 6 | (text[at + i] & 0x3F);
        }
        if (code < least[tail] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            return at;
        at += 1 + tail;
    }
    return at;
}

#endif
