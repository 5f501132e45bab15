/* The levels of a categorical column or the classes of a label, in their canonical order. */
#ifndef RT_TABLE_LEVELS_H
#define RT_TABLE_LEVELS_H

#include "table/columns/storage.h"

/* A code must be exact in a float32. */
enum { RT_MAX_NAMED_LEVELS = 1 << 24 };

/* Whether all of a column's levels are numbers, or none, or some. An integer that no double holds
 * keeps a column from being RT_NUMBERS, since it would merge with its neighbours. */
typedef enum rt_level_kind { RT_NUMBERS, RT_WORDS, RT_MIXED } rt_level_kind;

/* Numbers ascend by value, and the spellings of one value are one level. Others ascend by their
 * bytes. A level's code is its index. */
typedef struct rt_levels {
    size_t count;
    const char **names;
    double *values;     /* NULL unless the kind is RT_NUMBERS; `names` then spell these */
    rt_level_kind kind; /* of the column's levels, named or not */
    size_t unnamed;     /* how many more the column had, which count as missing */
} rt_levels;

static inline bool rt_had_levels(const rt_levels *levels)
{
    return levels->count || levels->unnamed;
}

/* Which levels are too rare to be named. All zeros names every one. */
typedef struct rt_rarity {
    size_t many_levels; /* the fewest of a column that it applies to, or 0 for no column */
    size_t least_rows;
} rt_rarity;

static inline bool rt_are_many(size_t levels, rt_rarity rarity)
{
    return rarity.many_levels && levels >= rarity.many_levels;
}

/* True if the name is a number, as a level. */
bool rt_level_value(double *value, const char *name);

/* What decides a kind. It starts as all zeros, and those of several ranks add up. */
typedef struct rt_kind_census {
    int64_t has_number, has_text;
} rt_kind_census;

void rt_count_kind(rt_kind_census *census, const char *name);

static inline rt_level_kind rt_kind_of_levels(rt_kind_census census)
{
    return !census.has_text ? RT_NUMBERS : census.has_number ? RT_MIXED : RT_WORDS;
}

/* The levels among `names`, which may repeat and are copied. */
RT_CHECKED rt_status rt_levels_create(rt_levels **levels, rt_arena *arena, const char *const *names,
                                      size_t count);

/* The same, for some of the levels of a column of that kind. Fails if a name is not of it. */
RT_CHECKED rt_status rt_levels_of_kind(rt_levels **levels, rt_arena *arena, rt_level_kind kind,
                                       const char *const *names, size_t count);

/* The levels that occur in a column on any rank, or NULL if there are more than `limit`. */
RT_CHECKED rt_status rt_levels_collect(rt_levels **levels, rt_arena *arena,
                                       const rt_context *context, const rt_table *table,
                                       const rt_column *column, size_t limit);

/* Those of a feature that are not rare. Fails past RT_MAX_LEVELS if the rarity does not apply.
 * If the feature had `earlier` levels, texts stay texts and numbers stay numbers, among which a
 * text is missing. `earlier` may be NULL. */
RT_CHECKED rt_status rt_levels_of_feature(rt_levels **levels, rt_arena *arena,
                                          const rt_context *context, const rt_table *table,
                                          const rt_column *column, rt_rarity rarity,
                                          const rt_levels *earlier);

/* True if the level is an int64. */
bool rt_level_integer(int64_t *integer, const rt_levels *levels, size_t level);

/* True if there are levels, and all are int64. They are kept as text if no double holds one. */
bool rt_levels_are_integers(const rt_levels *levels);

/* The code of the level that `text` spells, or NaN. */
float rt_levels_code(const rt_levels *levels, const char *text);

/* A column of the codes of `column`'s cells, in which a cell that is none of the levels is
 * missing. It lives in `arena`, and borrows the levels' names. */
RT_CHECKED rt_status rt_levels_encode(rt_column *codes, rt_arena *arena, const rt_context *context,
                                      const rt_levels *levels, const rt_column *column,
                                      size_t rows);

#endif
