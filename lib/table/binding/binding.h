/* The one binding, from the columns of files or of memory to a table.
 *
 * A reader says what columns each file has, rt_plan assigns them to the table's columns
 * (storage.h), and the reader fills those with numbers or with text. rt_bind then decides what the
 * cells mean. Under a collective every rank knows the columns of every file and hears the traits of
 * every column, so all decide alike, though each holds only its own rows. */
#ifndef RT_TABLE_BINDING_BINDING_H
#define RT_TABLE_BINDING_BINDING_H

#include "runtime/collective/packet.h"
#include "runtime/loops.h"
#include "table/schema/missing.h"
#include "table/schema/schema.h"

typedef enum rt_format { RT_DELIMITED, RT_LIBSVM, RT_NPY, RT_MEMORY } rt_format;

#define RT_NO_COLUMN SIZE_MAX

/* A table in memory counts as one file. */
typedef struct rt_file {
    const char *path;         /* as messages spell it */
    struct rt_source *source; /* with no content unless this rank reads it */
    size_t owner;             /* the rank that does, unless it is divided */
    rt_names names;           /* none without a header */
    size_t header_line;       /* or 0 */
    size_t columns;
    /* Further columns that have no name and are always empty: either trailing delimiters or missing
     * values. rt_plan adds to `columns` those that the other files or the model call for. */
    size_t spare_columns;
    size_t *column_ids; /* in the table, by position; or RT_NO_COLUMN */
    size_t label_id;    /* likewise, for the number that starts each line of LibSVM */
    bool is_list;       /* its lines hold any number of cells, each of which is a row */
} rt_file;

typedef struct rt_binding {
    const rt_context *context;
    rt_read_options options;
    rt_missing missing;
    rt_arena scratch;

    /* What the options let a file be. */
    bool may_be_one_column; /* of numbers */
    bool may_be_empty, may_be_list, is_list;

    rt_format format;
    rt_file *files; /* none is empty */
    size_t file_count;
    bool is_divided;       /* there is one file, of which each rank reads a part */
    const rt_table *given; /* a table in memory, if it brings its own side columns */
    char delimiter;        /* of all the files, or 0 */
    rt_traits marks;       /* RT_HAS_POINT and RT_HAS_COMMA, as their columns of numbers show */
    uint8_t *captions;     /* for each row, its rt_caption; or NULL */

    rt_text *asked; /* by rt_plan: the column that an option gives for each side, or zeros */
    size_t asked_count;
    rt_table *table;
    rt_arena cells;  /* the table's, unless rows are dropped and it gets others */
    bool owns_cells; /* so that they may be overwritten */
    rt_notation *notations;

    size_t remarks;
    rt_packet kept_remarks;
} rt_binding;

/* Whether the model will take in the features' new levels. */
static inline bool rt_learns_levels(const rt_binding *binding)
{
    return binding->options.resuming && binding->options.schema->learns_levels;
}

static inline bool rt_reads_side(const rt_binding *binding, size_t side)
{
    return !binding->options.features_only || rt_side_info(binding->table, side)->at_prediction;
}

/* The id of a side column, or RT_NO_COLUMN if it is not read. Needs the features. */
static inline size_t rt_id_of_side(const rt_binding *binding, size_t side)
{
    return rt_reads_side(binding, side) ? binding->table->feature_count + side : RT_NO_COLUMN;
}

/* The model's field for a feature or the label, or NULL. */
static inline const rt_field *rt_field_of(const rt_binding *binding, size_t column_id)
{
    const rt_schema *schema = binding->options.schema;
    if (!schema || column_id > schema->feature_count)
        return NULL;
    return column_id < schema->feature_count ? &schema->features[column_id] : &schema->label;
}

/* True where no integer may be rounded: in a category, a label, a term or a factor. */
static inline bool rt_wants_exact_integers(const rt_binding *binding, size_t column_id)
{
    return binding->options.terms || column_id == binding->table->feature_count ||
           rt_column_by_id(binding->table, column_id)->categorical;
}

/* The ranks that hold the rows of any one file that this rank reads. */
static inline rt_context rt_sharers_of_a_file(const rt_binding *binding)
{
    return binding->is_divided ? *binding->context : rt_alone(binding->context);
}

/* ---- From start to finish (binding.c) ---- */

/* Fills the table's columns, with the help of rt_plan. */
typedef rt_status rt_reader(rt_binding *binding, const void *input);

/* Checks the options, has `read` fill a new table, and binds that. */
RT_CHECKED rt_status rt_bind(rt_table **table, const rt_context *context,
                             const rt_read_options *options, rt_reader *read, const void *input);

/* Replaces `*table` by one in `arena` that is bound under the options, unless it is so already
 * (memory.c). */
