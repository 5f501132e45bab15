/* A chunk is cut at a line end, in the hope that this is not inside quotes, and all chunks are
 * measured at once. Then, in order, one whose predecessor turned out to end elsewhere is measured
 * again from there. Ranks that divide a file take their turns in that order too. So the result is
 * that of one pass from the top. */
#include "table/read/delimited/rows.h"

#include "runtime/threads/parallel.h"
#include "table/read/delimited/records.h"

#include <stdio.h>

enum { CHUNK_BYTES = 1 << 18 };

/* An empty row is a blank line that could have been meant as a row of missing values. If it is
 * taken as one, it is a ROW, and is counted as kept too. */
typedef enum kind { ROW, BLANK, EMPTY_ROW, REPEATED_HEADER, KEPT_EMPTY_ROW, KIND_COUNT } kind;

typedef struct rt_chunk {
    const rt_sheet *sheet;
    const char *begin, *stop; /* the chunk has the records that start in between */
    size_t first_line, first_row;

    bool is_measured;
    const char *end;
    size_t lines, records[KIND_COUNT];
    rt_origin *runs; /* counted from the chunk's first row and line */
    size_t run_count;
    rt_range joined; /* the lines of the first record that may be several rows; counted likewise */
    rt_arena arena;
} rt_chunk;

static rt_records open_chunk(const rt_chunk *chunk)
{
    const rt_sheet *sheet = chunk->sheet;
    return (rt_records){sheet->file->path, sheet->delimiter,
                        rt_text_between(chunk->begin, rt_text_end(sheet->body)),
                        .next_line = chunk->first_line, .is_list = sheet->file->is_list};
}

static rt_status split_row(rt_records *records, const rt_sheet *sheet)
{
    RT_TRY(rt_records_split(records));
    if (records->count != sheet->width)
        return rt_ragged_record(sheet, records->line, records->count);
    return RT_OK;
}

/* CR CR LF, which comes of writing CRLF to a text stream on Windows, ends only one row. */
static bool is_doubled_line_end(rt_text blank, const rt_sheet *sheet)
{
    return blank.at > sheet->file->source->content.at &&
           rt_starts_with(rt_text_between(blank.at - 1, rt_text_end(sheet->body)), "\r\r\n");
}

static kind kind_of_line(const rt_records *records, const rt_sheet *sheet)
{
    rt_text text = records->text;
    if (sheet->file->is_list)
        return records->is_blank ? BLANK : ROW;
    if (records->is_blank) {
        const bool has_cells =
            sheet->delimiter != ' ' && memchr(text.at, sheet->delimiter, text.length);
        if (!has_cells && (sheet->width > 1 || is_doubled_line_end(text, sheet)))
            return BLANK;
        return sheet->keeps_empty_rows ? ROW : EMPTY_ROW;
    }
    rt_take_prefix(&text, RT_BOM); /* of a file that was appended */
    return sheet->header.length && rt_text_equal(text, sheet->header) ? REPEATED_HEADER : ROW;
}

/* Moves to the next record, and tells what it is. */
static rt_status advance(kind *found, rt_records *records, const rt_sheet *sheet)
{
    RT_TRY(rt_records_next(records));
    *found = kind_of_line(records, sheet);
    /* Refusing lines too short for their cells keeps the table's size in proportion to the text. */
    return *found == ROW && records->text.length + 1 < sheet->width ? split_row(records, sheet)
                                                                    : RT_OK;
}

/* ---- Indexing ---- */

static rt_status cut_chunks(rt_rows *rows, const rt_sheet *sheet)
{
    const rt_text body = sheet->body, part = sheet->file->source->part;
    const char *first = part.at > body.at ? part.at : body.at;
    const char *last =
        rt_text_end(part) < rt_text_end(body) ? rt_text_end(part) : rt_text_end(body);
    for (rt_text rest = rt_text_between(first, last > first ? last : first); rest.length;) {
        const char *begin = rest.at;
        rest = rt_text_between(begin + rt_min(CHUNK_BYTES, rest.length), rt_text_end(rest));
        rt_take_line(&rest);
        RT_TRY(RT_RESERVE(&rows->binding->scratch, rows->chunks, rows->chunk_count + 1));
        rows->chunks[rows->chunk_count++] = (rt_chunk){sheet, begin, .stop = rest.at};
    }
    return RT_OK;
}

