#include "table/read/gzip.h"

#include "runtime/loops.h"

#define ZLIB_CONST
#include <zlib.h>

enum { STEP = 1 << 16, GZIP_WRAPPER = 16 };

/* Inflates a step's worth at most, and takes from `packed` what that used. */
static int inflate_step(z_stream *z, char *plain, size_t *length, rt_text *packed)
{
    z->next_in = (const Bytef *)packed->at;
    z->avail_in = (uInt)rt_min(packed->length, STEP);
    z->next_out = (Bytef *)plain + *length;
    z->avail_out = STEP;
    const int result = inflate(z, Z_NO_FLUSH);
    *length += STEP - z->avail_out;
    *packed = rt_text_between((const char *)z->next_in, rt_text_end(*packed));
    return result;
}

rt_status rt_gunzip(rt_text *plain, rt_arena *arena, rt_text packed, size_t enough,
                    const char *path)
{
    __attribute__((cleanup(inflateEnd))) z_stream z = {0};
    char *bytes = NULL;
    size_t length = 0;
    int result = inflateInit2(&z, GZIP_WRAPPER + MAX_WBITS);
    while (result == Z_OK && length < enough) {
        RT_TRY(RT_RESERVE(arena, bytes, length + STEP));
        result = inflate_step(&z, bytes, &length, &packed);
        while (result == Z_STREAM_END && packed.length && !packed.at[0])
            packed.at++, packed.length--;
        if (result == Z_STREAM_END && rt_is_gzip(packed))
            result = inflateReset(&z);
    }
    if (result == Z_MEM_ERROR)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    if (result == Z_STREAM_END && packed.length)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has %zu byte%s after its gzip data; it was cut short, or joined to a "
                       "file that is not compressed",
                       path, packed.length, rt_plural(packed.length));
    if (result != Z_OK && result != Z_STREAM_END)
        return RT_FAIL(RT_ERROR_DATA, "%s: the gzip data is %s; copy or compress it again", path,
                       result == Z_BUF_ERROR ? "truncated" : "damaged");
    *plain = (rt_text){bytes, length};
    return RT_OK;
}
