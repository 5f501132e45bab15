/* The data rows of all sheets, cut into chunks that threads can parse in any order. */
#ifndef RT_TABLE_READ_ROWS_H
#define RT_TABLE_READ_ROWS_H

#include "table/read/delimited/sheet.h"

typedef struct rt_rows {
    rt_reader *reader;
    const rt_sheet *sheets;
    struct rt_chunk *chunks;
    size_t chunk_count;
} rt_rows;

/* Needs the plan. Numbers the rows, without blank lines, repeats of the header and rows of weight
 * 0, and gives the table its row count and origins. */
RT_CHECKED rt_status rt_rows_index(rt_rows *rows, rt_reader *reader, const rt_sheet *sheets);

typedef struct rt_row {
    size_t index; /* in the table */
    const rt_file *file;
    const rt_text *cells; /* one for each of the file's columns */
} rt_row;

typedef rt_status rt_row_visitor(void *job, const rt_row *row, size_t thread);

/* Visits every row, in parallel. Returns the failure of the earliest row that has one. */
RT_CHECKED rt_status rt_rows_visit(const rt_rows *rows, rt_row_visitor *visit, void *job);

/* A row that has no quotes, before it is cut into cells. */
typedef struct rt_line {
    size_t index;
    const rt_sheet *sheet;
    rt_text text;
} rt_line;

/* Returns false to leave the row to the visitor of cells, as it must if the row is faulty.
 * Only a faulty row, which ends the visit, may be left after part of it has been taken. */
typedef bool rt_line_visitor(void *job, const rt_line *line, size_t thread);

/* rt_rows_visit, with `visit_line` tried first wherever it can be. */
RT_CHECKED rt_status rt_rows_visit_lines(const rt_rows *rows, rt_line_visitor *visit_line,
                                         rt_row_visitor *visit, void *job);

/* `a.csv, line 7, column "age": "text"`. Parses one chunk again. */
rt_phrase rt_rows_cite(const rt_rows *rows, size_t row, size_t slot);

/* True if no header stands above this row, and no other row of its file. */
bool rt_rows_opens_file(const rt_rows *rows, size_t row);

#endif
