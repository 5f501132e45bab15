/* "The Arrow C data interface" and "Arrow Columnar Format" of Apache Arrow's specifications. The
 * interface gives no lengths of buffers, so a producer's offsets have to be trusted. */
#include "table/read/arrow/column.h"

#include "table/columns/dictionary.h"
#include "table/read/dtype.h"
#include "table/text/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Types ---- */

typedef enum layout { NULLS, BITS, NUMBERS, TICKS, INTERVALS, DECIMALS, STRINGS, VIEWS } layout;

typedef struct type {
    layout layout;
    rt_type holds;
    rt_dtype dtype; /* of an element, or of a string's offset */
    int places;     /* of ticks and decimals; -1 for ticks of a day */
} type;

static const struct {
    const char *format;
    type type;
} types[] = {
    {"n", {NULLS, .holds = RT_NUMBER}},
    {"b", {BITS, .holds = RT_BOOLEAN}},
    {"u", {STRINGS, RT_TEXT, .dtype.bytes = 4}},
    {"U", {STRINGS, RT_TEXT, .dtype.bytes = 8}},
    {"vu", {VIEWS, .holds = RT_TEXT}},
    {"tdD", {TICKS, RT_TIME, .dtype.bytes = 4, .places = -1}},
    {"tdm", {TICKS, RT_TIME, .dtype.bytes = 8, .places = 3}},
    {"tts", {TICKS, RT_TIME, .dtype.bytes = 4}},
    {"ttm", {TICKS, RT_TIME, .dtype.bytes = 4, .places = 3}},
    {"tin", {INTERVALS, .holds = RT_TIME}},
    {"_pli128", {DECIMALS, RT_INTEGER, .dtype.bytes = 16}}, /* Polars' own */
};

static int64_t integer_at(const void *cells, size_t bytes, size_t index)
{
    int64_t wide;
    int32_t narrow;
    const char *cell = (const char *)cells + index * bytes;
    return bytes == sizeof wide ? (memcpy(&wide, cell, sizeof wide), wide)
                                : (memcpy(&narrow, cell, sizeof narrow), narrow);
}

static rt_text take_metadatum(const char **at)
{
    const rt_text text = {*at + sizeof(int32_t), (size_t)integer_at(*at, sizeof(int32_t), 0)};
    *at = rt_text_end(text);
    return text;
}

/* pandas stores a period as its ordinal, which is no number of seconds. */
static bool is_period(const char *metadata)
{
    const char *at = metadata ? metadata + sizeof(int32_t) : NULL;
    for (int64_t pairs = at ? integer_at(metadata, sizeof(int32_t), 0) : 0; pairs > 0; pairs--) {
        const rt_text key = take_metadatum(&at), value = take_metadatum(&at);
        if (rt_text_is(key, "ARROW:extension:name") && rt_text_is(value, "pandas.period"))
            return true;
    }
    return false;
}

/* The place of a letter among some, or -1. */
static int place_of(char letter, const char *letters)
{
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? (int)(found - letters) : -1;
}

static type type_of(const struct ArrowSchema *schema)
{
    const char *format = is_period(schema->metadata) ? "" : schema->format;
    for (size_t i = 0; i < RT_COUNT_OF(types); i++)
        if (!strcmp(format, types[i].format))
            return types[i].type;
    const int integer = place_of(*format, "cCsSiIlL"), real = place_of(*format, "efg");
    if (integer >= 0 && !format[1])
        return (type){NUMBERS, RT_INTEGER,
                      .dtype = {"iu"[integer % 2], .bytes = (size_t)1 << integer / 2}};
    if (real >= 0 && !format[1])
        return (type){NUMBERS, RT_NUMBER, .dtype = {'f', .bytes = (size_t)2 << real}};
    /* A time of day, a duration, or a timestamp, whose zone changes no instant. */
    if (*format == 't' && place_of(format[1], "tDs") >= 0 && place_of(format[2], "smun") >= 0)
        return (type){TICKS, RT_TIME, .dtype.bytes = 8, .places = 3 * place_of(format[2], "smun")};
    char *rest =
        strncmp(format, "d:", 2) != 0 ? NULL : strchr(format, ','); /* d:PRECISION,SCALE[,BITS] */
    const long scale = rest ? strtol(rest + 1, &rest, 10) : 0;
    const long bits = rest && *rest == ',' ? strtol(rest + 1, NULL, 10) : 128;
    if (rest && labs(scale) < 100 && (bits == 32 || bits == 64 || bits == 128 || bits == 256))
        return (type){DECIMALS, scale ? RT_NUMBER : RT_INTEGER, .dtype.bytes = (size_t)bits / 8,
                      .places = (int)scale};
    return (type){.holds = RT_OTHER};
}