static rt_status measure(rt_chunk *chunk, const rt_binding *binding)
{
    RT_SCOPED_RECORDS records = open_chunk(chunk);
    memset(chunk->records, 0, sizeof chunk->records);
    chunk->run_count = chunk->joined.count = 0;
    for (size_t expected_line = SIZE_MAX; records.rest.at < chunk->stop;) {
        kind found;
        RT_TRY(advance(&found, &records, chunk->sheet));
        const rt_range lines = {records.line - chunk->first_line, records.next_line - records.line};
        if (lines.count > 1 && !chunk->joined.count && rt_records_may_be_rows(&records, binding))
            chunk->joined = lines;
        const size_t row = chunk->records[found]++;
        if (found != ROW)
            continue;
        chunk->records[KEPT_EMPTY_ROW] += records.is_blank;
        if (records.line != expected_line) {
            RT_TRY(RT_RESERVE(&chunk->arena, chunk->runs, chunk->run_count + 1));
            chunk->runs[chunk->run_count++] =
                (rt_origin){.first_row = row, .first_line = records.line - chunk->first_line};
        }
        expected_line = records.line + !records.is_list;
    }
    chunk->end = records.rest.at;
    chunk->lines = records.next_line - chunk->first_line;
    return RT_OK;
}

static void measure_in_hope(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_rows *rows = job;
    rows->chunks[item].is_measured = measure(&rows->chunks[item], rows->binding) == RT_OK;
}

/* Where a sheet's next record starts. */
typedef struct place {
    size_t offset, line;
} place;

static rt_status join_chunk(rt_chunk *chunk, place *next, size_t records[KIND_COUNT],
                            rt_binding *binding)
{
    const char *body = chunk->sheet->body.at;
    chunk->first_line = next->line;
    chunk->first_row = records[ROW];
    if (chunk->begin != body + next->offset) {
        chunk->begin = body + next->offset;
        chunk->is_measured = false;
    }
    if (!chunk->is_measured) /* a fault is met again, now that its line is known */
        RT_TRY(measure(chunk, binding));
    if (chunk->joined.count)
        RT_TRY(rt_refuse_or_warn(
            binding,
            "%s, line %zu: a quote joins this line and the next %zu into one row, though they look "
            "like rows of their own; if the quote is text, put its cell in quotes and double it",
            chunk->sheet->file->path, chunk->first_line + chunk->joined.first,
            chunk->joined.count - 1));
    *next = (place){(size_t)(chunk->end - body), chunk->first_line + chunk->lines};

    for (size_t i = 0; i < chunk->run_count; i++)
        RT_TRY(
            rt_add_origin(binding->table, (rt_origin){records[ROW] + chunk->runs[i].first_row,
                                                      chunk->sheet->file->path,
                                                      chunk->first_line + chunk->runs[i].first_line,
                                                      .is_list = chunk->sheet->file->is_list}));
    for (kind k = 0; k < KIND_COUNT; k++)
        records[k] += chunk->records[k];
    return RT_OK;
}

static rt_status join_chunks(size_t records[KIND_COUNT], const rt_rows *rows)
{
    rt_binding *binding = rows->binding;
    const rt_context sharing = rt_sharers_of_a_file(binding), *sharers = &sharing;
    size_t c = 0;
    for (const rt_sheet *sheet = rows->sheets; sheet < rows->sheets + binding->file_count;
         sheet++) {
        place next = {0, sheet->body_line};
        for (size_t turn = 0; turn < rt_ranks(sharers); turn++) {
            for (; turn == rt_rank(sharers) && c < rows->chunk_count &&
                   rows->chunks[c].sheet == sheet;
                 c++)
                RT_TRY(join_chunk(&rows->chunks[c], &next, records, binding));
            RT_TRY(rt_broadcast(sharers, turn, &next, sizeof next));
        }
    }
    return RT_OK;
}

