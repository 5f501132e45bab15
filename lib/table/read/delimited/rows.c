/* A chunk is cut at a line end, in the hope that this is not inside quotes, and all chunks are
 * measured at once. Then, in order, one whose predecessor turned out to end elsewhere is measured
 * again from there. So the result is that of one pass from the top. */
#include "table/read/delimited/rows.h"

#include "runtime/parallel.h"
#include "table/read/delimited/records.h"

#include <stdio.h>

enum { CHUNK_BYTES = 1 << 18 };

typedef struct rt_chunk {
    const rt_sheet *sheet;
    size_t weight;            /* its position, or RT_NO_POSITION */
    const char *begin, *stop; /* the chunk has the records that start in between */
    size_t first_line, first_row;

    bool is_measured;
    const char *end;
    size_t lines, rows, weightless_rows, empty_rows;
    rt_origin *runs; /* counted from the chunk's first row and line */
    size_t run_count;
    rt_arena arena;
} rt_chunk;

static rt_records open_chunk(const rt_chunk *chunk)
{
    const rt_sheet *sheet = chunk->sheet;
    return (rt_records){sheet->file->source.path, sheet->delimiter,
                        rt_text_between(chunk->begin, rt_text_end(sheet->body)),
                        .next_line = chunk->first_line};
}

static rt_status split_row(rt_records *records, const rt_sheet *sheet)
{
    RT_TRY(rt_records_split(records));
    if (records->count != sheet->width)
        return rt_ragged_record(sheet, records->line, records->count);
    return RT_OK;
}

/* Moves to the next record, and tells whether it is one of the table's rows. */
static rt_status advance(bool *is_row, rt_records *records, const rt_chunk *chunk,
                         const rt_missing *missing)
{
    RT_TRY(rt_records_next(records));
    *is_row = !records->is_blank;
    /* Refusing lines too short for their cells keeps the table's size in proportion to the text. */
    if (*is_row &&
        (chunk->weight != RT_NO_POSITION || records->text.length + 1 < chunk->sheet->width))
        RT_TRY(split_row(records, chunk->sheet));
    if (*is_row && chunk->weight != RT_NO_POSITION) {
        double weight;
        rt_read_cell(&weight, missing, records->cells[chunk->weight]);
        *is_row = weight != 0;
    }
    return RT_OK;
}

/* ---- Indexing ---- */

static rt_status cut_chunks(rt_rows *rows, const rt_sheet *sheet)
{
    const size_t weight = rt_position_of_slot(sheet->file, rows->reader->table->feature_count + 1);
    for (rt_text rest = sheet->body; rest.length;) {
        const char *begin = rest.at;
        rest = rt_text_between(begin + rt_min(CHUNK_BYTES, rest.length), rt_text_end(rest));
        rt_take_line(&rest);
        RT_TRY(RT_RESERVE(&rows->reader->scratch, rows->chunks, rows->chunk_count + 1));
        rows->chunks[rows->chunk_count++] = (rt_chunk){sheet, weight, begin, .stop = rest.at};
    }
    return RT_OK;
}

static rt_status measure(rt_chunk *chunk, const rt_missing *missing)
{
    RT_SCOPED_RECORDS records = open_chunk(chunk);
    chunk->rows = chunk->weightless_rows = chunk->empty_rows = chunk->run_count = 0;
    for (size_t expected_line = SIZE_MAX; records.rest.at < chunk->stop;) {
        bool is_row;
        RT_TRY(advance(&is_row, &records, chunk, missing));
        if (!is_row) {
            chunk->weightless_rows += !records.is_blank;
            chunk->empty_rows += records.is_blank && chunk->sheet->delimiter != ' ' &&
                                 memchr(records.text.at, records.delimiter, records.text.length);
            continue;
        }
        if (records.line != expected_line) {
            RT_TRY(RT_RESERVE(&chunk->arena, chunk->runs, chunk->run_count + 1));
            chunk->runs[chunk->run_count++] = (rt_origin){
                .first_row = chunk->rows, .first_line = records.line - chunk->first_line};
        }
        expected_line = records.line + 1;
        chunk->rows++;
    }
    chunk->end = records.rest.at;
    chunk->lines = records.next_line - chunk->first_line;
    return RT_OK;
}

static void measure_in_hope(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_rows *rows = job;
    rows->chunks[item].is_measured = measure(&rows->chunks[item], &rows->reader->missing) == RT_OK;
}

