/* A file of delimited text, once its dialect and its header are known. */
#ifndef RT_TABLE_READ_SHEET_H
#define RT_TABLE_READ_SHEET_H

#include "table/read/delimited/header.h"

typedef struct rt_sheet {
    rt_file *file;
    char delimiter;
    size_t width;   /* the cells in every record of the body */
    rt_text header; /* its line, if no row of data could be spelled the same; else empty */
    rt_text body;   /* from the first data row on */
    size_t body_line;
    bool keeps_empty_rows; /* as rows of missing values, since each is owed a prediction */
    bool has_body;         /* even if another rank reads it */
    rt_guess guess;
} rt_sheet;

/* Surveys each of the reader's files, and fills in its names and columns on every rank. A file that
 * holds only comments and delimiters is taken off the reader's list. */
RT_CHECKED rt_status rt_survey_sheets(rt_sheet **sheets, rt_binding *binding);

/* Describes the sheet, and marks its file, if that is a plain list with several numbers to a line
 * or in brackets. A list of one number a line is left to be a table of one column. */
RT_CHECKED rt_status rt_survey_list(rt_sheet *sheet, rt_binding *binding);

/* Such as `commas`. */
rt_phrase rt_name_delimiter(char delimiter);

/* The message for a record of `count` cells. */
RT_CHECKED rt_status rt_ragged_record(const rt_sheet *sheet, size_t line, size_t count);

#endif