static bool is_spelled(type t)
{
    return t.layout >= DECIMALS;
}

/* ---- Elements ---- */

static bool bit_at(const void *bits, size_t index)
{
    return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

static bool may_have_nulls(const struct ArrowArray *array)
{
    return array && array->null_count && array->n_buffers && array->buffers[0];
}

/* A view has its length, and then up to 12 bytes, or else a prefix, a buffer and an offset. */
static rt_text text_at(const struct ArrowArray *array, type t, size_t index)
{
    enum { VIEW_BYTES = 16, INLINE_BYTES = 12 };
    if (t.layout == STRINGS) {
        const int64_t begin = integer_at(array->buffers[1], t.dtype.bytes, index);
        const size_t length =
            (size_t)(integer_at(array->buffers[1], t.dtype.bytes, index + 1) - begin);
        return length ? (rt_text){(const char *)array->buffers[2] + begin, length} : rt_text_of("");
    }
    const char *view = (const char *)array->buffers[1] + index * VIEW_BYTES;
    const size_t length = (size_t)integer_at(view, 4, 0);
    return (rt_text){length <= INLINE_BYTES
                         ? view + 4
                         : (const char *)array->buffers[2 + integer_at(view, 4, 2)] +
                               integer_at(view, 4, 3),
                     length};
}

enum { DECIMAL_BYTES = 96 };

/* As its digits and an exponent, so that it is rounded as the same number in a file would be. */
static rt_text spell_decimal(char room[DECIMAL_BYTES], const char *cell, type t)
{
    uint32_t limbs[8];
    const size_t count = t.dtype.bytes / sizeof *limbs;
    memcpy(limbs, cell, t.dtype.bytes);
    const bool negative = limbs[count - 1] >> 31;
    for (size_t i = 0, carry = 1; negative && i < count; i++) {
        limbs[i] = ~limbs[i] + (uint32_t)carry;
        carry &= !limbs[i];
    }
    char *exponent = room + DECIMAL_BYTES - 8, *digits = exponent;
    for (size_t top = count; top;) {
        uint64_t rest = 0;
        for (size_t i = top; i-- > 0; rest %= 10)
            limbs[i] = (uint32_t)((rest = rest << 32 | limbs[i]) / 10);
        *--digits = (char)('0' + rest);
        while (top && !limbs[top - 1])
            top--;
    }
    if (negative)
        *--digits = '-';
    return rt_text_between(digits,
                           exponent + (t.places ? snprintf(exponent, 8, "e%d", -t.places) : 0));
}

/* Months, days and nanoseconds. NaN if there are months, which have no one length. */
static double interval_at(const char *cell)
{
    const int64_t nanoseconds = integer_at(cell, 8, 1), second = 1000000000;
    int64_t ticks = integer_at(cell, 4, 1) * 86400 + nanoseconds / second;
    size_t places = 0;
    for (int64_t left = nanoseconds % second; left && llabs(ticks) < INT64_MAX / 10;
         left = 10 * left % second, places++)
        ticks = 10 * ticks + 10 * left / second;
    return integer_at(cell, 4, 0) ? NAN : rt_seconds_of(ticks, places);
}

/* ---- Arrays ---- */

/* Where elements go. */
typedef struct sink {
    double *cells, *remainders; /* the latter only for integers of 64 bits */
    rt_dictionary *levels;
    const char *fault;
} sink;

static double take_text(sink *to, rt_text text)
{
    if (text.length > RT_MAX_CELL_BYTES || memchr(text.at, '\0', text.length))
        return to->fault = "has a text with a null character, or of over 2^20 bytes", 0;
    return (double)rt_dictionary_add(to->levels, text);
}

static double take_element(sink *to, size_t row, const struct ArrowArray *array, type t,
                           size_t index)
{
    const char *cells = array->buffers[1];
    char room[DECIMAL_BYTES];
    switch (t.layout) {
    case BITS:
        return bit_at(cells, index);
    case NUMBERS:
        return rt_dtype_value(to->remainders ? &to->remainders[row] : NULL, t.dtype,
                              cells + index * t.dtype.bytes);
    case TICKS:
        return t.places < 0
                   ? 86400.0 * (double)integer_at(cells, t.dtype.bytes, index)
                   : rt_seconds_of(integer_at(cells, t.dtype.bytes, index), (size_t)t.places);
    case INTERVALS:
        to->fault = isnan(interval_at(cells + 16 * index))
                        ? "has an interval of months, which is no number of seconds"
                        : to->fault;
        return interval_at(cells + 16 * index);
    case DECIMALS:
        return take_text(to, spell_decimal(room, cells + index * t.dtype.bytes, t));
    default:
        return take_text(to, text_at(array, t, index));
    }
}

static bool is_float(type t)
{
    return t.dtype.kind == 'f' && t.dtype.bytes >= sizeof(float);
}

static rt_column view_floats(rt_arrow_slice slice, type t)
{
    const size_t first = (size_t)slice.array->offset + slice.range.first;
    return (rt_column){sizeof(rt_column),
                       .type = t.dtype.bytes == sizeof(float) ? RT_FLOAT32 : RT_FLOAT64,
                       .cells = (const char *)slice.array->buffers[1] + first * t.dtype.bytes,
                       .stride = (ptrdiff_t)t.dtype.bytes};
}

static void take_slice(sink *to, size_t first_row, rt_arrow_slice slice, type t)
{
    const struct ArrowArray *array = slice.array,
                            *parent = may_have_nulls(slice.parent) ? slice.parent : NULL;
    const void *validity = may_have_nulls(array) ? array->buffers[0] : NULL;
    if (is_float(t)) {
        const rt_column floats = view_floats(slice, t);
        rt_column_read(to->cells + first_row, &floats, 0, slice.range.count);
    }
    for (size_t i = 0; i < slice.range.count; i++) {
        const size_t index = (size_t)array->offset + slice.range.first + i;
        const bool is_null = t.layout == NULLS || (validity && !bit_at(validity, index)) ||
                             (parent && !bit_at(parent->buffers[0], slice.range.first + i));
        if (is_null)
            to->cells[first_row + i] = RT_MISSING;
        else if (!is_float(t))
            to->cells[first_row + i] = take_element(to, first_row + i, array, t, index);
    }
}

static bool has_remainders(type t)
{
    return t.layout == NUMBERS && t.holds == RT_INTEGER && t.dtype.bytes == sizeof(int64_t);
}

/* Slices often share one dictionary, which is then read once. */
static void take_encoded(sink *to, rt_arena *arena, const rt_arrow_slice *slices, size_t count,
                         type index, type t)
{
    sink entries = {.levels = to->levels}, indices = {.cells = to->cells};
    const struct ArrowArray *known = NULL;
    for (size_t s = 0, row = 0; s < count && !to->fault; s++) {
        const struct ArrowArray *d = slices[s].array->dictionary;
        const size_t length = (size_t)d->length;
        if (!known || d->length != known->length || d->offset != known->offset ||
            d->n_buffers != known->n_buffers ||
            (d->n_buffers &&
             memcmp(d->buffers, known->buffers, (size_t)d->n_buffers * sizeof *d->buffers) != 0)) {
            rt_arena_free(arena, entries.cells);
            if (!(entries.cells = RT_NEW(arena, double, 2 * length)))
                return;
            entries.remainders = to->remainders ? entries.cells + length : NULL;
            take_slice(&entries, 0, (rt_arrow_slice){known = d, .range = {0, length}}, t);
            to->fault = entries.fault;
        }
        take_slice(&indices, row, slices[s], index);
        for (const size_t end = row + slices[s].range.count; row < end; row++) {
            const double code = to->cells[row];
            if (code < 0 || code >= (double)length)
                to->fault = "has an index that is not in its dictionary";
            if (isnan(code) || to->fault)
                continue;
            to->cells[row] = entries.cells[(size_t)code];
            if (to->remainders)
                to->remainders[row] = entries.remainders[(size_t)code];
        }
    }
}

/* Floats with no nulls need no conversion, and in one slice no copy. */
static void take_floats(rt_column *column, rt_arena *arena, const rt_arrow_slice *slices,
                        size_t count, size_t rows, type t)
{
    *column = view_floats(*slices, t);
    char *cells = count > 1 ? rt_arena_array(arena, rows, t.dtype.bytes) : NULL;
    column->cells = count > 1 ? cells : column->cells;
    for (size_t s = 0, row = 0; cells && s < count; row += slices[s++].range.count)
        memcpy(cells + row * t.dtype.bytes, view_floats(slices[s], t).cells,
               slices[s].range.count * t.dtype.bytes);
}

const char *rt_arrow_read_column(rt_column *column, rt_arena *arena,
                                 const struct ArrowSchema *schema, const rt_arrow_slice *slices,
                                 size_t slice_count, size_t rows)
{
    const type index = type_of(schema),
               t = schema->dictionary ? type_of(schema->dictionary) : index;
    *column = (rt_column){sizeof *column, .holds = RT_OTHER};
    if (t.holds == RT_OTHER ||
        (schema->dictionary && (schema->dictionary->dictionary || index.layout != NUMBERS)))
        return NULL;
    bool is_plain = slice_count && !schema->dictionary && is_float(t);
    for (const rt_arrow_slice *s = slices; s < slices + slice_count; s++) {
        const struct ArrowArray *values = schema->dictionary ? s->array->dictionary : s->array;
        if (!values || (size_t)s->array->length < s->range.first + s->range.count ||
            (t.layout != NULLS && values->n_buffers < (t.holds == RT_TEXT ? 3 : 2)))
            return "has an array that does not fit its schema";
        is_plain &= !may_have_nulls(s->array) && !may_have_nulls(s->parent);
    }
    if (is_plain)
        return take_floats(column, arena, slices, slice_count, rows, t), NULL;

    rt_dictionary levels = {0};
    sink to = {RT_NEW(arena, double, rows), has_remainders(t) ? RT_NEW(arena, double, rows) : NULL,
               .levels = &levels};
    if (arena->refused_bytes)
        return NULL;
    for (size_t s = 0, row = 0; !schema->dictionary && s < slice_count;
         row += slices[s++].range.count)
        take_slice(&to, row, slices[s], t);
    if (schema->dictionary)
        take_encoded(&to, arena, slices, slice_count, index, t);
    *column = (rt_column){sizeof *column, .categorical = schema->dictionary, .holds = t.holds,
                          .remainders = to.remainders};
    rt_set_cells(column, to.cells);
    arena->refused_bytes |= levels.arena.refused_bytes;
    return is_spelled(t) && rt_dictionary_hand_over(column, arena, &levels) != RT_OK ? NULL
                                                                                     : to.fault;
}
