/* Writing JSON, with the same bytes on every host. */
#include "tree/io/json_text.h"

#include "runtime/host_state.h"
#include "runtime/messages/escape.h"

#include <stdlib.h>
#include <string.h>

typedef struct writer {
    FILE *stream;
    int layout, digits;
} writer;

/* An exponent has no plus sign and no leading zero. */
void rt_json_write_real(FILE *stream, double value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    const char *exponent = strchr(text, 'e');
    if (exponent) {
        fprintf(stream, "%.*se%ld", (int)(exponent - text), text, strtol(exponent + 1, NULL, 10));
        return;
    }
    fputs(text, stream);
    if (!strchr(text, '.'))
        fputs(".0", stream);
}

static void write_text(FILE *stream, const char *text, size_t bytes)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    fputc('"', stream);
    const char *run = text, *end = text + bytes;
    for (const char *c = text; c < end; c++) {
        const char *known = memchr(escaped, *c, sizeof escaped - 1);
        if (!known)
            continue;
        rt_write_escaped_bytes(stream, run, (size_t)(c - run));
        fprintf(stream, "\\%c", letters[known - escaped]);
        run = c + 1;
    }
    rt_write_escaped_bytes(stream, run, (size_t)(end - run));
    fputc('"', stream);
}

static void break_line(const writer *w, int depth)
{
    if (w->layout > 0)
        fprintf(w->stream, "\n%*s", w->layout * depth, "");
}

static void begin_item(const writer *w, size_t index, int depth)
{
    if (index)
        fputs(w->layout == RT_JSON_SPACED ? ", " : ",", w->stream);
    break_line(w, depth);
}

static void write_value(const writer *w, json_t *json, int depth);

static void write_container(const writer *w, json_t *json, int depth)
{
    const char *brackets = json_is_array(json) ? "[]" : "{}";
    fputc(brackets[0], w->stream);
    size_t count = 0;
    for (; count < json_array_size(json); count++) {
        begin_item(w, count, depth + 1);
        write_value(w, json_array_get(json, count), depth + 1);
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        begin_item(w, count++, depth + 1);
        write_text(w->stream, json_object_iter_key(at), strlen(json_object_iter_key(at)));
        fputs(w->layout == RT_JSON_COMPACT ? ":" : ": ", w->stream);
        write_value(w, json_object_iter_value(at), depth + 1);
    }
    if (count)
        break_line(w, depth);
    fputc(brackets[1], w->stream);
}

static void write_value(const writer *w, json_t *json, int depth)
{
    if (json_is_array(json) || json_is_object(json))
        write_container(w, json, depth);
    else if (json_is_string(json))
        write_text(w->stream, json_string_value(json), json_string_length(json));
    else if (json_is_integer(json))
        fprintf(w->stream, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    else if (json_is_real(json))
        rt_json_write_real(w->stream, json_real_value(json), w->digits);
    else if (json)
        fputs(json_is_null(json) ? "null" : json_is_true(json) ? "true" : "false", w->stream);
}

void rt_json_write_rounded(FILE *stream, const json_t *json, int layout, int digits)
{
    RT_STANDARD_STATE();
    write_value(&(writer){stream, layout, digits}, (json_t *)json, 0);
}

void rt_json_write(FILE *stream, const json_t *json, int layout)
{
    rt_json_write_rounded(stream, json, layout, DBL_DECIMAL_DIG);
}
