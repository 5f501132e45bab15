#include "table/read/delimited/sheet.h"

#include "table/read/delimited/records.h"

rt_phrase rt_name_delimiter(char delimiter)
{
    static const char *const names[] = {
        [','] = "commas", [';'] = "semicolons", ['\t'] = "tabs", [' '] = "spaces"};
    const unsigned char c = (unsigned char)delimiter;
    return c < RT_COUNT_OF(names) && names[c] ? rt_phrase_of("%s", names[c])
                                              : rt_quote_text((rt_text){&delimiter, 1});
}

rt_status rt_ragged_record(const rt_sheet *sheet, size_t line, size_t count)
{
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu has %zu cell%s, where other lines have %zu; %s, or give "
                   "{delimiter} if cells are not separated by %s",
                   sheet->file->path, line, count, rt_plural(count), sheet->width,
                   count > sheet->width ? "quote any cell that holds the delimiter"
                                        : "complete or remove the line",
                   rt_name_delimiter(sheet->delimiter).text);
}

/* Extends `reach` over each column that has a value in any row. Most files settle it at once. */
static rt_status extend_reach(size_t *reach, const rt_sheet *sheet)
{
    RT_SCOPED_RECORDS records = {sheet->file->path, sheet->delimiter, sheet->body,
                                 .next_line = sheet->body_line};
    while (*reach < sheet->width && records.rest.length) {
        RT_TRY(rt_records_next(&records));
        if (records.is_blank)
            continue;
        RT_TRY(rt_records_split(&records));
        if (records.count != sheet->width)
            return rt_ragged_record(sheet, records.line, records.count);
        for (size_t i = *reach; i < records.count; i++)
            if (records.cells[i].length)
                *reach = i + 1;
    }
    return RT_OK;
}

static rt_status name_columns(rt_binding *binding, rt_file *file, const rt_record *header)
{
    for (size_t i = 0; i < header->count; i++)
        if (!rt_is_utf8(header->cells[i]))
            return RT_FAIL(RT_ERROR_DATA, "%s, line %zu, column %zu: the name %s " RT_NOT_UTF8,
                           file->path, header->line, i, rt_quote_text(header->cells[i]).text);
    size_t repeated;
    RT_TRY(rt_names_from_header(&file->names, &repeated, &binding->scratch, header->cells,
                                header->count, file->columns));
    if (repeated != RT_NO_POSITION)
        rt_remark(binding, RT_WARNING,
                  "%s: column names repeat, so column %zu is called %s, and so on", file->path,
                  repeated, rt_quote_text(file->names.at[repeated]).text);
    return RT_OK;
}

/* Names such as A,B or 0,1 may well be a row too. */
static rt_text unmistakable_line(const rt_record *header)
{
    enum { SHORTEST_WORD = 3 };
    rt_text rest = header->onward;
    for (size_t i = 0; header->reach > 1 && i < header->reach; i++)
        if (rt_is_text(header->traits[i]) && header->cells[i].length >= SHORTEST_WORD)
            return rt_take_line(&rest);
    return rt_text_of("");
}

static bool is_space(char c)
{
    return rt_is_blank(c) || c == '\r' || c == '\n';
}

static bool has_no_value(rt_text lines, char delimiter)
{
    for (size_t i = 0; i < lines.length; i++)
        if (!is_space(lines.at[i]) && lines.at[i] != delimiter && lines.at[i] != '"')
            return false;
    return true;
}

/* The body starts with any empty rows right below the header, or at the top of the file. Blank
 * lines at the end are no rows, even of a single column. */
static rt_status keep_empty_rows(rt_sheet *sheet, const rt_record *header)
{
    const rt_source *source = sheet->file->source;
    RT_SCOPED_RECORDS above = {source->path, sheet->delimiter,
                               header ? header->onward : source->content,
                               .next_line = header ? header->line : 1};
    if (header)
        RT_TRY(rt_records_next(&above));
    const char *begin = above.rest.at, *end = rt_text_end(sheet->body);
    const size_t line = above.next_line;
    if (header || has_no_value(rt_text_between(begin, sheet->body.at), sheet->delimiter))
        sheet->body_line = line;
    else
        begin = sheet->body.at;
    while (sheet->width == 1 && end > begin && is_space(end[-1]))
        end--;
    sheet->body = rt_text_between(begin, end);
    sheet->keeps_empty_rows = true;
    return RT_OK;
}

