/* The record of a fit ("Records" in docs/formats.md). */
#ifndef RT_TREE_CHECK_RECORD_H
#define RT_TREE_CHECK_RECORD_H

#include "tree/check/fit.h"

#include <jansson.h>

struct rt_record {
    rt_arena arena;
    json_t *json;
    const char *path; /* that it was loaded from, or NULL */
};

/* Fills in the options that are not set from those of a set, and unsets the empty. They borrow
 * from the record. False if it has none for that set. */
bool rt_take_reading_options(rt_read_options *options, const rt_record *record, size_t set);

#endif
