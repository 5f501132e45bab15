/* What the readers of all formats share.
 *
 * A reader learns each file's columns, has rt_plan deal them to the table's slots (storage.h), and
 * then fills in the rows. Under a collective every rank knows the columns of every file, and so
 * makes the same plan, but reads only its own rows. */
#ifndef RT_TABLE_READ_READER_H
#define RT_TABLE_READ_READER_H

#include "runtime/loops.h"
#include "runtime/packet.h"
#include "table/read/cell.h"
#include "table/read/names.h"
#include "table/read/source.h"
#include "table/schema.h"

typedef enum rt_format { RT_DELIMITED, RT_LIBSVM, RT_NPY } rt_format;

#define RT_NO_SLOT SIZE_MAX
#define RT_QID "qid" /* the name of the group that LibSVM's qid: fields give */

typedef struct rt_file {
    rt_source source; /* with no content unless this rank reads it */
    size_t owner;     /* the rank that does, unless it is divided */
    rt_names names;   /* none without a header */
    size_t columns;
    /* Further columns that have no name and are always empty: either trailing delimiters or missing
     * values. rt_plan adds to `columns` those that the other files or the model call for. */
    size_t spare_columns;
    size_t *slots; /* for each column, its slot or RT_NO_SLOT */
    bool is_list;  /* its lines hold any number of terms, each of which is a row */
} rt_file;

typedef struct rt_reader {
    const rt_context *context;
    rt_read_options options;
    rt_missing missing;
    rt_missing missing_target;    /* in the side columns; outside a sum, it has no numbers */
    bool levels_may_look_missing; /* the model's own, unless the caller lists the spellings */
    rt_arena scratch;
    rt_format format;
    rt_file *files; /* none is empty */
    size_t file_count;
    bool is_divided; /* there is one file, of which each rank reads a part */
    rt_text *asked;  /* by rt_plan: the column that an option gives for each side, or zeros */
    size_t asked_count;
    rt_table *table;
    size_t dropped_rows;               /* of weight 0 */
    size_t all_rows, all_dropped_rows; /* of all ranks, by rt_set_rows */
    struct rt_remarks {
        size_t count;
        size_t topic, topics;
        rt_packet kept;
    } remarks;
} rt_reader;

static inline bool rt_reads_file(const rt_reader *reader, const rt_file *file)
{
    return reader->is_divided || file->owner == rt_rank(reader->context);
}

/* The ranks that hold the rows of any one file that this rank reads. */
static inline rt_context rt_sharers_of_a_file(const rt_reader *reader)
{
    return reader->is_divided ? *reader->context : rt_alone(reader->context);
}

/* Needs the plan. */
static inline const rt_missing *rt_missing_in(const rt_reader *reader, size_t slot)
{
    return slot < reader->table->feature_count ? &reader->missing : &reader->missing_target;
}

static inline bool rt_reads_side(const rt_reader *reader, size_t side)
{
    return !reader->options.features_only || rt_side_info(side)->at_prediction;
}

/* The slot that a side column fills, or RT_NO_SLOT if it is not read. Needs the features. */
static inline size_t rt_slot_of_side(const rt_reader *reader, size_t side)
{
    return rt_reads_side(reader, side) ? reader->table->feature_count + side : RT_NO_SLOT;
}

/* ---- Which rank reads what (deal.c) ---- */

/* Lists the files of all ranks, and opens this rank's. */
RT_CHECKED rt_status rt_deal_files(rt_reader *reader, const char *const *paths, size_t path_count);

/* Gives the finished table its holdings. */
RT_CHECKED rt_status rt_find_holdings(rt_reader *reader);

/* ---- The formats ---- */

RT_CHECKED rt_status rt_read_delimited(rt_reader *reader);
RT_CHECKED rt_status rt_read_libsvm(rt_reader *reader);
RT_CHECKED rt_status rt_read_npy(rt_reader *reader);

/* Text of one number a line is `maybe`: it is a column, or LibSVM rows that are all zeros. */
typedef enum rt_answer { RT_NO, RT_MAYBE, RT_YES } rt_answer;
rt_answer rt_is_libsvm(rt_text content);

/* ---- The plan (plan.c, and match.c for a schema) ---- */

/* Fills in each file's slots, and gives the table its layout and its columns, without cells. */
RT_CHECKED rt_status rt_plan(rt_reader *reader);

/* Gives a file that has no header the slots of `leader`. */
RT_CHECKED rt_status rt_follow_by_position(rt_file *file, const rt_file *leader);

/* Fills in one file's slots from options.schema. */
RT_CHECKED rt_status rt_match_schema(rt_reader *reader, rt_file *file);

/* Warns, or fails if resuming, where the model had weights and the finished table has none. */
RT_CHECKED rt_status rt_check_weights_found(const rt_reader *reader);

