/* Decoding UTF-8. */
#ifndef RT_RUNTIME_MESSAGES_UTF8_H
#define RT_RUNTIME_MESSAGES_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The bytes in the first character of a text that is not empty, or 0 if it is cut or invalid. */
static inline size_t rt_utf8_decode(uint32_t *code, const char *text, size_t length)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)text[0];
    const size_t tail = (size_t)(lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    if ((lead >= 0x80 && !tail) || tail >= length)
        return 0;
    *code = lead & (0x7FU >> tail);
    for (size_t i = 1; i <= tail; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3F);
    }
    const int is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[tail] || *code > 0x10FFFF || is_surrogate ? 0 : 1 + tail;
}

#endif
