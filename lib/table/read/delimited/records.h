/* Cutting delimited text into records, and records into cells. */
#ifndef RT_TABLE_READ_RECORDS_H
#define RT_TABLE_READ_RECORDS_H

#include "table/read/delimited/sample.h"

/* A cursor. Set the first five members and leave the others zero. */
typedef struct rt_records {
    const char *path;
    char delimiter; /* a space stands for any run of spaces */
    rt_text rest;
    size_t next_line;
    bool is_list; /* each item is a record of one cell; blanks separate items too */

    /* The current record, which is several lines if its quotes hold line ends. */
    rt_text text;
    size_t line;
    bool is_blank; /* it has only blanks and delimiters */

    /* Its cells, unquoted and trimmed. They are valid from rt_records_split to the next record. */
    rt_text *cells;
    size_t count;

    const char *items_end; /* of a list's line, while some of its items are left */
    bool is_split;
    char *unquoted;
    size_t unquoted_bytes, capacity;
    rt_arena arena;
} rt_records;

#define RT_SCOPED_RECORDS __attribute__((cleanup(rt_records_release))) rt_records
void rt_records_release(rt_records *records);

/* Moves to the next record, blank or not. `rest` must not be empty. */
RT_CHECKED rt_status rt_records_next(rt_records *records);
RT_CHECKED rt_status rt_records_split(rt_records *records);

/* True if a record of several lines is more likely several rows, of which the first starts a cell
 * with a quote and the last ends one so, as `"Heroes` and `single 12"` do. */
bool rt_records_may_be_rows(const rt_records *records, const rt_binding *binding);

#endif