/* The error for a file that lacks one of the base margins of options.schema. */
RT_CHECKED rt_status rt_lacks_base_margin(const rt_reader *reader, const rt_file *file,
                                          size_t side);

/* A model has no position for a label that came from LibSVM, or from memory. */
static inline bool rt_trained_without_columns(const rt_schema *schema)
{
    return rt_side_position(&schema->layout, RT_LABEL_SIDE) == RT_NO_POSITION;
}

static inline bool rt_schema_has_names(const rt_schema *schema)
{
    return schema && schema->feature_count && schema->features[0].name;
}

/* ---- The columns of one file (columns.c) ---- */

/* The column with this name, else this index, else RT_NO_POSITION. */
size_t rt_find_column(const rt_file *file, rt_text column);

/* The same, but fails with a message about the option. */
RT_CHECKED rt_status rt_require_column(size_t *position, const rt_file *file, rt_text column,
                                       const char *option);

/* Fails if an index means one column in `leader`, and another in a file of another order. */
RT_CHECKED rt_status rt_check_same_column(const rt_reader *reader, const rt_file *leader,
                                          rt_text column, const char *option);

/* Takes the next column from a list, all of which may be one name with a comma in it. */
rt_text rt_take_column(rt_text *list, const rt_file *file);

/* The first column that fills `slot`, or RT_NO_POSITION. Takes linear time. */
size_t rt_position_of_slot(const rt_file *file, size_t slot);

/* The same for a side column. */
static inline size_t rt_position_of_side(const rt_reader *reader, const rt_file *file, size_t side)
{
    return rt_position_of_slot(file, reader->table->feature_count + side);
}

/* ---- Resuming (resume.c) ---- */

/* Each fails if an option differs from the model's. The file has been matched. */
RT_CHECKED rt_status rt_check_resumed_missing(rt_reader *reader);
RT_CHECKED rt_status rt_check_resumed_columns(const rt_reader *reader, const rt_file *file);

/* ---- The terms of a sum (terms.c) ---- */

RT_CHECKED rt_status rt_check_terms_options(const rt_read_options *options);

/* True if the options name no column, so that a plain list will do. */
static inline bool rt_may_read_list(const rt_read_options *options)
{
    return options->terms && !options->label && !options->weight && !options->group_by;
}

/* For rt_plan: gives the table its features, and fills in each file's slots. */
RT_CHECKED rt_status rt_plan_terms(rt_reader *reader, rt_file *leader);

/* For a sum with no file left: gives the table the columns that the options ask for. */
RT_CHECKED rt_status rt_plan_no_terms(rt_reader *reader);

/* Refuses or drops the rows that lack a term or a factor. */
RT_CHECKED rt_status rt_settle_missing_terms(rt_reader *reader);

/* The position of the weights that drop a row by being 0, or RT_NO_POSITION. */
static inline size_t rt_position_of_weights(const rt_reader *reader, const rt_file *file)
{
    return reader->options.terms ? RT_NO_POSITION
                                 : rt_position_of_side(reader, file, RT_WEIGHT_SIDE);
}

/* ---- The table (fill.c) ---- */

/* Takes this rank's count. Fails if that is too many, or no rank has any where there must be some.
 */
RT_CHECKED rt_status rt_set_rows(rt_reader *reader, size_t rows);

/* Records where a row came from. Call it for each row in turn, or each line of a list. */
RT_CHECKED rt_status rt_set_origin(rt_reader *reader, size_t row, const rt_file *file, size_t line);

RT_CHECKED rt_status rt_create_features(rt_table *table, size_t count);

/* Gives each column room for its rows, end to end in one buffer. */
RT_CHECKED rt_status rt_create_dense_cells(rt_table *table, rt_cell_type type);

/* ---- Notes and warnings (remarks.c, report.c) ---- */

/* Among several ranks, any may have something to say. The reader then uses a context like this one,
 * which keeps messages until they are told. */
rt_context rt_keeping_remarks(rt_reader *reader, const rt_context *context);

/* Tells them through the caller's context: those of all ranks, or after a failure, rank 0's. */
RT_CHECKED rt_status rt_tell_remarks(rt_reader *reader, const rt_context *context,
                                     rt_status status);

/* All ranks go through the same topics, and on each only the first that speaks is heard. */
void rt_begin_topic(rt_reader *reader);
void rt_end_topic(rt_reader *reader);

/* False once enough has been said about single columns and files. */
bool rt_may_remark(rt_reader *reader);

/* For a reading that is likely to be wrong. The message ends with a remedy. It is an error, or a
 * warning under `as_is`. */
RT_CHECKED RT_PRINTF(2) rt_status rt_doubt(rt_reader *reader, const char *format, ...);

/* Tells what the finished table holds, or fails by rt_doubt. */
RT_CHECKED rt_status rt_report_table(rt_reader *reader);

#endif
