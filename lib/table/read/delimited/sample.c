#include "table/read/delimited/sample.h"

#include "table/read/delimited/records.h"

/* Where sampling starts. */
typedef struct opening {
    const char *path;
    rt_text rest;
    size_t line;
    bool in_comment;
    char declared_delimiter;
    rt_text whole; /* the file from its first comment on */
    size_t whole_line;
} opening;

static bool take_comment_mark(rt_text *line)
{
    return !rt_starts_with(*line, "# of ") &&
           (rt_take_prefix(line, "# ") || rt_take_prefix(line, "##") ||
            (line->length == 1 && rt_take_prefix(line, "#")));
}

static opening skip_preamble(const rt_source *source)
{
    opening start = {source->path, source->content, .line = 1};
    rt_text rest = start.rest, first = rt_take_line(&rest);
    rt_take_prefix(&first, "\"");
    if (rt_take_prefix(&first, "sep=") && first.length && first.at[0] != '"') /* Excel's */
        start = (opening){source->path, rest, .line = 2, .declared_delimiter = first.at[0]};

    rest = start.whole = start.rest;
    start.whole_line = start.line;
    for (size_t number = start.line; rest.length; number++) {
        rt_text line = rt_take_line(&rest);
        if (!take_comment_mark(&line))
            break;
        start.rest = rt_text_between(line.at, rt_text_end(rest));
        start.line = number;
        start.in_comment = true;
    }
    return start;
}

static rt_status keep_record(rt_record *record, rt_arena *arena, const rt_binding *binding,
                             const rt_records *from)
{
    *record = (rt_record){.onward = rt_text_between(from->text.at, rt_text_end(from->rest)),
                          .line = from->line,
                          .cells = RT_NEW(arena, rt_text, from->count),
                          .traits = RT_NEW(arena, rt_traits, from->count),
                          .count = from->count};
    char *bytes = RT_NEW(arena, char, from->text.length);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < from->count; i++) {
        const rt_text cell = from->cells[i];
        record->cells[i] = (rt_text){memcpy(bytes, cell.at, cell.length), cell.length};
        bytes += cell.length;
        record->traits[i] = rt_traits_of(binding, cell);
        record->numbers += (record->traits[i] & RT_FIGURES) != 0;
        record->filled += cell.length > 0;
        if (cell.length)
            record->reach = i + 1;
    }
    return RT_OK;
}

static size_t records_of_width(const rt_sample *sample, size_t width)
{
    size_t count = 0;
    for (size_t r = 0; r < sample->count; r++)
        count += sample->records[r].count == width && !sample->records[r].is_comment;
    return count;
}

/* Each cell has a vote, so that a short table outweighs the title lines above it. */
static size_t usual_width(const rt_sample *sample)
{
    size_t usual = 0, most_votes = 0;
    for (size_t r = 0; r < sample->count; r++) {
        const size_t width = sample->records[r].count;
        const size_t votes = width * records_of_width(sample, width);
        if (votes > most_votes) {
            most_votes = votes;
            usual = width;
        }
    }
    return usual;
}

/* On failure the sample holds the records before the fault. */
static rt_status take_records(rt_sample *sample, rt_arena *arena, const rt_binding *binding,
                              const opening *start, char delimiter)
{
    enum { FEWEST_RECORDS = 8, ENOUGH_BYTES = 1 << 18 };
    RT_SCOPED_RECORDS records = {start->path, delimiter, start->rest, .next_line = start->line};
    sample->delimiter = delimiter;
    sample->count = 0;
    for (size_t bytes = 0; records.rest.length && sample->count < RT_SAMPLE_RECORDS &&
                           (sample->count < FEWEST_RECORDS || bytes < ENOUGH_BYTES);) {
        RT_TRY(rt_records_next(&records));
        if (records.is_blank)
            continue;
        RT_TRY(rt_records_split(&records));
        rt_record *record = &sample->records[sample->count];
        RT_TRY(keep_record(record, arena, binding, &records));
        record->is_comment = start->in_comment && record->line == start->line;
        bytes += records.text.length;
        sample->count++;
    }
    return RT_OK;
}

