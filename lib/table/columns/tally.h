/* How many rows each level of a column has, over all ranks. */
#ifndef RT_TABLE_TALLY_H
#define RT_TABLE_TALLY_H

#include "table/columns/levels.h"

typedef struct rt_tallied {
    union {
        double value;
        const char *name;
    };
    int64_t rows;
} rt_tallied;

/* It starts as all zeros, borrows from its column, and its arena is released even after a failure.
 * Each level is held by one rank. */
typedef struct rt_tally {
    rt_arena arena;
    rt_level_kind kind; /* the levels are values if that is RT_NUMBERS, and else names */
    rt_tallied *at;
    size_t count;
    size_t *buckets, bucket_count; /* 1 + an index into `at`, or 0 */
} rt_tally;

#define RT_SCOPED_TALLY __attribute__((cleanup(rt_tally_release))) rt_tally
void rt_tally_release(rt_tally *tally);

/* A rank may stop counting once it has met more than `limit` levels. `earlier` is as for
 * rt_levels_of_feature. */
RT_CHECKED rt_status rt_tally_column(rt_tally *tally, const rt_context *context,
                                     const rt_column *column, size_t rows, size_t limit,
                                     const rt_levels *earlier);

/* The levels of at least so many rows, and the rows that they have together. */
typedef struct rt_tally_total {
    int64_t levels, rows;
} rt_tally_total;

RT_CHECKED rt_status rt_tally_total_from(rt_tally_total *total, const rt_tally *tally,
                                         const rt_context *context, int64_t least_rows);

/* Gives every rank the levels of at least so many rows. */
RT_CHECKED rt_status rt_tally_levels(rt_levels **levels, rt_arena *arena, const rt_tally *tally,
                                     const rt_context *context, int64_t least_rows);

#endif
