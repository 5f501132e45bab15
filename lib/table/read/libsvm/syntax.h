/* The lines of LibSVM: `label index:value ...`, and perhaps a comment. */
#ifndef RT_TABLE_READ_LIBSVM_SYNTAX_H
#define RT_TABLE_READ_LIBSVM_SYNTAX_H

#include "table/read/reader.h"

#define RT_QID "qid"                /* the name of the group that those fields give */
#define RT_QID_INDEX RT_MAX_COLUMNS /* stands for the index of a qid: field */

typedef struct rt_libsvm_line {
    const rt_file *file;
    size_t number;
    rt_text label, pairs;
} rt_libsvm_line;

typedef struct rt_libsvm_pair {
    size_t index;
    rt_text word, value;
} rt_libsvm_pair;

/* Moves `r` on to the next line that has a word, if there is one. */
bool rt_libsvm_take_line(rt_libsvm_line *r, rt_text *rest, bool may_lack_label);

/* `word` is one of the line's pairs. Its value is not looked at. */
RT_CHECKED rt_status rt_libsvm_split(rt_libsvm_pair *p, const rt_libsvm_line *r, rt_text word);

/* Of a pair, or of the label as both its word and its value. */
RT_CHECKED rt_status rt_libsvm_value(rt_cell *cell, const rt_binding *binding,
                                     const rt_libsvm_line *r, rt_libsvm_pair p);

/* The error for one of the line's words. */
RT_CHECKED rt_status rt_libsvm_refuse(const rt_libsvm_line *r, rt_text word, const char *fault);

#endif
