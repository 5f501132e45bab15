/* JSON as text. Jansson's own spelling of a real changes with its version, and ours must not. */
#ifndef RT_TREE_IO_JSON_TEXT_H
#define RT_TREE_IO_JSON_TEXT_H

#include <float.h>
#include <jansson.h>

/* Beside these two layouts of one line, a positive one is the indent of an item on its own line. */
enum { RT_JSON_COMPACT = -1, RT_JSON_SPACED = 0 };

/* Members keep the order in which they were set. A real has `digits` significant digits, at most
 * DBL_DECIMAL_DIG, less trailing zeros, and always a point or an exponent. The host's locale and
 * rounding mode play no part. NULL writes nothing. The caller checks the stream for errors. */
void rt_json_write_rounded(FILE *stream, const json_t *json, int layout, int digits);

/* Every real reads back exactly. */
static inline void rt_json_write(FILE *stream, const json_t *json, int layout)
{
    rt_json_write_rounded(stream, json, layout, DBL_DECIMAL_DIG);
}

#endif
