/* Gradient-boosted trees: settings, training, the model and prediction.
 *
 * The same rows and settings give the same model, bit for bit, in any context, for any order of
 * the rows and any division of them among ranks. With a collective, every rank makes the same
 * calls with its own rows, and gets the same model. Their settings and columns must agree, or every
 * rank fails; rt_table_read infers columns from one rank's files alone. */
#ifndef REPROTREE_TREE_H
#define REPROTREE_TREE_H

#include <reprotree/split.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RT_MAX_CLASSES 4096
#define RT_MAX_DEPTH 128

/* ---- Settings ---- */

typedef struct rt_setting_info {
    size_t size;
    const char *name;
    const char *const *aliases; /* ends with NULL */
    const char *group;
    const char *placeholder; /* for its value, in a synopsis */
    const char *default_value;
    const char *help;
} rt_setting_info;

enum { RT_SETTING_TEXT_BYTES = 128 };

/* The settings in order; NULL after the last. */
const rt_setting_info *rt_setting_at(size_t index);

/* What a setting accepts, as a phrase such as "a number above 0, up to 1". */
void rt_setting_range(char text[RT_SETTING_TEXT_BYTES], size_t index);

typedef struct rt_settings rt_settings;

/* A copy of `source`, or the defaults if that is NULL. */
RT_CHECKED rt_status rt_settings_create(rt_settings **settings, const rt_settings *source);
void rt_settings_free(rt_settings *settings);

/* Names and values are spelled as on the command line. In a name, '_' may stand for '-'. */
RT_CHECKED rt_status rt_settings_set(rt_settings *settings, const char *name, const char *value);
RT_CHECKED rt_status rt_settings_get(char value[RT_SETTING_TEXT_BYTES], const rt_settings *settings,
                                     const char *name);

/* ---- The model ---- */

/* Threads may share a model that none of them is training. */
typedef struct rt_model rt_model;

/* A model of no rounds: the table's schema, the objective and the base score. `settings` may be
 * NULL. Rows of weight 0 count for nothing, here and in training and evaluation. */
RT_CHECKED rt_status rt_model_create(rt_model **model, const rt_context *context,
                                     const rt_table *table, const rt_settings *settings);
void rt_model_free(rt_model *model);

/* Prepares to train on: takes `rounds` and `metric` if they were set. Any other setting that was
 * set must agree with the model's. */
RT_CHECKED rt_status rt_model_amend(rt_model *model, const rt_settings *settings);

/* Saving replaces `path` atomically. Loading refuses a file that was cut short or edited. */
RT_CHECKED rt_status rt_model_save(const rt_model *model, const char *path);
RT_CHECKED rt_status rt_model_load(rt_model **model, const char *path);

/* The SHA-256 of all that decides predictions, in hexadecimal. */
enum { RT_FINGERPRINT_BYTES = 65 };
void rt_model_fingerprint(char fingerprint[RT_FINGERPRINT_BYTES], const rt_model *model);

const rt_settings *rt_model_settings(const rt_model *model); /* with the objective resolved */
const rt_schema *rt_model_schema(const rt_model *model);
size_t rt_model_rounds(const rt_model *model);         /* trained so far */
size_t rt_model_planned_rounds(const rt_model *model); /* the `rounds` setting */
size_t rt_model_outputs(const rt_model *model);        /* one, or one for each of several classes */

/* The class whose probability an output is, or NULL for regression. */
const char *rt_model_output_class(const rt_model *model, size_t output);

/* The metrics of its settings, or else its objective's own; NULL after the last. */
const char *rt_model_metric(const rt_model *model, size_t index);

/* ---- Training ---- */

/* Creates a model and trains all of its rounds. */
RT_CHECKED rt_status rt_train(rt_model **model, const rt_context *context, const rt_table *table,
                              const rt_settings *settings);

/* Trains the rounds that a model lacks, exactly as if its training had never stopped. */
RT_CHECKED rt_status rt_train_on(rt_model *model, const rt_context *context, const rt_table *table);

/* The same, a round at a time. The trainer borrows its context, model and tables. */
typedef struct rt_trainer rt_trainer;

RT_CHECKED rt_status rt_trainer_create(rt_trainer **trainer, const rt_context *context,
                                       rt_model *model, const rt_table *table);
void rt_trainer_free(rt_trainer *trainer);

/* Adds one round to the model. After a failure the model keeps its whole rounds, and the trainer
 * can only be freed. */
RT_CHECKED rt_status rt_trainer_step(rt_trainer *trainer);

/* Keeps predictions for another table up to date. Set 0 is the training table, and the watched
 * tables follow in order. */
RT_CHECKED rt_status rt_trainer_watch(rt_trainer *trainer, const rt_table *table);
RT_CHECKED rt_status rt_trainer_metric(double *value, const rt_trainer *trainer, size_t set,
                                       const char *metric);

/* The margins of a set's rows of positive weight, laid out as by rt_predict. */
RT_CHECKED rt_status rt_trainer_margins(double *margins, const rt_trainer *trainer, size_t set);

/* ---- Prediction. A table has the model's features, in the model's order. ---- */

typedef enum rt_prediction {
    RT_PREDICT_RESPONSE, /* a value or probability */
    RT_PREDICT_MARGIN    /* the sum of the base margin and the leaves */
} rt_prediction;

/* Writes rt_model_outputs values for each row, row after row. */
RT_CHECKED rt_status rt_predict(double *predictions, const rt_context *context,
                                const rt_model *model, const rt_table *table, rt_prediction kind);

/* The value of each named metric, over the rows of all ranks. */
RT_CHECKED rt_status rt_evaluate(double *values, const rt_context *context, const rt_model *model,
                                 const rt_table *table, const char *const *metrics, size_t count);

/* ---- Synthetic tables, with the same bits on every machine ---- */

enum { RT_SYNTHETIC_FEATURES = 10 };

/* Features are standard normal, and the label is a noisy non-linear function of the first eight. */
typedef struct rt_synthesis {
    size_t size;
    const char *objective; /* that the label suits; default "regression" */
    uint64_t seed;
    size_t first_row, rows; /* any stretch of an endless table, so ranks can make their own */
    size_t features;        /* default RT_SYNTHETIC_FEATURES */
    size_t classes;         /* for multiclass; default 4 */
    bool mixed;             /* with categories, counts, missing cells and duplicate rows */
    double weight_spread;   /* above 0, rows get the weights exp(this * N(0,1)) */
} rt_synthesis;

RT_CHECKED rt_status rt_table_generate(rt_table **table, const rt_context *context,
                                       const rt_synthesis *synthesis);

#ifdef __cplusplus
}
#endif
#endif