static rt_status adopt_top(rt_sheet *sheet, rt_binding *binding, const rt_sample *sample,
                           rt_top top)
{
    rt_file *file = sheet->file;
    sheet->delimiter = sample->delimiter;
    sheet->width = sample->width;
    sheet->guess = top.guess;
    file->header_line = top.header ? top.header->line : 0;
    sheet->header = top.header ? unmistakable_line(top.header) : rt_text_of("");
    sheet->body = (rt_text){rt_text_end(file->source->content), 0};
    if (top.first_data < sample->count) {
        const rt_record *first = top.marked_row ? top.marked_row : &sample->records[top.first_data];
        sheet->body = first->onward;
        sheet->body_line = first->line;
        if (top.header && first->count >= top.header->reach && first->reach <= top.header->count)
            sheet->width = first->count; /* a short file's vote may have gone to its header */
        if (first->count != sheet->width)
            return rt_ragged_record(sheet, first->line, first->count);
        if (top.header && (top.header->reach > sheet->width || top.header->count < first->reach))
            return rt_ragged_record(sheet, top.header->line, top.header->count);
    }

    if (binding->options.features_only)
        RT_TRY(keep_empty_rows(sheet, top.header));

    file->columns = top.header ? top.header->reach : 0;
    RT_TRY(extend_reach(&file->columns, sheet));
    file->columns = rt_max(file->columns, 1);
    if (top.header)
        return name_columns(binding, file, top.header);
    file->spare_columns = sheet->width - file->columns;
    return RT_OK;
}

static void report_top(const rt_sheet *sheet, rt_binding *binding, const rt_sample *sample,
                       rt_top top)
{
    const rt_record *start = top.header ? top.header : &sample->records[top.first_data];
    const char *path = sheet->file->path;
    if (top.header && sheet->width == 1 && !binding->options.schema)
        rt_remark(binding, RT_NOTE, "%s: one column, with the header %s on line %zu", path,
                  rt_quote_text(top.header->cells[0]).text, top.header->line);
    else if (sheet->width > 1 && !binding->options.schema && sheet->file == binding->files)
        rt_say(binding->context, RT_NOTE, "%s: text separated by %s, with %s", path,
               rt_name_delimiter(sheet->delimiter).text,
               top.header ? rt_phrase_of("a header on line %zu", top.header->line).text
                          : "no header");
    const bool skips_titles = !top.marked_row && start > sample->records && !start[-1].is_comment;
    const bool skips_comments = !top.header && sample->has_comments && sheet->body_line > 1;
    if (skips_titles || skips_comments)
        rt_remark(binding, RT_NOTE, "%s: skipping the text above line %zu", path,
                  top.header ? top.header->line : sheet->body_line);
}

/* Leaves the sheet's delimiter 0 if it must wait, and its width 0 if it holds no table. */
static rt_status survey(rt_sheet *sheet, rt_binding *binding, const rt_names *known, bool may_wait)
{
    if (binding->may_be_list)
        RT_TRY(rt_survey_list(sheet, binding));
    if (sheet->file->is_list)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    rt_sample sample;
    RT_TRY(rt_sample_take(&sample, &scratch, binding, sheet->file->source));
    if (!sample.width && !sample.has_comments && binding->options.features_only)
        return RT_FAIL(RT_ERROR_DATA, "%s has only empty rows; give it a header, or leave it out",
                       sheet->file->path);
    if (!sample.width) {
        sheet->delimiter = sample.delimiter;
        if (sample.has_comments && binding->file_count > 1)
            rt_remark(binding, RT_WARNING,
                      "%s has only lines that start with \"#\", which are skipped as comments",
                      sheet->file->path);
        return RT_OK;
    }
    rt_top top;
    RT_TRY(rt_find_header(&top, binding, &sample, sheet->file->path, known, may_wait));
    if (top.first_data == RT_NO_POSITION)
        return RT_OK;
    RT_TRY(adopt_top(sheet, binding, &sample, top));
    report_top(sheet, binding, &sample, top);
    return RT_OK;
}

/* What the other ranks need of a sheet. The names follow it. */
typedef struct summary {
    size_t index, delimiter, width, header_line, guess, has_body;
    size_t is_list, columns, spare_columns, name_count, name_bytes;
} summary;

static void put_summary(rt_packet *packet, const rt_sheet *sheet, size_t index)
{
    const rt_file *file = sheet->file;
    summary o = {index,
                 (unsigned char)sheet->delimiter,
                 sheet->width,
                 file->header_line,
                 sheet->guess,
                 sheet->has_body,
                 file->is_list,
                 file->columns,
                 file->spare_columns,
                 file->names.count,
                 0};
    for (size_t i = 0; i < file->names.count; i++)
        o.name_bytes += file->names.at[i].length + 1;
    rt_packet_put(packet, &o, sizeof o);
    for (size_t i = 0; i < file->names.count; i++)
        rt_packet_put_text(packet, file->names.at[i].at);
}

