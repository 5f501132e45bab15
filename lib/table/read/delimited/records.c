/* A record with a quote in it is unquoted into a buffer. The others, which have nothing to
 * unescape, are cut where they lie, and only if their cells are wanted. */
#include "table/read/delimited/records.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"

void rt_records_release(rt_records *records)
{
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

typedef struct unquoting {
    rt_text line;        /* what is left of it */
    size_t cell_start;   /* in the buffer */
    size_t stray_column; /* of the first stray quote, or SIZE_MAX */
} unquoting;

static rt_status unclosed_quote(const rt_records *r, size_t column)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu, column %zu: a quote is not closed; close it, and double each "
                   "quote inside a cell",
                   r->path, r->line, column);
}

/* The limit stops a runaway quote from copying the rest of the file. */
static rt_status keep(rt_records *r, const unquoting *u, rt_text text)
{
    if (r->unquoted_bytes - u->cell_start + text.length > 2 * (size_t)RT_MAX_CELL_BYTES)
        return cell_too_long(r);
    RT_TRY(RT_RESERVE(&r->arena, r->unquoted, r->unquoted_bytes + text.length + 1));
    memcpy(r->unquoted + r->unquoted_bytes, text.at, text.length);
    r->unquoted_bytes += text.length;
    return RT_OK;
}

static rt_text without_padding(rt_text line, char delimiter)
{
    while (line.length && rt_is_blank(*line.at) && *line.at != delimiter)
        line.at++, line.length--;
    return line;
}

/* Every line end in a cell is kept as LF, so a level is the same whichever system saved it. */
static rt_status continue_on_next_line(rt_records *r, unquoting *u)
{
    if (u->stray_column != SIZE_MAX || !r->rest.length)
        return unclosed_quote(r, rt_min(u->stray_column, r->count));
    u->line = rt_take_line(&r->rest);
    r->text = rt_text_between(r->text.at, rt_text_end(u->line));
    r->next_line++;
    return keep(r, u, rt_text_of("\n"));
}

/* A record of one line may have stray quotes, as in `5" disk`. A longer one may not, or a quote
 * that was never closed would silently swallow the rows up to the next. */
static rt_status note_stray_quote(const rt_records *r, unquoting *u)
{
    u->stray_column = rt_min(u->stray_column, r->count);
    return r->next_line > r->line + 1 ? unclosed_quote(r, r->count) : RT_OK;
}

/* From after the opening quote. Only a quote before a delimiter or the line's end closes it. */
static rt_status keep_quoted(rt_records *r, unquoting *u)
{
    for (;;) {
        RT_TRY(keep(r, u, rt_take_before(&u->line, '"')));
        if (!rt_take_prefix(&u->line, "\"")) {
            RT_TRY(continue_on_next_line(r, u));
            continue;
        }
        const rt_text after = without_padding(u->line, r->delimiter);
        if (!after.length || *after.at == r->delimiter)
            return u->line = after, RT_OK;
        if (!rt_take_prefix(&u->line, "\""))
            RT_TRY(note_stray_quote(r, u));
        RT_TRY(keep(r, u, rt_text_of("\"")));
    }
}

static rt_status keep_plain(rt_records *r, unquoting *u)
{
    const rt_text cell = rt_take_before(&u->line, r->delimiter);
    if (memchr(cell.at, '"', cell.length))
        RT_TRY(note_stray_quote(r, u));
    return keep(r, u, cell);
}

/* Leaves the line at the delimiter, or empty. */
static rt_status unquote_cell(rt_records *r, unquoting *u)
{
    u->cell_start = r->unquoted_bytes;
    u->line = without_padding(u->line, r->delimiter);
    const bool is_quoted = rt_take_prefix(&u->line, "\"");
    RT_TRY(is_quoted ? keep_quoted(r, u) : keep_plain(r, u));
    char *start = r->unquoted + u->cell_start;
    const rt_text cell = rt_trim(rt_text_between(start, r->unquoted + r->unquoted_bytes));
    memmove(start, cell.at, cell.length);
    r->unquoted_bytes = u->cell_start + cell.length;
    return is_quoted || cell.length || r->delimiter != ' ' ? add_cell(r, cell) : RT_OK;
}

/* The buffer may move, so the cells are pointed at it once the record is complete. */
static rt_status parse_quoted(rt_records *r)
{
    unquoting u = {.line = r->text, .stray_column = SIZE_MAX};
    r->count = r->unquoted_bytes = 0;
    do {
        RT_TRY(unquote_cell(r, &u));
    } while (rt_take_prefix(&u.line, (char[]){r->delimiter, '\0'}));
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
