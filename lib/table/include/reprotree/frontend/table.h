/* For writing a front end (frontend/runtime.h): numbers as text, and more of a table. */
#ifndef REPROTREE_FRONTEND_TABLE_H
#define REPROTREE_FRONTEND_TABLE_H

#include <reprotree/frontend/runtime.h>
#include <reprotree/table.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Numbers, in no locale ---- */

typedef struct rt_spelling {
    char text[32];
} rt_spelling;

/* The first of %.15g, %.16g and %.17g that reads back as `value`. */
rt_spelling rt_spell_number(double value);

/* True if all of the text is a decimal or hexadecimal number, inf or nan. */
bool rt_parse_real(double *value, const char *text);

/* ---- For messages ---- */

/* `column "age"` or `column 3`, for one of the table's own columns. */
rt_phrase rt_name_column(const rt_table *table, const rt_column *column);

/* `a.csv, line 7, column "age"`, or `row 5, column 3` for a table made in memory. */
rt_phrase rt_name_cell(const rt_table *table, const rt_column *column, size_t row);

/* Its files, or "the table". */
rt_phrase rt_name_table(const rt_table *table);

/* Whether a cell among the terms of a sum is missing, and not the term NaN. */
bool rt_is_missing_term(double cell);

/* ---- The rows by the keys in one column ---- */

/* Groups are in the order of levels, but whole numbers that round to one double stay
 * apart. Of several spellings of a number, the shortest names the group. Rows with a missing key
 * form a last group, whose name is NULL or whose value is NaN. */
typedef struct rt_groups {
    size_t count;
    const char **names; /* NULL if the column has no levels */
    double *values;     /* only then */
    size_t *of_row;
} rt_groups;

/* The groups live in `arena`, and borrow from the table. */
RT_CHECKED rt_status rt_groups_find(rt_groups *groups, rt_arena *arena, const rt_context *context,
                                    const rt_table *table, const rt_column *column);

/* ---- Files among ranks ---- */

#define RT_RANK_MARK "{rank}"

/* With the rank's number for each RT_RANK_MARK. NULL if the arena refuses. */
const char *rt_path_of_rank(rt_arena *arena, const char *path, size_t rank);

/* rt_table_read, but if the paths have RT_RANK_MARK, each rank reads its own. */
RT_CHECKED rt_status rt_table_read_by_rank(rt_table **table, const rt_context *context,
                                           const char *const *paths, size_t path_count,
                                           const rt_read_options *options);

/* Rows that follow each other in the files, and that one rank holds. */
typedef struct rt_holding {
    size_t rank, rows;
} rt_holding;

/* Those of a table that several ranks have read, in the order of its files. */
const rt_holding *rt_table_holdings(size_t *count, const rt_table *table);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
