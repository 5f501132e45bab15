/* Telling a plain list of numbers from a table: it is one line, or in brackets, or ragged. */
#include "table/read/delimited/records.h"
#include "table/read/delimited/sheet.h"

enum { SAMPLE_BYTES = 1 << 14 };

typedef struct candidate {
    rt_binding *binding;
    const char *path;
    rt_text body, comment; /* the last comment above the body */
    size_t line;
    char delimiter;
    bool is_declared; /* to be a list, by the options */
} candidate;

static bool holds(rt_text text, char c)
{
    return memchr(text.at, c, text.length) != NULL;
}

/* ---- The body ---- */

static void skip_comments(candidate *c)
{
    for (rt_text rest = c->body; rest.length; c->body = rest, c->line++) {
        rt_text line = rt_trim(rt_take_line(&rest));
        if (rt_take_prefix(&line, "# "))
            c->comment = line;
        else if (line.length)
            return;
    }
}

static void trim_end(rt_text *text)
{
    while (text->length && strchr(" \t\r\n", text->at[text->length - 1]))
        text->length--;
}

/* As Python and JSON write a list. Inner brackets stay, or R's "[1]" would be a term. */
static bool take_brackets(rt_text *body)
{
    rt_text inside = rt_trim(*body);
    if (!rt_take_prefix(&inside, "[") || !inside.length || inside.at[inside.length - 1] != ']')
        return false;
    *body = (rt_text){inside.at, inside.length - 1};
    return true;
}

static rt_text sample_of(rt_text body)
{
    rt_text sample = {body.at, rt_min(body.length, SAMPLE_BYTES)};
    while (sample.length < body.length && sample.length > SAMPLE_BYTES / 2 &&
           !strchr(" \t\r\n;|", body.at[sample.length]))
        sample.length--;
    return sample;
}

/* ---- The delimiter ---- */

static bool has_unquoted_comma(rt_text word)
{
    bool quoted = false;
    for (size_t i = 0; i < word.length; quoted ^= word.at[i++] == '"')
        if (word.at[i] == ',' && !quoted)
            return true;
    return false;
}

/* True if some comma can be neither a decimal mark nor a thousands separator. */
static bool commas_separate(const candidate *c)
{
    const rt_text sample = sample_of(c->body);
    for (size_t begin = 0, end = 0; begin < sample.length; begin = ++end) {
        while (end < sample.length && !strchr(" \t\r\n;|", sample.at[end]))
            end++;
        const rt_text word = {sample.at + begin, end - begin};
        if (has_unquoted_comma(word) &&
            (word.at[word.length - 1] == ',' || rt_is_text(rt_traits_of(c->binding, word))))
            return true;
    }
    return false;
}

static char find_delimiter(const candidate *c)
{
    if (commas_separate(c))
        return ',';
    for (const char *delimiter = ";|\t"; *delimiter; delimiter++)
        if (holds(sample_of(c->body), *delimiter))
            return *delimiter;
    return ' ';
}

/* Finds the first line such as "1,5" or "1 234", unless another line is clearly several numbers. */
static size_t find_doubtful_line(rt_text *found, const candidate *c)
{
    size_t first = 0, number = c->line;
    for (rt_text rest = sample_of(c->body); rest.length; number++) {
        const rt_text line = rt_trim(rt_take_line(&rest));
        if (!holds(line, ' ') && !holds(line, ','))
            continue;
        const bool may_be_one = !rt_is_text(rt_traits_of(c->binding, line));
        if (!may_be_one && holds(line, ' '))
            return 0;
        if (may_be_one && !first) {
            first = number;
            *found = line;
        }
    }
    return first;
}

/* Nobody adds up one number, so 100,200,300 alone is a list. But 1,234.5 and 1,000,000 are not. */
static bool is_likelier_list(rt_text line)
{
    size_t commas = 0, spaces = 0;
    for (size_t i = 0; i + 1 < line.length; i++) {
        if (strchr(", ", line.at[i]) && line.at[i + 1] == '0')
            return false;
        commas += line.at[i] == ',';
        spaces += line.at[i] == ' ';
    }
    return commas > 1 || (spaces && !commas);
}

static rt_status settle_delimiter(candidate *c, bool is_one_line, bool in_brackets)
{
    rt_text line = {0};
    const size_t number = c->delimiter == ' ' ? find_doubtful_line(&line, c) : 0;
    if (!number)
        return RT_OK;
    const bool by_spaces = holds(line, ' ');
    if (!in_brackets && !by_spaces && rt_reading_named(c->binding->options.decimal) == RT_COMMA)
        return c->is_declared = true, RT_OK;
    if (!in_brackets && !(is_one_line && is_likelier_list(line)))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu: %s may be one number or several; if several, give "
                       "{delimiter=%s}, or {label} for one of the columns 0, 1...; if one, give %s",
                       c->path, number, rt_quote_text(line).text, by_spaces ? "' '" : "','",
                       rt_phrase_of(by_spaces ? "{delimiter=';'}"
                                              : "{decimal=,}, or remove any thousands separators")
                           .text);
    c->delimiter = by_spaces ? ' ' : ',';
    if (!in_brackets)
        rt_say(c->binding->context, RT_WARNING,
               "%s, line %zu: %s is read as several numbers; if it is one, remove its separators",
               c->path, number, rt_quote_text(line).text);
    return RT_OK;
}