/* How well a delimiter explains the sample. */
typedef struct merit {
    bool has_name;   /* it cuts out the name of a column that is wanted */
    size_t records;  /* of the usual width, if that is more than one cell */
    double numbers;  /* their share of those records' cells */
    bool is_regular; /* no record of another width follows one of them */
} merit;

static bool holds_wanted_name(const rt_record *record, const rt_read_options *options)
{
    const char *name =
        rt_schema_has_names(options->schema) ? options->schema->features[0].name : options->label;
    for (size_t i = 0; name && i < record->count; i++)
        if (!(record->traits[i] & RT_FIGURES) &&
            rt_compare_loosely(record->cells[i], rt_text_of(name)) == 0)
            return true;
    return false;
}

static merit judge(const rt_binding *binding, const opening *start, char delimiter)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_sample sample;
    const rt_status status = take_records(&sample, &scratch, binding, start, delimiter);
    const size_t width = usual_width(&sample);
    merit m = {.is_regular = status == RT_OK};
    size_t numbers = 0;
    for (const rt_record *r = sample.records; width > 1 && r < sample.records + sample.count; r++) {
        if (r->is_comment)
            continue;
        if (r->count == width) {
            m.has_name |= holds_wanted_name(r, &binding->options);
            m.records++;
            numbers += r->numbers;
        } else if (m.records) {
            m.is_regular = false;
        }
    }
    m.numbers = m.records ? (double)numbers / (double)(m.records * width) : 0;
    return m;
}

static bool is_better(merit a, merit b)
{
    if (a.has_name != b.has_name)
        return a.has_name;
    return a.records != b.records ? a.records > b.records : a.numbers > b.numbers;
}

/* Numbers under a name with no comma are one column, whatever commas they have themselves. */
static bool is_one_column(const rt_binding *binding, const opening *start)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_sample sample;
    if (!binding->may_be_one_column ||
        take_records(&sample, &scratch, binding, start, '\t') != RT_OK || usual_width(&sample) != 1)
        return false;
    const rt_record *name = NULL;
    size_t numbers = 0, others = 0;
    for (const rt_record *r = sample.records; r < sample.records + sample.count; r++) {
        if (r->traits[0] & (RT_FIGURES | RT_IS_QUANTITY | RT_BLANKS))
            numbers++;
        else if (numbers)
            others++;
        else
            name = r;
    }
    if (!name || numbers <= others || memchr(name->cells[0].at, ',', name->cells[0].length))
        return false;
    const bool may_be_names = memchr(name->cells[0].at, ' ', name->cells[0].length) != NULL;
    if (binding->options.label)
        return holds_wanted_name(name, &binding->options);
    return !may_be_names || judge(binding, start, ' ').numbers == 0;
}

/* Commas come after tabs and semicolons, since they may be decimal marks. Spaces are in most text,
 * and so are the last resort. */
static char find_delimiter(const rt_binding *binding, const opening *start)
{
    if (is_one_column(binding, start))
        return '\t';
    char chosen = ',';
    merit best = {0};
    for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
        const merit m = judge(binding, start, *delimiter);
        if (is_better(m, best)) {
            best = m;
            chosen = *delimiter;
        }
    }
    if (best.records)
        return chosen;
    const merit spaces = judge(binding, start, ' ');
    return spaces.is_regular && spaces.numbers > 0 ? ' ' : ',';
}

static rt_status take_wide_comments(rt_sample *sample, rt_arena *arena, const rt_binding *binding,
                                    const opening *start)
{
    rt_text rest = start->whole;
    for (size_t line = start->whole_line; start->in_comment && line <= start->line; line++) {
        const rt_text onward = rest;
        RT_SCOPED_RECORDS records = {start->path, sample->delimiter, rt_take_line(&rest),
                                     .next_line = line};
        /* Prose may leave a quote open. */
        if (rt_records_next(&records) != RT_OK || rt_records_split(&records) != RT_OK ||
            records.count != sample->width)
            continue;
        RT_TRY(RT_RESERVE(arena, sample->wide_comments, sample->wide_comment_count + 1));
        rt_record *comment = &sample->wide_comments[sample->wide_comment_count++];
        RT_TRY(keep_record(comment, arena, binding, &records));
        comment->onward = onward;
    }
    return RT_OK;
}

static bool is_quoted(const rt_record *record)
{
    return rt_starts_with(record->onward, "\"");
}

