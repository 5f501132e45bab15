/* Tables: typed columns from files, Arrow or your own arrays, and the one binding that says what
 * their cells mean. docs/data.md has its rules. */
#ifndef REPROTREE_TABLE_H
#define REPROTREE_TABLE_H

#include <reprotree/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RT_MAX_ROWS 2147483647 /* in one table, and so on one rank */
#define RT_MAX_COLUMNS 4194304 /* LibSVM indices are below this */
#define RT_MAX_CELL_BYTES 1048576
#define RT_MAX_LEVELS 65535 /* of a column that is cut into a bin for each */

typedef enum rt_role {
    RT_FEATURE,
    RT_LABEL,
    RT_WEIGHT,
    RT_GROUP,
    RT_BASE_MARGIN,
    RT_LATER_LABEL /* a second or further label of a regression */
} rt_role;
typedef enum rt_cell_type { RT_FLOAT64, RT_FLOAT32 } rt_cell_type;

/* What a column holds. A boolean is 0 or 1. A time is seconds: since 1970 in UTC, since midnight,
 * or of a duration. RT_OTHER, such as a list, has no cells and can only be left out. */
typedef enum rt_type { RT_NUMBER, RT_INTEGER, RT_BOOLEAN, RT_TIME, RT_TEXT, RT_OTHER } rt_type;

/* A view of one column's cells. NaN is a missing value, and a float32 means its exact value. */
typedef struct rt_column {
    size_t size;
    const char *name; /* UTF-8, or NULL */
    rt_cell_type type;
    const void *cells;
    ptrdiff_t stride; /* in bytes from one cell to the next */

    /* A sparse column has cells only for these rows, which ascend. Every other row holds 0. */
    bool sparse;
    const uint32_t *entry_rows;
    size_t entries;

    /* If there are `levels`, the cells are indices into them. They are UTF-8, and may be in any
     * order, repeated or unused. In a categorical column, each distinct level or else number is a
     * category. In another, the binding reads the levels as it would the cells of a file. */
    bool categorical;
    const char *const *levels;
    size_t level_count;

    rt_type holds;
    bool verbatim; /* the levels are told apart by their bytes, even if all are numbers */

    /* For integers that float64 rounds: what must be added to each stored cell. Or NULL. */
    const double *remainders;
} rt_column;

/* Each count of 10^-places seconds as a time, correctly rounded. `places` is at most 18. INT64_MIN,
 * which is NumPy's NaT, gives NaN. */
void rt_ticks_to_seconds(double *seconds, const int64_t *ticks, size_t count, size_t places);

/* Rows of features. Each row may also have labels, a weight, the id of its group (for ranking, its
 * query), and a base margin for each output. */
typedef struct rt_table rt_table;

/* The columns that a model was trained on: their names, types, positions and levels. */
typedef struct rt_schema rt_schema;

RT_CHECKED rt_status rt_table_create(rt_table **table, size_t rows);
void rt_table_free(rt_table *table);

/* Appends a feature, a later label or a base margin, or sets the label, weight or group. Nothing
 * that `column` points to is copied: it must outlive the table. */
RT_CHECKED rt_status rt_table_add(rt_table *table, rt_role role, const rt_column *column);

/* Rows by columns of numbers, as NumPy and SciPy hold them. */
typedef struct rt_array {
    size_t size;
    size_t rows, columns;
    const char *const *names; /* of the columns, or NULL */
    rt_cell_type type;
    rt_type holds; /* not text */
    const void *cells;
    ptrdiff_t row_stride, column_stride; /* in bytes */

    /* With `starts` it is sparse, and has no strides. Row r has the cells from starts[r] up to
     * starts[r + 1], in the columns that `indices` lists, which ascend. Every other cell is 0.
     * Under `by_column`, rows and columns change places in that. */
    bool by_column;
    const int64_t *starts;
    const uint32_t *indices;
} rt_array;

/* A table whose features are the array's columns, unbound. It borrows what the array points to,
 * but copies sparse rows. */
RT_CHECKED rt_status rt_table_from_array(rt_table **table, const rt_array *array);

/* A table whose features are the columns of an Arrow stream (reprotree/arrow.h), unbound. A stream
 * of anything but structs is one column. The stream is read to its end and released, even on
 * failure. Floats that have no nulls and are all in one array are not copied. With a `schema`, the
 * columns that it does not use are left as RT_OTHER. */
struct ArrowArrayStream;
RT_CHECKED rt_status rt_table_from_arrow(rt_table **table, const rt_context *context,
                                         struct ArrowArrayStream *stream, const rt_schema *schema);

/* A copy of the listed rows, in the order listed; they may repeat. A sparse column stays sparse.
 * The copy borrows `source`'s names and levels. */
RT_CHECKED rt_status rt_table_take(rt_table **table, const rt_context *context,
                                   const rt_table *source, const uint32_t *rows, size_t count);

/* The features and weights as a model trained on them sees them: a categorical feature has the
 * levels that occur on any rank, in their canonical order. It borrows from `source`. */
RT_CHECKED rt_status rt_table_canonical(rt_table **table, const rt_context *context,
                                        const rt_table *source);

