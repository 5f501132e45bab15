/* The spellings of a missing cell. Numbers and times match by value, and words in any case. */
#ifndef RT_TABLE_MISSING_H
#define RT_TABLE_MISSING_H

#include "reprosum/math/ieee.h"
#include "table/columns/storage.h"

typedef struct rt_markers {
    double *at;
    size_t count;
} rt_markers;

typedef struct rt_missing {
    rt_text *words;
    size_t word_count;
    rt_markers numbers, times;
    bool is_usual; /* no list was given */
} rt_missing;

/* Borrows `list`. NULL gives the usual spellings, which are fewer if `text_is_categories`. */
RT_CHECKED rt_status rt_missing_create(rt_missing *missing, rt_arena *arena, const char *list,
                                       bool text_is_categories);

bool rt_lists_word(const rt_missing *missing, rt_text word);
bool rt_lists_value(rt_markers markers, double value);

/* True if `whole` matches every cell that `part` does. */
bool rt_lists_all(const rt_missing *whole, const rt_missing *part);

static inline bool rt_is_missing(double cell)
{
    return rs_bits_of(cell) == rs_bits_of(RT_MISSING);
}

#endif
