/* The data rows of all sheets, cut into chunks that threads can parse in any order. */
#ifndef RT_TABLE_READ_ROWS_H
#define RT_TABLE_READ_ROWS_H

#include "table/read/delimited/sheet.h"

typedef struct rt_rows {
    rt_binding *binding;
    const rt_sheet *sheets;
    struct rt_chunk *chunks;
    size_t chunk_count;
} rt_rows;

/* Needs the plan. Numbers the rows, without blank lines and repeats of the header, and
 * gives the table its row count and origins. */
RT_CHECKED rt_status rt_rows_index(rt_rows *rows, rt_binding *binding, const rt_sheet *sheets);

typedef struct rt_row {
    size_t index; /* in the table */
    const rt_file *file;
    const rt_text *cells; /* one for each of the file's columns */
} rt_row;

typedef rt_status rt_row_visitor(void *job, const rt_row *row, size_t thread);

/* A row that has no quotes, before it is cut into cells. */
typedef struct rt_line {
    size_t index;
    const rt_sheet *sheet;
    rt_text text;
} rt_line;

/* Returns false to leave the row to the visitor of cells, as it must if the row is faulty.
 * Only a faulty row, which ends the visit, may be left after part of it has been taken. */
typedef bool rt_line_visitor(void *job, const rt_line *line, size_t thread);

/* Visits every row, in parallel, by `visit_line` wherever it can. Returns the failure of the
 * earliest row that has one. */
RT_CHECKED rt_status rt_rows_visit(const rt_rows *rows, rt_line_visitor *visit_line,
                                   rt_row_visitor *visit, void *job);

#endif
