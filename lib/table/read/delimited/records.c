/* libcsv reads every record that has a quote in it. The others, which have nothing to unescape, are
 * cut where they lie, and only if their cells are wanted. */
#include "table/read/delimited/records.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"

#include <stdlib.h>

void rt_records_release(rt_records *records)
{
    if (records->has_parser)
        csv_free(&records->parser);
    rt_arena_release(&records->arena);
}

static rt_status cell_too_long(const rt_records *r)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu, column %zu: the cell is longer than the limit of %d bytes; look "
                   "for an unclosed quote, or give {delimiter}",
                   r->path, r->line, r->count, RT_MAX_CELL_BYTES);
}

static rt_status make_room(rt_records *r)
{
    if (r->count == RT_MAX_COLUMNS)
        return RT_FAIL(RT_ERROR_DATA, "%s, line %zu has more than the limit of %d columns", r->path,
                       r->line, RT_MAX_COLUMNS);
    RT_TRY(RT_RESERVE(&r->arena, r->cells, 2 * r->count + 64));
    r->capacity = rt_min(2 * r->count + 64, RT_MAX_COLUMNS);
    return RT_OK;
}

static inline rt_status add_cell(rt_records *r, rt_text cell)
{
    if (cell.length > RT_MAX_CELL_BYTES)
        return cell_too_long(r);
    if (r->count == r->capacity)
        RT_TRY(make_room(r));
    r->cells[r->count++] = cell;
    return RT_OK;
}

/* ---- Records with quotes ---- */

/* libcsv lends each cell only until the next, so its bytes are copied. The buffer may move, and the
 * cells are pointed at it once the record is complete. */
static rt_status keep_cell(rt_records *r, rt_text cell)
{
    RT_TRY(add_cell(r, cell));
    RT_TRY(RT_RESERVE(&r->arena, r->unquoted, r->unquoted_bytes + cell.length));
    memcpy(r->unquoted + r->unquoted_bytes, cell.at, cell.length);
    r->unquoted_bytes += cell.length;
    return RT_OK;
}

static void on_cell(void *bytes, size_t length, void *records)
{
    rt_records *r = records;
    const bool between_spaces = !bytes && r->delimiter == ' ';
    if (r->status == RT_OK && !between_spaces)
        r->status = keep_cell(r, bytes ? rt_trim((rt_text){bytes, length}) : rt_text_of(""));
}

static void on_record(int terminator, void *records)
{
    (void)terminator;
    ((rt_records *)records)->is_complete = true;
}

/* Stops a runaway quote from copying the rest of the file. */
static void *bounded_realloc(void *buffer, size_t bytes)
{
    return bytes <= 2 * (size_t)RT_MAX_CELL_BYTES ? realloc(buffer, bytes) : NULL;
}

static void restart_parser(rt_records *r, unsigned char options)
{
    if (!r->has_parser) {
        csv_init(&r->parser, 0);
        csv_set_delim(&r->parser, (unsigned char)r->delimiter);
        csv_set_realloc_func(&r->parser, bounded_realloc);
        csv_set_blk_size(&r->parser, 1 << 16);
        r->has_parser = true;
    }
    csv_fini(&r->parser, NULL, NULL, NULL);
    csv_set_opts(&r->parser, options | CSV_EMPTY_IS_NULL);
    r->count = r->unquoted_bytes = 0;
    r->is_complete = false;
}

static rt_status unclosed_quote(const rt_records *r)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu, column %zu: a quote is not closed; close it, and double each "
                   "quote inside a cell",
                   r->path, r->line, r->count);
}

/* Every line end is given to libcsv as LF, so a level is the same whichever system saved it. */
static rt_status parse_line(rt_records *r, rt_text line)
{
    if (csv_parse(&r->parser, line.at, line.length, on_cell, on_record, r) == line.length &&
        csv_parse(&r->parser, "\n", 1, on_cell, on_record, r) == 1)
        return r->status;
    return csv_error(&r->parser) == CSV_EPARSE ? unclosed_quote(r) : cell_too_long(r);
}

/* A record of one line may have stray quotes, as in `5" disk`. A longer one must be strictly
 * quoted, or a quote that was never closed would silently swallow the rows up to the next. */
