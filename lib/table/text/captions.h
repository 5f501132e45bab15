/* Words such as Total, which may mark a row that sums up others. */
#ifndef RT_TABLE_TEXT_CAPTIONS_H
#define RT_TABLE_TEXT_CAPTIONS_H

#include "table/text/text.h"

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

#endif