size_t rt_table_rows(const rt_table *table);
size_t rt_table_features(const rt_table *table);
const rt_column *rt_table_feature(const rt_table *table, size_t index);
const rt_column *rt_table_label(const rt_table *table);  /* or NULL */
const rt_column *rt_table_weight(const rt_table *table); /* or NULL */
const rt_column *rt_table_group(const rt_table *table);  /* or NULL */
size_t rt_table_labels(const rt_table *table);           /* the label, and the later ones */
const rt_column *rt_table_label_at(const rt_table *table, size_t index);
size_t rt_table_base_margins(const rt_table *table);
const rt_column *rt_table_base_margin(const rt_table *table, size_t output);

/* The cells of rows [first, first + count), as doubles. */
void rt_column_read(double *values, const rt_column *column, size_t first, size_t count);

/* The feature that has this name, else the only one that has it but for ASCII letter case and the
 * spaces round it. */
RT_CHECKED rt_status rt_table_find(size_t *feature, const rt_table *table, const char *name);

/* Whether its features have names, by which those of a table are then found. False for NULL. */
bool rt_schema_has_names(const rt_schema *schema);

/* For each name, whether the binding to a schema may want that column, so that the others need not
 * be converted. With no schema, it may want any. */
RT_CHECKED rt_status rt_schema_may_use(bool *may_use, const rt_schema *schema,
                                       const char *const *names, size_t count);

/* ---- Binding ---- */

typedef enum rt_header { RT_HEADER_AUTO, RT_HEADER_YES, RT_HEADER_NO } rt_header;

/* What to read as the terms of a sum. */
typedef enum rt_terms {
    RT_TERMS_NONE,
    RT_TERMS_COLUMN, /* the column `label`; without one, the only column or a plain list */
    RT_TERMS_LIST    /* every number in the files, even where they line up as columns */
} rt_terms;

/* A column is given by its name, else by its 0-based index. A list is separated by commas. */
typedef struct rt_read_options {
    size_t size;
    const char *label;       /* a column, or a list of them; LibSVM needs none */
    const char *weight;      /* a column; rows of weight 0 are dropped before types are inferred */
    const char *group;       /* a column of ids, text or numbers; in LibSVM, the qid: fields */
    const char *base_margin; /* a list of columns, one for each output */
    const char *ignore;      /* a list of columns */
    const char *categorical; /* a list of columns that are categories even if they hold numbers */
    const char *missing;     /* a list of the spellings of a missing cell, in place of the usual */
    rt_header header;
    char delimiter; /* default: inferred */
    bool own_files; /* the paths are this rank's alone, and not the list that all ranks share */
    bool as_is;     /* read a likely mistake, such as a line of totals, as written, and only warn */

    /* To read data for a model. The table then has the schema's features, in its order and of
     * its kinds, found by name or else by position. `label`, `weight`, `group`, `base_margin`
     * and `missing` default to the schema's, and other columns are ignored. The weight and the
     * group may be absent; base margins may not. */
    const rt_schema *schema;
    /* Read every row, even an empty one, but only its features and base margins: the label, weight
     * and group may be absent, or anything. */
    bool features_only;
    /* To train the schema's model further. The options above may then only repeat what it was
     * trained with, and its weights must be present. */
    bool resuming;

    /* To read the terms of a sum, with no schema. The table has the terms as its label, their
     * factors as its weight, and the list of keys `group_by` as its features, of any number of
     * levels. `label` may list several columns. All are dense,
     * and there may be no rows. A weight of 0 is kept. Terms and factors may be hexadecimal or NaN,
     * and have `remainders` if some are long integers. A missing one is an error, or with
     * `skip_missing` drops its row; but among several columns of terms it stays. */
    rt_terms terms;
    bool skip_missing;
    const char *group_by;

    /* Text is categories unless a file spells plain numbers, as under the setting `text-columns
     * categories`. With a schema, its model's setting decides. */
    bool text_is_categories;
    const char *encoding; /* of text, by a name that iconv knows; default: UTF-8 */

    /* These settle what a column's own cells leave open. */
    const char *decimal;    /* the mark: "." or "," */
    const char *date_order; /* "dmy", "mdy" or "ymd" */
} rt_read_options;

/* Reads delimited text, LibSVM or .npy files, gzipped or not, as one table. "-" is standard
 * input. What was inferred is reported as notes to the context.
 *
 * With a collective, all ranks make this call, and each gets only its own rows. Several files are
 * assigned to the ranks in turn, one regular file is divided among them, and pipes go to rank 0.
 * The columns and their kinds are those that one process would find in all of the files. */
RT_CHECKED rt_status rt_table_read(rt_table **table, const rt_context *context,
                                   const char *const *paths, size_t path_count,
                                   const rt_read_options *options);

/* The same for a table in memory, whose features stand for the columns of a file. If it has a label
 * or base margins, its side columns stay as they are. Rows of weight 0 decide nothing, but are
 * kept. The result borrows from `source`.
 *
 * Training and prediction bind a table themselves, with no options. Call this to give some. */
RT_CHECKED rt_status rt_table_bind(rt_table **table, const rt_context *context,
                                   const rt_table *source, const rt_read_options *options);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
