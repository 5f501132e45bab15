/* Which characters are escaped, and how. */
#include "runtime/messages/escape.h"

#include "runtime/messages/utf8.h"

#include <stdbool.h>
#include <string.h>

/* Unicode's categories Cc, Zl and Zp, and its property Bidi_Control. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x061C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

typedef struct character {
    char shown[sizeof "\\u0000"];
    size_t bytes; /* that it has in the text */
} character;

static character first_of(const char *text, size_t length)
{
    uint32_t code = 0;
    character c = {.bytes = rt_utf8_decode(&code, text, length)};
    if (!c.bytes)
        return (character){"?", 1};
    if (is_control(code))
        snprintf(c.shown, sizeof c.shown, "\\u%04X", (uint16_t)code);
    else
        memcpy(c.shown, text, c.bytes);
    return c;
}

const char *rt_escape(char *escaped, size_t room, const char *text)
{
    size_t used = 0;
    for (const char *end = text + strlen(text); text < end;) {
        const character c = first_of(text, (size_t)(end - text));
        const size_t length = strlen(c.shown);
        if (used + length >= room)
            break;
        memcpy(escaped + used, c.shown, length);
        used += length;
        text += c.bytes;
    }
    escaped[used] = '\0';
    return text;
}

void rt_write_escaped_bytes(FILE *stream, const char *text, size_t bytes)
{
    for (size_t at = 0; at < bytes;) {
        const character c = first_of(text + at, bytes - at);
        fputs(c.shown, stream);
        at += c.bytes;
    }
}

void rt_write_escaped(FILE *stream, const char *text)
{
    rt_write_escaped_bytes(stream, text, strlen(text));
}