static rt_status join_chunks(const rt_rows *rows)
{
    rt_reader *reader = rows->reader;
    size_t row = 0, empty_rows = 0;
    for (rt_chunk *chunk = rows->chunks; chunk < rows->chunks + rows->chunk_count; chunk++) {
        const bool follows = chunk > rows->chunks && chunk[-1].sheet == chunk->sheet;
        chunk->first_line =
            follows ? chunk[-1].first_line + chunk[-1].lines : chunk->sheet->body_line;
        chunk->first_row = row;
        if (follows && chunk->begin != chunk[-1].end) {
            chunk->begin = chunk[-1].end;
            chunk->is_measured = false;
        }
        if (!chunk->is_measured) /* a fault is met again, now that its line is known */
            RT_TRY(measure(chunk, &reader->missing));

        for (const rt_origin *run = chunk->runs; run != chunk->runs + chunk->run_count; run++)
            RT_TRY(rt_set_origin(reader, row + run->first_row, chunk->sheet->file,
                                 chunk->first_line + run->first_line));
        row += chunk->rows;
        reader->dropped_rows += chunk->weightless_rows;
        empty_rows += chunk->empty_rows;
    }
    if (empty_rows && reader->options.features_only)
        rt_say(reader->context, RT_WARNING,
               "skipped %zu line%s of only delimiters; write NA in a cell to keep such a row",
               empty_rows, rt_plural(empty_rows));
    return rt_set_rows(reader, row);
}

rt_status rt_rows_index(rt_rows *rows, rt_reader *reader, const rt_sheet *sheets)
{
    *rows = (rt_rows){.reader = reader, .sheets = sheets};
    for (size_t i = 0; i < reader->file_count; i++)
        RT_TRY(cut_chunks(rows, &sheets[i]));
    if (!rows->chunks)
        return rt_set_rows(reader, 0);
    rt_parallel_for(reader->context, rows->chunk_count, measure_in_hope, rows);
    const rt_status status = join_chunks(rows);
    for (size_t i = 0; i < rows->chunk_count; i++)
        rt_arena_release(&rows->chunks[i].arena);
    return status;
}

/* ---- Visiting ---- */

static rt_status visit_chunk(const rt_rows *rows, const rt_chunk *chunk, rt_row_visitor *visit,
                             void *job, size_t thread)
{
    RT_SCOPED_RECORDS records = open_chunk(chunk);
    /* Counting rows, not bytes, holds even if another process is writing to the file. */
    for (size_t row = 0; row < chunk->rows && records.rest.length;) {
        bool is_row;
        RT_TRY(advance(&is_row, &records, chunk, &rows->reader->missing));
        if (!is_row)
            continue;
        RT_TRY(split_row(&records, chunk->sheet));
        RT_TRY(visit(job, &(rt_row){chunk->first_row + row++, chunk->sheet->file, records.cells},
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
    rt_row_visitor *visit;
    void *job;
    failure *failures;
} tour;

static void tour_chunk(void *tour_, size_t chunk, size_t thread)
{
    const tour *t = tour_;
    failure *mine = &t->failures[thread];
    if (mine->status != RT_OK && mine->chunk < chunk)
        return;
    const rt_status status =
        visit_chunk(t->rows, &t->rows->chunks[chunk], t->visit, t->job, thread);
    if (status == RT_OK)
        return;
    *mine = (failure){.status = status, .chunk = chunk};
    snprintf(mine->message, sizeof mine->message, "%s", rt_error_message());
}

rt_status rt_rows_visit(const rt_rows *rows, rt_row_visitor *visit, void *job)
{
    const rt_context *context = rows->reader->context;
    RT_SCOPED rt_arena scratch = {0};
    failure *failures = RT_NEW(&scratch, failure, rt_threads(context));
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rows->chunk_count, tour_chunk, &(tour){rows, visit, job, failures});

    const failure *first = NULL;
    for (const failure *f = failures; f < failures + rt_threads(context); f++)
        if (f->status != RT_OK && (!first || f->chunk < first->chunk))
            first = f;
    return first ? RT_FAIL(first->status, "%s", first->message) : RT_OK;
}

/* ---- Messages ---- */

static const rt_chunk *chunk_of(const rt_rows *rows, size_t row)
{
    const rt_chunk *chunk = rows->chunks;
    while (row >= chunk->first_row + chunk->rows)
        chunk++;
    return chunk;
}

typedef struct citation {
    size_t row, position;
    rt_phrase cell;
} citation;

static rt_status quote_cell(void *job, const rt_row *row, size_t thread)
{
    (void)thread;
    citation *wanted = job;
    if (row->index != wanted->row)
        return RT_OK;
    wanted->cell = rt_quote_text(row->cells[wanted->position]);
    return RT_ERROR_ABORTED;
}

rt_phrase rt_rows_cite(const rt_rows *rows, size_t row, size_t slot)
{
    const rt_table *table = rows->reader->table;
    const rt_chunk *chunk = chunk_of(rows, row);
    citation wanted = {row, rt_position_of_slot(chunk->sheet->file, slot), {"the cell"}};
    visit_chunk(rows, chunk, quote_cell, &wanted, 0);
    rt_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.320s: %.70s",
             rt_name_cell(table, rt_slot(table, slot), row).text, wanted.cell.text);
    return phrase;
}

bool rt_rows_opens_file(const rt_rows *rows, size_t row)
{
    const rt_chunk *chunk = chunk_of(rows, row);
    return !chunk->sheet->header_line && chunk->begin == chunk->sheet->body.at &&
           row == chunk->first_row;
}
