/* JSON as text. Jansson's own spelling of a real changes with its version, and ours must not. */
#ifndef RT_TREE_IO_JSON_TEXT_H
#define RT_TREE_IO_JSON_TEXT_H

#include <reprotree/frontend/tree.h>

#include <float.h>
#include <jansson.h>

/* Members keep the order in which they were set. A real has `digits` significant digits, at most
 * DBL_DECIMAL_DIG, less trailing zeros, and always a point or an exponent. The host's locale and
 * rounding mode play no part. NULL writes nothing. The caller checks the stream for errors. */
void rt_json_write_rounded(FILE *stream, const json_t *json, int layout, int digits);

/* One real, likewise. It needs the standard state. */
void rt_json_write_real(FILE *stream, double value, int digits);

static inline const char *rt_json_skip_space(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

#endif