RT_CHECKED rt_status rt_ensure_bound(const rt_table **table, rt_arena *arena,
                                     const rt_context *context, rt_read_options options);

/* rt_read_cell for any text, under the options. `column_id` may be RT_NO_COLUMN. */
rt_cell rt_bind_cell(const rt_binding *binding, size_t column_id, rt_text text, rt_reading reading);

/* ---- The plan (plan.c; match.c for a schema, and terms.c for a sum) ---- */

/* Fills in each file's column ids, and gives the table its layout and empty columns. */
RT_CHECKED rt_status rt_plan(rt_binding *binding);

RT_CHECKED rt_status rt_create_features(rt_table *table, size_t count);

/* Gives a file that has no header the column ids of `leader`. */
RT_CHECKED rt_status rt_follow_by_position(rt_file *file, const rt_file *leader);

/* Fills in one file's column ids from options.schema. */
RT_CHECKED rt_status rt_match_schema(rt_binding *binding, rt_file *file);

/* Warns, or fails if resuming, where the model had weights and the finished table has none. */
RT_CHECKED rt_status rt_check_weights_found(const rt_binding *binding);

/* The error for a file that lacks one of the base margins of options.schema. */
RT_CHECKED rt_status rt_lacks_base_margin(const rt_binding *binding, const rt_file *file,
                                          size_t side);

/* Fails if an option differs from those that trained the model. The file has been matched. */
RT_CHECKED rt_status rt_check_resumed_options(rt_binding *binding, const rt_file *file);

RT_CHECKED rt_status rt_check_terms_options(rt_binding *binding);
RT_CHECKED rt_status rt_plan_terms(rt_binding *binding, rt_file *leader);

/* A model has no position for a label that came from LibSVM, or from memory. */
static inline bool rt_trained_without_columns(const rt_schema *schema)
{
    return rt_side_position(&schema->layout, RT_LABEL_SIDE) == RT_NO_POSITION;
}

/* ---- The columns of one file (find.c) ---- */

/* The column with this name, else this index, else RT_NO_POSITION. */
size_t rt_find_column(const rt_file *file, rt_text column);

/* The same, but fails with a message about the option, or if an index means another column in some
 * file of another order. */
RT_CHECKED rt_status rt_require_column(size_t *position, const rt_binding *binding,
                                       const rt_file *file, rt_text column, const char *option);

/* The error for a file in which {label} must say which column is `wanted`. */
RT_CHECKED rt_status rt_ask_for_label(const rt_binding *binding, const rt_file *file,
                                      const char *wanted);

/* Takes the next column from a list. A name may have commas in it, and the longest is taken. */
rt_text rt_take_column(rt_text *list, const rt_file *file);

/* The first column that fills a side column, or RT_NO_POSITION. Takes linear time. */
size_t rt_position_of_side(const rt_binding *binding, const rt_file *file, size_t side);

/* ---- The cells (columns.c, values.c, totals.c) ---- */

/* Gives each column its type, and leaves it numbers or categories. */
RT_CHECKED rt_status rt_bind_columns(rt_binding *binding);

/* True if plain numbers of these traits mean in a column what they would as written, so that a
 * reader need not keep their text. */
bool rt_stand_as_written(const rt_binding *binding, size_t column_id, rt_traits traits);

/* Fails by rt_refuse_or_warn where a row of delimited text holds the totals of others. */
RT_CHECKED rt_status rt_check_totals(rt_binding *binding);

/* ---- Notes and warnings (warnings.c, report.c) ---- */

/* Among several ranks, any may have something to say. The binding then uses a context like this
 * one, which keeps messages until they are told. */
rt_context rt_keeping_remarks(rt_binding *binding, const rt_context *context);

/* Tells them through the caller's context: those of all ranks, or after a failure, rank 0's. */
RT_CHECKED rt_status rt_tell_remarks(rt_binding *binding, const rt_context *context,
                                     rt_status status);

/* rt_say, until enough has been said about single columns and files. */
RT_PRINTF(3) void rt_remark(rt_binding *binding, rt_severity severity, const char *format, ...);

/* For a reading that is likely to be wrong. The message ends with a remedy. It is an error, or a
 * warning under `as_is`. */
RT_CHECKED RT_PRINTF(2) rt_status rt_refuse_or_warn(rt_binding *binding, const char *format, ...);

/* Each rank gives one of its rows, or SIZE_MAX. All get the first of those cells, as in `a.csv,
 * line 7, column "age": "text"`, or nothing if there is none. */
RT_CHECKED rt_status rt_cite(rt_phrase *cell, const rt_binding *binding, const rt_column *column,
                             size_t row);

/* Tells what the finished table holds. `rows` are those of all ranks. */
void rt_report_table(const rt_binding *binding, size_t rows);

#endif