static rt_status parse_quoted(rt_records *r)
{
    restart_parser(r, 0);
    RT_TRY(parse_line(r, r->text));
    if (!r->is_complete) {
        restart_parser(r, CSV_STRICT);
        RT_TRY(parse_line(r, r->text));
    }
    while (!r->is_complete) {
        if (!r->rest.length)
            return unclosed_quote(r);
        const rt_text line = rt_take_line(&r->rest);
        r->text = rt_text_between(r->text.at, rt_text_end(line));
        r->next_line++;
        RT_TRY(parse_line(r, line));
    }
    for (size_t i = 0, at = 0; i < r->count; at += r->cells[i++].length)
        r->cells[i].at = r->unquoted + at;
    r->is_split = true;
    r->is_blank = r->count > 1 && !r->unquoted_bytes; /* a lone "" is a missing value */
    return RT_OK;
}

/* ---- The items of a list ---- */

static const char *skip_padding(const char *c, const char *end, char delimiter)
{
    while (c < end && rt_is_blank(*c) && (*c != delimiter || *c == ' '))
        c++;
    return c;
}

/* Delimiters at the end of a line only lead on to the next. */
static const char *end_of_items(rt_text rest, char delimiter)
{
    const rt_text line = rt_take_line(&rest);
    const char *end = rt_text_end(line);
    while (end > line.at && (end[-1] == delimiter || rt_is_blank(end[-1])))
        end--;
    return end;
}

static void next_item(rt_records *r)
{
    const char *end = r->items_end ? r->items_end : end_of_items(r->rest, r->delimiter);
    const char *begin = skip_padding(r->rest.at, end, r->delimiter), *c = begin;
    for (bool quoted = false; c < end && (quoted || (*c != r->delimiter && !rt_is_blank(*c))); c++)
        quoted ^= *c == '"';
    const bool in_quotes = c - begin > 1 && *begin == '"' && c[-1] == '"';
    r->text = rt_trim(rt_text_between(begin + in_quotes, c - in_quotes));
    r->line = r->next_line;
    r->is_blank = begin == end;
    r->cells = &r->text;
    r->count = 1;
    r->is_split = true;

    c = skip_padding(c, end, r->delimiter);
    r->items_end = c < end ? end : NULL;
    r->rest = rt_text_between(c + (c < end && *c == r->delimiter), rt_text_end(r->rest));
    if (!r->items_end) {
        rt_take_line(&r->rest);
        r->next_line++;
    }
}

/* ---- Any record ---- */

rt_status rt_records_next(rt_records *r)
{
    if (r->is_list)
        return next_item(r), RT_OK;
    r->line = r->next_line++;
    r->text = rt_take_line(&r->rest);
    if (memchr(r->text.at, '"', r->text.length))
        return parse_quoted(r);
    const char *c = r->text.at, *end = rt_text_end(r->text);
    while (c < end && (*c == r->delimiter || rt_is_blank(*c)))
        c++;
    r->is_blank = c == end;
    r->is_split = false;
    return RT_OK;
}

rt_status rt_records_split(rt_records *r)
{
    if (r->is_split)
        return RT_OK;
    r->is_split = true;
    r->count = 0;
    const char delimiter = r->delimiter, *end = rt_text_end(r->text);
    for (const char *begin = r->text.at;;) {
        const char *found = memchr(begin, delimiter, (size_t)(end - begin));
        const rt_text cell = rt_trim(rt_text_between(begin, found ? found : end));
        if (cell.length || delimiter != ' ')
            RT_TRY(add_cell(r, cell));
        if (!found)
            return RT_OK;
        begin = found + 1;
    }
}

/* ---- Quotes that were meant as text ---- */

static size_t count_of(char c, rt_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.at[i] == c;
    return count;
}

/* Prose has commas, so cells alone show nothing unless tabs part them. */
static bool have_numbers_alike(rt_text a, rt_text b, const rt_records *r, const rt_binding *binding)
{
    bool share_one = false;
    for (size_t i = 0; i < r->count; i++) {
        const rt_traits x = rt_traits_of(binding, rt_take_cell(&a, r->delimiter));
        const rt_traits y = rt_traits_of(binding, rt_take_cell(&b, r->delimiter));
        if ((x & RT_FIGURES && rt_is_text(y)) || (y & RT_FIGURES && rt_is_text(x)))
            return false;
        share_one |= x & RT_FIGURES && y & RT_FIGURES;
    }
    return share_one || r->delimiter == '\t';
}

/* More quotes than the two would show a writer that knows how to quote. */
bool rt_records_may_be_rows(const rt_records *r, const rt_binding *binding)
{
    if (r->count < 2 || count_of('"', r->text) != 2)
        return false;
    rt_text rest = r->text, last = r->text;
    while (rest.length)
        if (count_of(r->delimiter, last = rt_take_line(&rest)) + 1 != r->count)
            return false;
    rest = r->text;
    return have_numbers_alike(rt_take_line(&rest), last, r, binding);
}