static rt_status take_summary(rt_sheet *sheets, rt_packet *packet, rt_binding *binding)
{
    summary o;
    rt_packet_take(&o, packet, sizeof o);
    rt_text *names = RT_NEW(&binding->scratch, rt_text, o.name_count);
    char *texts = RT_NEW(&binding->scratch, char, o.name_bytes);
    RT_TRY(rt_arena_status(&binding->scratch));
    rt_packet_take(texts, packet, o.name_bytes);
    rt_file *file = &binding->files[o.index];
    if (rt_reads_file(binding, file))
        return RT_OK;

    sheets[o.index] = (rt_sheet){file,
                                 (char)o.delimiter,
                                 o.width,
                                 .body = file->source->content,
                                 .has_body = o.has_body,
                                 .guess = (rt_guess)o.guess};
    file->header_line = o.header_line;
    file->is_list = o.is_list;
    file->columns = o.columns;
    file->spare_columns = o.spare_columns;
    for (size_t i = 0; i < o.name_count; texts += names[i++].length + 1)
        names[i] = rt_text_of(texts);
    return rt_names_create(&file->names, &binding->scratch, names, o.name_count);
}

/* Surveys those in a range that are still waiting, each on the ranks that read it. */
static rt_status survey_for_all(rt_sheet *sheets, rt_range range, rt_binding *binding,
                                const rt_names *known, bool may_wait)
{
    RT_SCOPED_PACKET packet = {0};
    const bool are_assigned = !binding->is_divided && rt_ranks(binding->context) > 1;
    bool any = false;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        any |= !sheets[i].delimiter;
        if (sheets[i].delimiter || !rt_reads_file(binding, sheets[i].file))
            continue;
        RT_TRY(survey(&sheets[i], binding, known, may_wait));
        sheets[i].has_body = sheets[i].body.length > 0;
        if (are_assigned)
            put_summary(&packet, &sheets[i], i);
    }
    if (any && are_assigned)
        RT_TRY(rt_packet_gather(&packet, binding->context));
    while (rt_packet_has_more(&packet))
        RT_TRY(take_summary(sheets, &packet, binding));
    return RT_OK;
}

static void remove_hollow_sheets(rt_sheet *sheets, rt_binding *binding)
{
    size_t kept = 0;
    for (size_t i = 0; i < binding->file_count; i++) {
        if (!sheets[i].width)
            continue;
        binding->files[kept] = binding->files[i];
        sheets[kept] = sheets[i];
        sheets[kept].file = &binding->files[kept];
        kept++;
    }
    binding->file_count = kept;
}

/* Where some files have no header, one that was only guessed may be a row that came first. The
 * parts that `split` makes of a file look the same, so a fair guess stands. */
static rt_status check_guesses(const rt_sheet *sheets, rt_binding *binding)
{
    const rt_sheet *bare = NULL, *end = sheets + binding->file_count;
    for (const rt_sheet *sheet = sheets; sheet < end && !bare; sheet++)
        if (!sheet->file->header_line)
            bare = sheet;
    for (const rt_sheet *sheet = sheets; bare && sheet < end; sheet++) {
        const char *path = sheet->file->path, *other = bare->file->path;
        if (sheet->guess == RT_WEAK_GUESS)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s, line %zu may be a header or data, since %s has no header; give "
                           "{header=no}, or if it is a header, give {label} the column's name",
                           path, sheet->file->header_line, other);
        if (sheet->guess == RT_FAIR_GUESS)
            rt_remark(binding, RT_WARNING,
                      "%s, line %zu is read as a header, though %s has none; if it is data, give "
                      "{header=no}",
                      path, sheet->file->header_line, other);
    }
    return RT_OK;
}

rt_status rt_survey_sheets(rt_sheet **sheets_, rt_binding *binding)
{
    rt_sheet *sheets = *sheets_ = RT_NEW(&binding->scratch, rt_sheet, binding->file_count);
    RT_TRY(rt_arena_status(&binding->scratch));
    for (size_t i = 0; i < binding->file_count; i++)
        sheets[i].file = &binding->files[i];
    /* One at a time until a header is found, since that helps to find the others. */
    const rt_names *known = NULL;
    for (int round = 0; round < 2; round++) {
        for (rt_range next = {0}; next.first < binding->file_count; next.first += next.count) {
            next.count = known ? binding->file_count - next.first : 1;
            RT_TRY(survey_for_all(sheets, next, binding, known, round == 0));
            if (!known && binding->files[next.first].names.count)
                known = &binding->files[next.first].names;
        }
    }
    remove_hollow_sheets(sheets, binding);
    for (size_t i = 0, bodies = 0; i < binding->file_count; i++)
        if (sheets[i].has_body)
            binding->delimiter =
                !bodies++ || binding->delimiter == sheets[i].delimiter ? sheets[i].delimiter : '\0';
    return check_guesses(sheets, binding);
}