/* ---- The shape ---- */

typedef struct tally {
    size_t items, numbers;
} tally;

static tally count_items(const candidate *c, rt_text line)
{
    RT_SCOPED_RECORDS items = {c->path, c->delimiter, sample_of(line), .is_list = true};
    tally t = {0};
    while (items.rest.length && rt_records_next(&items) == RT_OK && !items.is_blank) {
        const rt_traits traits = rt_traits_of(c->binding, items.text);
        t.items += !(traits & RT_BLANKS);
        t.numbers += (traits & RT_FIGURES) != 0;
    }
    return t;
}

/* Finds the first line whose length is not that of the lines above it, or 0. A long run of single
 * numbers is a column, and a table goes on after its odd line; in both, that line is a fault. */
static rt_status find_ragged_line(size_t *odd_line, const candidate *c)
{
    enum { LONG_RUN = 100 };
    RT_SCOPED_RECORDS records = {c->path, c->delimiter, c->body, .next_line = c->line};
    for (size_t width = 0, count = 0; records.rest.length && (width > 1 || count < LONG_RUN);) {
        const size_t line = records.next_line;
        if (rt_records_next(&records) != RT_OK || rt_records_split(&records) != RT_OK)
            break;
        if (records.is_blank)
            continue;
        if (*odd_line && width > 1 && records.count == width && count > 2)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s, line %zu differs in length from the lines round it; mend it, or "
                           "give {terms=list} to add every number",
                           c->path, *odd_line);
        if (*odd_line)
            break;
        if (count++ && records.count != width)
            *odd_line = line;
        else
            width = records.count;
    }
    return RT_OK;
}

static rt_status take_header(candidate *c, rt_file *file)
{
    const rt_text header = rt_trim(rt_take_line(&c->body));
    size_t repeated;
    file->header_line = c->line++;
    rt_say(c->binding->context, RT_NOTE, "%s: skipping the header %s on line %zu", c->path,
           rt_quote_text(header).text, file->header_line);
    return rt_names_from_header(&file->names, &repeated, &c->binding->scratch, &header, 1, 1);
}

static rt_text first_line(rt_text text)
{
    return rt_take_line(&text);
}

rt_status rt_survey_list(rt_sheet *sheet, rt_binding *binding)
{
    const rt_read_options *options = &binding->options;
    rt_file *file = sheet->file;
    candidate c = {binding,        file->path, file->source->content,
                   rt_text_of(""), .line = 1,  .is_declared = binding->is_list};
    trim_end(&c.body);
    skip_comments(&c);
    const bool in_brackets = take_brackets(&c.body);
    c.delimiter = options->delimiter ? options->delimiter : find_delimiter(&c);

    const tally top = count_items(&c, first_line(c.body));
    if (options->header == RT_HEADER_YES ||
        (options->header == RT_HEADER_AUTO && top.items && !top.numbers && !in_brackets)) {
        if (!c.is_declared)
            return RT_OK;
        RT_TRY(take_header(&c, file));
    }
    const bool is_one_line = first_line(c.body).length == c.body.length;
    if (!options->delimiter) {
        c.delimiter = find_delimiter(&c);
        RT_TRY(settle_delimiter(&c, is_one_line, in_brackets));
    }
    size_t ragged_line = 0;
    if (!c.is_declared && !in_brackets) {
        const tally first = count_items(&c, first_line(c.body));
        const bool has_names = first.items > 1 && count_items(&c, c.comment).items == first.items;
        if (!is_one_line && 2 * first.numbers > first.items)
            RT_TRY(find_ragged_line(&ragged_line, &c));
        if (is_one_line ? has_names : !ragged_line)
            return RT_OK;
    }

    file->is_list = true;
    file->columns = sheet->width = 1;
    sheet->delimiter = c.delimiter;
    sheet->body = c.body;
    sheet->body_line = c.line;
    if (ragged_line)
        rt_say(
            binding->context, RT_WARNING,
            "%s, line %zu differs in length from those above, so the file is read as one list of "
            "numbers separated by %s; confirm with {terms=list}, or mend the line",
            c.path, ragged_line, rt_name_delimiter(c.delimiter).text);
    return RT_OK;
}
