/* The first records of a file, from which its delimiter and header are found. */
#ifndef RT_TABLE_READ_SAMPLE_H
#define RT_TABLE_READ_SAMPLE_H

#include "table/read/reader.h"

enum { RT_SAMPLE_RECORDS = 100 };

/* What a cell would be in any column. */
static inline rt_traits rt_traits_of(const rt_binding *binding, rt_text cell)
{
    return rt_bind_cell(binding, RT_NO_COLUMN, cell, RT_AS_WRITTEN).traits;
}

static inline bool rt_is_text(rt_traits traits)
{
    return !(traits & (RT_FIGURES | RT_BLANKS));
}

typedef struct rt_record {
    rt_text onward; /* the file from this record on */
    size_t line;
    bool is_comment; /* its cells are what follows the "# " */
    rt_text *cells;
    rt_traits *traits;
    size_t count;
    size_t reach;           /* up to its last cell that is not empty */
    size_t filled, numbers; /* cells */
} rt_record;

/* Has no blank records, and of the comments that open the file only the last, which may be a
 * header. */
typedef struct rt_sample {
    char delimiter;
    size_t width; /* the count of cells that most cells' records have */
    rt_record records[RT_SAMPLE_RECORDS];
    size_t count;

    bool has_comments;
    rt_record *wide_comments; /* those that have the usual width, read whole, with their "#" */
    size_t wide_comment_count;
} rt_sample;

/* Finds the delimiter, unless the options or the file declare it. */
RT_CHECKED rt_status rt_sample_take(rt_sample *sample, rt_arena *arena, rt_binding *binding,
                                    const rt_source *source);

#endif
