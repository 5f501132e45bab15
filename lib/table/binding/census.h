/* What the cells of a column of text spell, on all ranks.
 *
 * Only counts and sets are taken, so nothing that is judged from them depends on the order or the
 * division of the rows. Every function here is collective, but for the inline ones and rt_recode.
 */
#ifndef RT_TABLE_BINDING_CENSUS_H
#define RT_TABLE_BINDING_CENSUS_H

#include "runtime/collective/texts.h"
#include "table/binding/binding.h"
#include "table/text/number.h"

typedef struct rt_census {
    rt_binding *binding;
    size_t column_id;
    rt_column *column;
    rt_arena *arena;

    rt_traits *of_level; /* none if only rows of weight 0 have the level, or no row of this rank */
    rt_traits traits;    /* of any cell */
    int64_t rows[RT_TRAIT_COUNT]; /* that have each trait */
    bool are_booleans;            /* some are, and the others are 0, 1 or missing */
} rt_census;

/* Fills in all but the first four members. */
RT_CHECKED rt_status rt_take_census(rt_census *census);

/* No cell may have two of the traits. */
static inline size_t rt_rows_with(const rt_census *census, rt_traits traits)
{
    int64_t rows = 0;
    for (size_t bit = 0; bit < RT_TRAIT_COUNT; bit++)
        rows += traits >> bit & 1 ? census->rows[bit] : 0;
    return (size_t)rows;
}

/* True if every cell that is not missing is of one of these kinds. */
static inline bool rt_are_all(const rt_census *census, rt_traits kinds)
{
    return !(census->traits & RT_FILLED & ~kinds);
}

static inline rt_cell rt_cell_of_level(const rt_census *census, size_t level, rt_reading reading)
{
    return rt_bind_cell(census->binding, census->column_id,
                        rt_text_of(census->column->levels[level]), reading);
}

static inline void rt_set_suspect(rt_census *census, size_t level, bool is_suspect)
{
    census->of_level[level] &= ~(rt_traits)RT_IS_SUSPECT;
    census->of_level[level] |= is_suspect && census->of_level[level] ? RT_IS_SUSPECT : 0;
}

/* The distinct levels that have any of the traits. Past `limit`, it tells only that there are more.
 */
RT_CHECKED rt_status rt_levels_with(rt_texts *levels, const rt_census *census, rt_traits traits,
                                    size_t limit);

typedef enum rt_objection { RT_WARN, RT_REFUSE_OR_WARN, RT_REFUSE } rt_objection;

/* To the first cell that has any of the traits, if there is one. The message goes on from it. */
RT_CHECKED RT_PRINTF(4) rt_status rt_object(const rt_census *census, rt_objection objection,
                                            rt_traits traits, const char *format, ...);

/* Replaces each cell by what `values` has for its level. */
RT_CHECKED rt_status rt_recode(const rt_census *census, const double *values);

/* ---- The two outcomes ---- */

/* Turns the levels into numbers, booleans or times, unless they are categories (values.c). */
RT_CHECKED rt_status rt_bind_values(rt_census *census);
RT_CHECKED rt_status rt_convert_levels(rt_census *census, rt_reading reading);

/* The decimal mark of numbers that have these traits, or RT_AS_WRITTEN if that is open. */
rt_reading rt_decimal_mark(const rt_binding *binding, size_t column_id, rt_traits traits);

/* Leaves one spelling of each level (categories.c). */
RT_CHECKED rt_status rt_bind_categories(rt_census *census);

/* Marks the column verbatim if two of its levels are one number, but may not be meant as one. */
RT_CHECKED rt_status rt_keep_twins_apart(rt_census *census);

#endif
