/* Rows that hold the totals of others. None is ever dropped, since a guess may not change a table.
 */
#ifndef RT_TABLE_READ_TOTALS_H
#define RT_TABLE_READ_TOTALS_H

#include "table/read/delimited/rows.h"

/* What a cell may say of its row. A row has the union of its cells'. */
typedef enum rt_caption { RT_NO_CAPTION, RT_TOTAL = 1, RT_STATISTIC = 2 } rt_caption;

/* For rt_caption_of alone. */
rt_caption rt_look_up_caption(rt_text cell);

/* Generous, since the numbers decide. */
static inline rt_caption rt_caption_of(rt_text cell)
{
    const bool may_be_word = cell.length >= 3 && cell.at[cell.length - 1] > '9';
    return may_be_word ? rt_look_up_caption(cell) : RT_NO_CAPTION;
}

/* Fails by rt_doubt where a file's numbers bear out a caption, and warns of lesser signs. */
RT_CHECKED rt_status rt_check_totals(rt_reader *reader, const uint8_t *captions);

#endif
