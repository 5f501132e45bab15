/* The passes over the rows of delimited text.
 *
 * The first parses every cell as a number, and takes a census of the forms that it meets. Counts do
 * not depend on the order or the ranks of the rows, so neither do the kinds that are judged from
 * them. A second pass, if some columns turn out to be text, gives those their levels. */
#ifndef RT_TABLE_READ_DELIMITED_H
#define RT_TABLE_READ_DELIMITED_H

#include "table/read/delimited/rows.h"

/* Of one column, on all ranks. */
typedef struct rt_census {
    int64_t count[RT_FORM_COUNT];
    int64_t
        first[RT_FORM_COUNT]; /* a rank times 2^32, plus its row; INT64_MAX where there is none */
} rt_census;

/* Fills the table's cells, with NaN for text, a census for each slot, and unless `captions` is
 * NULL, each row's rt_caption. */
RT_CHECKED rt_status rt_parse_numbers(rt_census *census, uint8_t *captions, const rt_rows *rows);

/* Marks the slots that hold text, and those of them that no option or model declares and that have
 * many numbers too. Fails where a kind, or a number's value, would be a guess. */
RT_CHECKED rt_status rt_judge_columns(bool *is_text, bool *is_mixed, const rt_rows *rows,
                                      const rt_census *census);

/* Gives the marked slots their levels, in byte order, and replaces their cells by codes. */
RT_CHECKED rt_status rt_parse_levels(const rt_rows *rows, const bool *is_text);

/* These change nothing in the finished table. They warn, or fail by rt_doubt. */
RT_CHECKED rt_status rt_judge_mixed_columns(const bool *is_mixed, const rt_rows *rows,
                                            const rt_census *census);
RT_CHECKED rt_status rt_warn_of_doubts(const rt_rows *rows, const rt_census *census);
RT_CHECKED rt_status rt_check_totals(rt_reader *reader, const uint8_t *captions);

#endif
