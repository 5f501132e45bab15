/* The names of a file's columns, and finding one among them. */
#ifndef RT_TABLE_NAMES_H
#define RT_TABLE_NAMES_H

#include "table/columns/storage.h"

typedef struct rt_names {
    size_t count;
    const rt_text *at;      /* by position */
    const rt_text **sorted; /* into `at` */
} rt_names;

/* Indexes `names`, and borrows them. */
RT_CHECKED rt_status rt_names_create(rt_names *index, rt_arena *arena, const rt_text *names,
                                     size_t count);

/* Names `columns` columns from the cells of a header, which may be fewer. As in pandas, an empty
 * name becomes "Unnamed: POSITION", and repeats of "a" become "a.1", "a.2"... `repeated` is the
 * position of one such repeat, or RT_NO_POSITION. */
RT_CHECKED rt_status rt_names_from_header(rt_names *index, size_t *repeated, rt_arena *arena,
                                          const rt_text *cells, size_t cell_count, size_t columns);

/* A total order of headers. */
int rt_names_compare(const rt_names *a, const rt_names *b);

/* The position of this name, else of the only one that differs from it in ASCII letter case or
 * padding, else RT_NO_POSITION. Takes logarithmic time. */
size_t rt_names_find(const rt_names *names, rt_text name);

/* True if any name is this one but for those. */
bool rt_names_resemble(const rt_names *names, rt_text name);

/* True if there is a name, and it is `column` but for ASCII letter case and padding. */
bool rt_is_called(const char *name, rt_text column);

/* True if the first column is unnamed, as the row index is that pandas and R write. */
bool rt_names_start_with_index(const rt_names *names);

/* True for 1O.5, l2 or #REF!, which are more likely a slip than a name, as O2 is not. */
bool rt_stands_for_number(rt_text name);

/* `its columns are "a", "b" and 7 more`. */
rt_phrase rt_names_list(const rt_names *names);

/* `did you mean "a"?` if some names are near `wanted`, else the list. */
rt_phrase rt_names_suggest(const rt_names *names, rt_text wanted);

#endif
