#include "table/read/npy/array.h"

#include "runtime/loops.h"

static rt_status damaged(const char *path)
{
    return RT_FAIL(RT_ERROR_DATA, "%s: the .npy header is truncated or damaged; save it again",
                   path);
}

/* What follows `'key':` in the dict, or nothing. */
static rt_text value_of(rt_text dict, const char *quoted_key)
{
    while (dict.length && !rt_take_prefix(&dict, quoted_key))
        dict.at++, dict.length--;
    dict = rt_trim(dict);
    rt_take_prefix(&dict, ":");
    return rt_trim(dict);
}

static rt_status parse_dtype(rt_dtype *dtype, const char *path, rt_text descr)
{
    static const char known[][3] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                    "u2", "u4", "u8", "f2", "f4", "f8"};
    if (!descr.length)
        return damaged(path);
    const char *close = rt_take_prefix(&descr, "'") ? memchr(descr.at, '\'', descr.length) : NULL;
    const bool is_plain = close && close - descr.at == 3 &&
                          (*descr.at == '<' || *descr.at == '>' || *descr.at == '|');
    for (size_t i = 0; is_plain && i < RT_COUNT_OF(known); i++) {
        *dtype = (rt_dtype){known[i][0], (size_t)(known[i][1] - '0'), descr.at[0] == '>'};
        if (!memcmp(descr.at + 1, known[i], 2))
            return RT_OK;
    }
    return RT_FAIL(RT_ERROR_DATA,
                   "%s: the array's dtype is %s, not booleans, integers or floats of up to 64 "
                   "bits; save it as CSV, or save array.astype(float)",
                   path,
                   close ? rt_quote_text(rt_text_between(descr.at, close)).text : "structured");
}

static rt_status parse_shape(rt_npy *a, const char *path, rt_text tuple, bool may_be_flat)
{
    const char *close = rt_take_prefix(&tuple, "(") ? memchr(tuple.at, ')', tuple.length) : NULL;
    if (!close)
        return damaged(path);
    size_t rank = 0;
    for (rt_text rest = rt_trim(rt_text_between(tuple.at, close)); rest.length; rank++)
        if (!rt_parse_index(rank ? &a->columns : &a->rows, rt_take_item(&rest)))
            return damaged(path);
    if (may_be_flat && rank == 1)
        a->columns = 1;
    else if (rank != 2)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s: the array has %zu dimension%s, not 2; reshape it to rows by columns",
                       path, rank, rt_plural(rank));
    if (!a->columns || a->columns > RT_MAX_COLUMNS)
        return RT_FAIL(RT_ERROR_DATA, "%s: the array has %zu columns; a table has from 1 to %d",
                       path, a->columns, RT_MAX_COLUMNS);
    return RT_OK;
}

rt_status rt_npy_open(rt_npy *a, const rt_source *source, bool may_be_flat)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8 };
    const char *path = source->path;
    const rt_text content = source->content;
    if (content.length < LENGTH_AT + sizeof(uint32_t))
        return damaged(path);
    const unsigned version = (unsigned char)content.at[VERSION_AT];
    if (version < 1 || version > 3)
        return RT_FAIL(RT_ERROR_DATA, "%s is .npy version %u; versions 1 to 3 can be read", path,
                       version);
    const size_t length_bytes = version == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    uint32_t length = 0;
    memcpy(&length, content.at + LENGTH_AT, length_bytes);
    if (length > content.length - LENGTH_AT - length_bytes)
        return damaged(path);

    const rt_text dict = {content.at + LENGTH_AT + length_bytes, length};
    RT_TRY(parse_dtype(&a->dtype, path, value_of(dict, "'descr'")));
    RT_TRY(parse_shape(a, path, value_of(dict, "'shape'"), may_be_flat));
    const rt_text order = value_of(dict, "'fortran_order'");
    a->by_column = rt_starts_with(order, "True");
    if (!a->by_column && !rt_starts_with(order, "False"))
        return damaged(path);

    a->cells = rt_text_end(dict);
    const size_t stored = (size_t)(rt_text_end(content) - a->cells);
    const size_t row_bytes = a->columns * a->dtype.bytes;
    if (stored / row_bytes < a->rows)
        return RT_FAIL(RT_ERROR_DATA, "%s is truncated: %zu bytes cannot hold %zu by %zu cells",
                       path, stored, a->rows, a->columns);
    if (stored != a->rows * row_bytes)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has %zu bytes after its array; save each array to a file of its own",
                       path, stored - a->rows * row_bytes);
    return RT_OK;
}

rt_phrase rt_name_dtype(rt_dtype dtype)
{
    if (dtype.kind == 'b')
        return rt_phrase_of("bool");
    return rt_phrase_of("%s%zu",
                        dtype.kind == 'f'   ? "float"
                        : dtype.kind == 'u' ? "uint"
                                            : "int",
                        8 * dtype.bytes);
}