typedef enum row_names { NO_ROW_NAMES, POSSIBLE_ROW_NAMES, SURE_ROW_NAMES } row_names;

/* Whether the rows below a header that is one cell short start with names, which are distinct. A
 * forgotten name or a decimal comma looks much the same, but for R's quotes. */
static row_names find_row_names(const rt_sample *sample, const rt_record *header)
{
    const rt_record *first = header + 1, *end = sample->records + sample->count;
    bool are_sure = is_quoted(header), last_is_used = false;
    for (const rt_record *row = first; row < end; row++) {
        are_sure &=
            is_quoted(row) && (rt_is_blank(sample->delimiter) || (row->traits[0] & RT_FIGURES));
        last_is_used |= row->reach == sample->width;
        for (const rt_record *above = first; above < row; above++)
            if (rt_text_equal(above->cells[0], row->cells[0]))
                return NO_ROW_NAMES;
    }
    if (!first->numbers || !last_is_used)
        return NO_ROW_NAMES;
    return are_sure ? SURE_ROW_NAMES : header->count > 1 ? POSSIBLE_ROW_NAMES : NO_ROW_NAMES;
}

/* R's write.table leaves no cell in the header for its row names. This gives them an empty one. */
static rt_status head_row_names(rt_sample *sample, rt_arena *arena, rt_binding *binding,
                                const char *path)
{
    size_t top = 0;
    while (top < sample->count &&
           (sample->records[top].count != sample->width || sample->records[top].is_comment))
        top++;
    if (!top || top == sample->count || holds_wanted_name(&sample->records[top], &binding->options))
        return RT_OK;
    rt_record *header = &sample->records[top - 1];
    const bool is_short_header = !header->is_comment && !header->numbers &&
                                 header->filled == header->count &&
                                 header->count + 1 == sample->width;
    const row_names found = is_short_header ? find_row_names(sample, header) : NO_ROW_NAMES;
    if (found == NO_ROW_NAMES)
        return RT_OK;
    if (found == POSSIBLE_ROW_NAMES)
        RT_TRY(rt_refuse_or_warn(
            binding,
            "%s, line %zu has %zu cells, where other lines have %zu, so their first "
            "may be a row name, as R writes; add the name that is lacking",
            path, header->line, header->count, sample->width));
    rt_text *cells = RT_NEW(arena, rt_text, sample->width);
    rt_traits *traits = RT_NEW(arena, rt_traits, sample->width);
    RT_TRY(rt_arena_status(arena));
    cells[0] = rt_text_of("");
    traits[0] = RT_IS_MISSING;
    memcpy(cells + 1, header->cells, header->count * sizeof *cells);
    memcpy(traits + 1, header->traits, header->count * sizeof *traits);
    header->cells = cells;
    header->traits = traits;
    header->count = header->reach = sample->width;
    return RT_OK;
}

static rt_status take_sample(rt_sample *sample, rt_arena *arena, rt_binding *binding,
                             const opening *start)
{
    char delimiter = binding->options.delimiter;
    if (!delimiter)
        delimiter = start->declared_delimiter;
    if (!delimiter)
        delimiter = find_delimiter(binding, start);
    *sample = (rt_sample){.has_comments = start->in_comment};
    RT_TRY(take_records(sample, arena, binding, start, delimiter));
    sample->width = usual_width(sample);
    if (binding->options.header != RT_HEADER_NO)
        RT_TRY(head_row_names(sample, arena, binding, start->path));
    return take_wide_comments(sample, arena, binding, start);
}

rt_status rt_sample_take(rt_sample *sample, rt_arena *arena, rt_binding *binding,
                         const rt_source *source)
{
    const opening start = skip_preamble(source);
    RT_TRY(take_sample(sample, arena, binding, &start));
    if (sample->width || !start.in_comment || binding->options.header != RT_HEADER_NO)
        return RT_OK;

    /* There are only comments, which may be one part of a table whose rows start with "#". */
    const opening as_rows = {start.path, start.whole, start.whole_line,
                             .declared_delimiter = start.declared_delimiter};
    rt_sample rows;
    if (take_sample(&rows, arena, binding, &as_rows) == RT_OK && rows.delimiter != ' ' &&
        rows.width > 1 && rows.records[0].numbers)
        *sample = rows;
    return RT_OK;
}
