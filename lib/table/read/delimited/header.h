/* Telling a header from titles and from data: the one step that looks at where a line stands. */
#ifndef RT_TABLE_READ_HEADER_H
#define RT_TABLE_READ_HEADER_H

#include "table/read/delimited/sample.h"

/* What shows a line to be the header. */
typedef enum rt_guess {
    RT_NO_GUESS,   /* a name that was given, or the option; or there is no header */
    RT_FAIR_GUESS, /* it is new words above numbers */
    RT_WEAK_GUESS  /* it would also pass for a row */
} rt_guess;

typedef struct rt_top {
    const rt_record *header;     /* or NULL */
    size_t first_data;           /* an index into the sample, or its count */
    const rt_record *marked_row; /* a row above that one, which looks like a comment; or NULL */
    rt_guess guess;
} rt_top;

/* `known` is the header of another file of the table, or NULL. With `may_wait`, a sample that is
 * all text and settles nothing gives RT_NO_POSITION for `first_data`: ask again after the other
 * files. */
RT_CHECKED rt_status rt_find_header(rt_top *top, rt_binding *binding, const rt_sample *sample,
                                    const char *path, const rt_names *known, bool may_wait);

#endif