static rt_status report_skipped(const rt_binding *binding, const size_t own[KIND_COUNT])
{
    size_t records[KIND_COUNT];
    for (kind k = 0; k < KIND_COUNT; k++) {
        records[k] = own[k];
        RT_TRY(rt_all_reduce_size(binding->context, &records[k], RT_SUM_INT64));
    }
    if (records[EMPTY_ROW])
        rt_say(binding->context, RT_NOTE, "skipped %zu empty line%s", records[EMPTY_ROW],
               rt_plural(records[EMPTY_ROW]));
    if (records[KEPT_EMPTY_ROW])
        rt_say(binding->context, RT_NOTE, "took %zu empty line%s for missing values",
               records[KEPT_EMPTY_ROW], rt_plural(records[KEPT_EMPTY_ROW]));
    if (records[REPEATED_HEADER])
        rt_say(binding->context, RT_NOTE, "skipped %zu repeat%s of the header",
               records[REPEATED_HEADER], rt_plural(records[REPEATED_HEADER]));
    return RT_OK;
}

rt_status rt_rows_index(rt_rows *rows, rt_binding *binding, const rt_sheet *sheets)
{
    *rows = (rt_rows){.binding = binding, .sheets = sheets};
    for (size_t i = 0; i < binding->file_count; i++)
        RT_TRY(cut_chunks(rows, &sheets[i]));
    rt_parallel_for(binding->context, rows->chunk_count, measure_in_hope, rows);
    size_t records[KIND_COUNT] = {0};
    const rt_status status = join_chunks(records, rows);
    for (size_t i = 0; i < rows->chunk_count; i++)
        rt_arena_release(&rows->chunks[i].arena);
    RT_TRY(status);
    RT_TRY(report_skipped(binding, records));
    return rt_set_rows(binding, records[ROW]);
}

/* ---- Visiting ---- */

typedef struct visitor {
    rt_row_visitor *of_cells;
    void *job;
    rt_line_visitor *of_lines;
} visitor;

static rt_status visit_chunk(const rt_chunk *chunk, visitor visit, size_t thread)
{
    RT_SCOPED_RECORDS records = open_chunk(chunk);
    /* Counting rows, not bytes, holds even if another process is writing to the file. */
    for (size_t row = 0; row < chunk->records[ROW] && records.rest.length;) {
        kind found;
        RT_TRY(advance(&found, &records, chunk->sheet));
        if (found != ROW)
            continue;
        const rt_line line = {chunk->first_row + row++, chunk->sheet, records.text};
        if (!records.is_split && visit.of_lines(visit.job, &line, thread))
            continue;
        RT_TRY(split_row(&records, chunk->sheet));
        RT_TRY(visit.of_cells(visit.job, &(rt_row){line.index, chunk->sheet->file, records.cells},
                              thread));
    }
    return RT_OK;
}

/* A thread's earliest failure. Messages are thread-local, so it is carried to the caller. */
typedef struct failure {
    rt_status status;
    size_t chunk;
    char message[RT_MESSAGE_BYTES];
} failure;

typedef struct tour {
    const rt_rows *rows;
    visitor visit;
    failure *failures;
} tour;

static void tour_chunk(void *tour_, size_t chunk, size_t thread)
{
    const tour *t = tour_;
    failure *mine = &t->failures[thread];
    if (mine->status != RT_OK && mine->chunk < chunk)
        return;
    const rt_status status = visit_chunk(&t->rows->chunks[chunk], t->visit, thread);
    if (status == RT_OK)
        return;
    *mine = (failure){.status = status, .chunk = chunk};
    snprintf(mine->message, sizeof mine->message, "%s", rt_error_message());
}

rt_status rt_rows_visit(const rt_rows *rows, rt_line_visitor *visit_line, rt_row_visitor *visit,
                        void *job)
{
    const rt_context *context = rows->binding->context;
    RT_SCOPED rt_arena scratch = {0};
    failure *failures = RT_NEW(&scratch, failure, rt_threads(context));
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rows->chunk_count, tour_chunk,
                    &(tour){rows, {visit, job, visit_line}, failures});

    const failure *first = NULL;
    for (const failure *f = failures; f < failures + rt_threads(context); f++)
        if (f->status != RT_OK && (!first || f->chunk < first->chunk))
            first = f;
    return first ? RT_FAIL(first->status, "%s", first->message) : RT_OK;
}
