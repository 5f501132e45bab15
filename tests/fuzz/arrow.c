#include "arrow.h"

#include "harness.h"

#include <reprotree/arrow.h>

enum { ROWS = 9, OFFSET = 3, ELEMENTS = ROWS + OFFSET, WIDEST = 32 };

static void fill_strings(const void **buffers, rt_arena *arena, char kind, rt_text bytes)
{
    int32_t *narrow = RT_NEW(arena, int32_t, ELEMENTS + 1),
            *views = RT_NEW(arena, int32_t, 4 * ELEMENTS);
    int64_t *wide = RT_NEW(arena, int64_t, ELEMENTS + 1);
    char *joined = RT_NEW(arena, char, bytes.length);
    REQUIRE(rt_arena_status(arena) == RT_OK);
    for (size_t i = 0; i < ELEMENTS; i++) {
        const rt_text line = rt_take_line(&bytes);
        memcpy(joined + narrow[i], line.at, line.length);
        wide[i + 1] = narrow[i + 1] = narrow[i] + (int32_t)line.length;
        views[4 * i] = (int32_t)line.length;
        if (line.length <= 12)
            memcpy(&views[4 * i + 1], line.at, line.length);
        else
            views[4 * i + 3] = narrow[i];
    }
    buffers[1] = kind == 'u' ? (void *)narrow : kind == 'U' ? (void *)wide : views;
    buffers[2] = joined;
}

static struct ArrowArray make_array(rt_arena *arena, const char *format, rt_text bytes)
{
    const void **buffers = RT_NEW(arena, const void *, 3);
    char *cells = RT_NEW(arena, char, ELEMENTS *WIDEST);
    REQUIRE(buffers && cells);
    for (size_t i = 0; i < ELEMENTS * WIDEST; i++)
        cells[i] = bytes.at[i % bytes.length];
    buffers[0] = cells + WIDEST;
    buffers[1] = cells;
    if (*format && strchr("uUv", *format))
        fill_strings(buffers, arena, *format, bytes);
    return (struct ArrowArray){ROWS, (int64_t)(bytes.length % 2), OFFSET, 3, .buffers = buffers};
}

typedef struct column {
    struct ArrowSchema schema;
    struct ArrowArray array;
    size_t batches;
} column;

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    return *out = ((column *)stream->private_data)->schema, 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    column *c = stream->private_data;
    *out = c->array;
    out->release = c->batches-- ? release_array : NULL;
    return 0;
}

void fuzz_arrow(rt_arena *arena, rt_text input)
{
    rt_text formats = rt_take_line(&input);
    const char *own = rt_text_copy(arena, rt_take_word(&formats)),
               *inner = rt_text_copy(arena, rt_take_word(&formats));
    if (!input.length)
        return;
    column c = {{.format = own}, make_array(arena, own, input), 1 + input.length / 2 % 2};
    column dictionary = {{.format = inner}, .array = make_array(arena, inner, input)};
    if (*inner) {
        c.schema.dictionary = &dictionary.schema;
        c.array.dictionary = &dictionary.array;
    }
    struct ArrowArrayStream stream = {get_schema, get_next, NULL, release_stream, &c};
    rt_table *columns = NULL, *table = NULL;
    if (!succeeds(rt_table_from_arrow(&columns, fuzz_context(), &stream, NULL)))
        return;
    const rt_read_options uses[] = {
        {.size = sizeof *uses},
        {.size = sizeof *uses, .categorical = "0"},
        {.size = sizeof *uses, .terms = RT_TERMS_COLUMN, .skip_missing = true, .as_is = true}};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        if (succeeds(rt_table_bind(&table, fuzz_context(), columns, &uses[i])))
            check_table(table);
        rt_table_free(table);
    }
    rt_table_free(columns);
}
