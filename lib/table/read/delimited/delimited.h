/* The passes over the rows of delimited text.
 *
 * The first parses every cell as a number, and takes a census of the forms that it meets. Counts do
 * not depend on the order of the rows, so neither do the kinds that are judged from them. A second
 * pass, if some columns turn out to be text, gives those their levels. */
#ifndef RT_TABLE_READ_DELIMITED_H
#define RT_TABLE_READ_DELIMITED_H

#include "table/read/delimited/rows.h"

/* Of one column. RT_MAX_ROWS keeps both within 32 bits. */
typedef struct rt_census {
    uint32_t count[RT_FORM_COUNT];
    uint32_t first_row[RT_FORM_COUNT]; /* where the count is not 0 */
} rt_census;

/* Fills the table's cells, with NaN for text, and a census for each slot. */
RT_CHECKED rt_status rt_parse_numbers(rt_census *census, const rt_rows *rows);

/* Marks the slots that hold text. Fails where that, or a number's value, would be a guess. */
RT_CHECKED rt_status rt_judge_columns(bool *is_text, const rt_rows *rows, const rt_census *census);

/* Gives the marked slots their levels, in byte order, and replaces their cells by codes. */
RT_CHECKED rt_status rt_parse_levels(const rt_rows *rows, const bool *is_text);

/* Changes nothing in the finished table. */
RT_CHECKED rt_status rt_warn_of_doubts(const rt_rows *rows, const rt_census *census);

#endif
