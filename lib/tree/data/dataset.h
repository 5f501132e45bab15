/* A labelled table, checked and made ready for a model. */
#ifndef RT_TREE_DATA_DATASET_H
#define RT_TREE_DATA_DATASET_H

#include "runtime/device/device.h"
#include "tree/model/model.h"

typedef RT_MIRROR(double) rt_margins;

typedef struct rt_dataset {
    rt_arena arena;
    const rt_table *given;       /* by the caller */
    const rt_table *source;      /* that one, bound */
    rt_table *copy;              /* of some of its rows, unless all count */
    const uint32_t *source_rows; /* of the copy */
    rt_table table; /* the rows that count; after rt_dataset_encode, in the model's codes */

    /* Each feature's place by the contents of a larger table, from which rows were held out; or
     * NULL. Columns that are copies here may differ there. */
    const uint32_t *places;

    rt_margins margins;                              /* output after output, each for all rows */
    size_t rounds;                                   /* that the margins include */
    void *kept_labels, *kept_scores, *kept_features; /* the backend's own, or NULL */

    struct rt_queries *queries;    /* NULL until they are needed */
    struct rt_ballot *ballot;      /* of a watched set, if ranks vote on stopping */
    const rt_callbacks *callbacks; /* or NULL */
    size_t set;                    /* among a trainer's */
} rt_dataset;

#define RT_SCOPED_DATASET __attribute__((cleanup(rt_dataset_close)))

/* Binds the table for the model, checks every weight and label, and drops the rows of weight 0. A
 * model with no features yet gives only its settings. The dataset starts as all zeros, and is
 * closed even after a failure. */
RT_CHECKED rt_status rt_dataset_open(rt_dataset *data, const rt_context *context,
                                     const rt_model *model, const rt_table *table,
                                     bool to_learn_from);
void rt_dataset_close(rt_dataset *data);

/* Before it is encoded, keeps the rows that are in a fold, or else the others. */
RT_CHECKED rt_status rt_dataset_keep(rt_dataset *data, const rt_context *context,
                                     const uint32_t *folds, uint32_t fold, bool inside);

/* The same rows, borrowed, with no margins yet. */
static inline rt_dataset rt_same_rows(const rt_dataset *data)
{
    rt_dataset same;
    memset(&same, 0, sizeof same);
    same.given = data->given;
    same.source = data->source;
    same.source_rows = data->source_rows;
    same.table = data->table;
    same.queries = data->queries;
    same.callbacks = data->callbacks;
    same.set = data->set;
    return same;
}

RT_CHECKED rt_status rt_dataset_encode(rt_dataset *data, const rt_context *context,
                                       const rt_schema *schema);

/* Fails at the first label that an objective or a metric, which is called `by`, cannot take. */
RT_CHECKED rt_status rt_check_labels(const rt_dataset *data, rt_labels needed, const char *by);

static inline size_t rt_source_row(const rt_dataset *data, size_t row)
{
    return data->source_rows ? data->source_rows[row] : row;
}

/* The label that an output is fitted to. Classes and quantiles share the only one. */
static inline const rt_column *rt_label_for(const rt_table *table, size_t output)
{
    return rt_side(table, rt_side_of_label(table->later_label_count ? output : 0));
}

/* The table, with that as its label. */
static inline rt_table rt_table_for(const rt_table *table, size_t output)
{
    rt_table own = *table;
    own.label = *rt_label_for(table, output);
    return own;
}

/* Every label's values, label after label, in a new array. */
RT_CHECKED rt_status rt_unpack_labels(double **values, rt_arena *arena, const rt_table *table);

/* Where a row's label stands in the source. */
rt_phrase rt_name_label(const rt_dataset *data, size_t row);

/* For prediction: every row, encoded, without label or weight. */
RT_CHECKED rt_status rt_dataset_open_features(rt_dataset *data, const rt_context *context,
                                              const rt_model *model, const rt_table *table);

static inline rt_margins rt_margins_of_output(const rt_dataset *data, size_t output)
{
    const size_t rows = data->table.rows;
    const rt_margins own = {{data->margins.host + output * rows,
                             data->margins.device + output * rows, rows * sizeof(double)}};
    return own;
}

/* Copies out the host's side of the margins, row after row. */
void rt_margins_by_row(double *margins, const rt_dataset *data, size_t outputs);

/* The same under a link, as predictions have them (responses.c). */
RT_CHECKED rt_status rt_responses_by_row(double *predictions, const rt_context *context,
                                         const rt_dataset *data, size_t outputs, rt_link link);

/* The weights of some rows, which are 1 where the table has none. */
void rt_read_weights(double *weights, const rt_table *table, size_t first, size_t count);

#endif
