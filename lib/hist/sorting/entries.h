/* Reading a sparse column in time that follows its entries, and not its rows. */
#ifndef RT_HIST_SORTING_ENTRIES_H
#define RT_HIST_SORTING_ENTRIES_H

#include "runtime/loops.h"
#include "table/columns/storage.h"

/* The values of some of a sparse column's entries. */
static inline void rt_entries_read(double *values, const rt_column *column, rt_range entries)
{
    rt_column stored = *column;
    stored.sparse = false;
    rt_column_read(values, &stored, entries.first, entries.count);
}

/* The first entry, at or after `from`, whose row is not below `row`; `count` if there is none.
 * It gallops, so the cost is the logarithm of the distance. */
RS_INLINE size_t rt_seek_entry(const uint32_t *entry_rows, size_t count, size_t from, size_t row)
{
    size_t step = 1;
    for (; from + step <= count && entry_rows[from + step - 1] < row; step *= 2)
        from += step;
    for (step /= 2; step > 0; step /= 2)
        from += from + step <= count && entry_rows[from + step - 1] < row ? step : 0;
    return from;
}

/* Moves `i` and `e` on to the next row that two ascending lists share; false if there is none. The
 * lists leap over each other, so the cost follows the shorter. */
static inline bool rt_next_common(size_t *i, const uint32_t *rows, size_t count, size_t *e,
                                  const uint32_t *entry_rows, size_t entries)
{
    while (*i < count && (*e = rt_seek_entry(entry_rows, entries, *e, rows[*i])) < entries) {
        *i = rt_seek_entry(rows, count, *i, entry_rows[*e]);
        if (*i < count && rows[*i] == entry_rows[*e])
            return true;
    }
    return false;
}

/* A sparse column's entries in some rows. No entry before `from` is among them. */
static inline rt_range rt_entries_in(const rt_column *column, rt_range rows, size_t from)
{
    const size_t first = rt_seek_entry(column->entry_rows, column->entries, from, rows.first);
    const size_t end =
        rt_seek_entry(column->entry_rows, column->entries, first, rows.first + rows.count);
    return (rt_range){first, end - first};
}

#endif
