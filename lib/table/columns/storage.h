/* A table, as the readers fill it and the layers above report on it. */
#ifndef RT_TABLE_STORAGE_H
#define RT_TABLE_STORAGE_H

#include "runtime/arena.h"
#include "table/text/cell.h"

#include <reprotree/frontend/table.h>
#include <string.h>

#define RT_NO_POSITION SIZE_MAX

/* The NaN of a cell that is missing, where that differs from the value NaN. It survives as a float.
 */
#define RT_MISSING __builtin_nan("0x4000000000000")

static inline size_t rt_cell_bytes(rt_cell_type type)
{
    return type == RT_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* The side columns are those that are not features. These three are numbered first, whether they
 * are present or not. Any later labels follow, and then the base margins. */
enum { RT_LABEL_SIDE, RT_WEIGHT_SIDE, RT_GROUP_SIDE, RT_SINGLE_SIDES };

typedef struct rt_role_info {
    const char *noun, *option;
    bool only_numbers;
    bool at_prediction;
} rt_role_info;

extern const rt_role_info rt_roles[RT_LATER_LABEL + 1];

/* How the columns lay in the file, so that a later file without names can be matched to them. The
 * features are the remaining columns, in order. A table made in memory has only its features. */
typedef struct rt_layout {
    size_t columns;
    const size_t *sides; /* positions, or RT_NO_POSITION, as for the label and qid: of LibSVM */
    size_t side_count;
    const size_t *ignored; /* positions, ascending */
    size_t ignored_count;
    const char *missing; /* rt_read_options.missing */
} rt_layout;

static inline size_t rt_side_position(const rt_layout *layout, size_t side)
{
    return side < layout->side_count ? layout->sides[side] : RT_NO_POSITION;
}

/* How a column spelled its values. A model reads later cells alike where they leave it open. */
typedef struct rt_notation {
    rt_reading reading;
    const char *unit; /* such as $ or %, or NULL */
} rt_notation;

/* Rows from `first_row` to the next run's came from consecutive lines of one file. */
typedef struct rt_origin {
    size_t first_row;
    const char *path;
    size_t first_line; /* from 1; for an array, the row from 0 */
    bool is_array;
    bool is_list; /* the rows are instead the items of that one line */
} rt_origin;

struct rt_table {
    rt_arena arena; /* holds the table itself, and all that it owns */
    size_t rows;
    rt_column *features;
    size_t feature_count;
    bool on_gpu;                    /* the cells of its dense features (gpu/features.h) */
    rt_column label, weight, group; /* absent while their size is 0 */
    rt_column *later_labels, *base_margins;
    size_t later_label_count, base_margin_count;

    bool is_bound;                  /* so that only categorical columns have levels */
    const rt_notation *notations;   /* for each column of the table, or NULL */
    const char *const *label_texts; /* as they were given, if that was not as numbers; any order */
    size_t label_text_count;

    rt_layout layout;   /* `columns` is 0 unless the table is bound */
    bool orders_differ; /* the files' headers have the columns in more than one order */
    rt_origin *origins; /* ascending by first_row */
    size_t origin_count;
    const char *title;    /* for rt_name_table, if several ranks have read it */
    rt_holding *holdings; /* in the order of the files; none for the terms of a sum */
    size_t holding_count;
};

/* That of the first base margin. */
static inline size_t rt_margin_side(const rt_table *table)
{
    return RT_SINGLE_SIDES + table->later_label_count;
}

static inline size_t rt_side_count(const rt_table *table)
{
    return rt_margin_side(table) + table->base_margin_count;
}

static inline size_t rt_side_of_label(size_t index)
{
    return index ? RT_SINGLE_SIDES + index - 1 : (size_t)RT_LABEL_SIDE;
}

static inline rt_column *rt_side(const rt_table *table, size_t side)
{
    const rt_column *const single[] = {&table->label, &table->weight, &table->group};
    return side < RT_SINGLE_SIDES         ? (rt_column *)single[side]
           : side < rt_margin_side(table) ? &table->later_labels[side - RT_SINGLE_SIDES]
                                          : &table->base_margins[side - rt_margin_side(table)];
}

static inline rt_role rt_role_of_side(const rt_table *table, size_t side)
{
    return side < RT_SINGLE_SIDES         ? (rt_role)(RT_LABEL + side)
           : side < rt_margin_side(table) ? RT_LATER_LABEL
                                          : RT_BASE_MARGIN;
}

static inline const rt_role_info *rt_side_info(const rt_table *table, size_t side)
{
    return &rt_roles[rt_role_of_side(table, side)];
}

/* A column's id counts a table's features, and then its side columns. */
static inline size_t rt_column_count(const rt_table *table)
{
    return table->feature_count + rt_side_count(table);
}

static inline rt_column *rt_column_by_id(const rt_table *table, size_t column_id)
{
    return column_id < table->feature_count ? &table->features[column_id]
                                            : rt_side(table, column_id - table->feature_count);
}

static inline rt_role rt_role_of_column(const rt_table *table, size_t column_id)
{
    return column_id < table->feature_count
               ? RT_FEATURE
               : rt_role_of_side(table, column_id - table->feature_count);
}

/* Records where a row, or a line of a list, came from. Call it for each in turn. */
RT_CHECKED rt_status rt_add_origin(rt_table *table, rt_origin origin);

/* The cells that are stored: of each entry of a sparse column, and else of each row. */
static inline size_t rt_stored_cells(const rt_column *column, size_t rows)
{
    return column->sparse ? column->entries : rows;
}

static inline double rt_stored_cell(const rt_column *column, size_t index)
{
    const char *address = (const char *)column->cells + (ptrdiff_t)index * column->stride;
    if (column->type == RT_FLOAT32) {
        float narrow;
        memcpy(&narrow, address, sizeof narrow);
        return narrow;
    }
    double wide;
    memcpy(&wide, address, sizeof wide);
    return wide;
}

static inline double rt_cell_at(const rt_column *column, size_t row)
{
    double cell;
    rt_column_read(&cell, column, row, 1);
    return cell;
}

/* Makes these the column's cells, end to end. */
static inline void rt_set_cells(rt_column *column, const double *cells)
{
    column->type = RT_FLOAT64;
    column->cells = cells;
    column->stride = sizeof *cells;
}

/* Fails unless the ranks' tables have the same columns, of the same kinds. */
RT_CHECKED rt_status rt_agree_on_columns(const rt_context *context, const rt_table *table);

/* The position in the file of a feature. Too slow to be called for each of many. */
size_t rt_layout_position(const rt_layout *layout, size_t feature);

/* `a.csv`, `a.csv and 2 more files` or `the table`. */
rt_phrase rt_name_files(const char *first, size_t more);

/* All of a column's values, in a new array. */
RT_CHECKED rt_status rt_column_unpack(double **values, rt_arena *arena, const rt_context *context,
                                      const rt_column *column, size_t rows);

#endif
