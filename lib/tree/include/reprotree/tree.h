/* Gradient-boosted trees: settings, training, the model and prediction.
 *
 * The same rows and settings give the same model, bit for bit, in any context, for any order of
 * the rows or columns and any division of them among ranks. With a collective, every rank makes the
 * same calls with its own rows, and gets the same model. Their settings and columns must agree, or
 * every rank fails. */
#ifndef REPROTREE_TREE_H
#define REPROTREE_TREE_H

#include <reprotree/split.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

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

enum { RT_SETTING_TEXT_BYTES = 256 };

/* The settings in order; NULL after the last. */
const rt_setting_info *rt_setting_at(size_t index);

/* What a setting accepts, as a phrase such as "a number above 0, up to 1". */
void rt_setting_range(char text[RT_SETTING_TEXT_BYTES], size_t index);

/* The names of XGBoost's and LightGBM's settings that are not ours too; NULL after the last.
 * rt_settings_set translates each, or passes over it, or says why it is refused. */
const char *rt_peer_setting_at(size_t index);

typedef struct rt_settings rt_settings;

/* A copy of `source`, or the defaults if that is NULL. */
RT_CHECKED rt_status rt_settings_create(rt_settings **settings, const rt_settings *source);
void rt_settings_free(rt_settings *settings);

/* Names and values are spelled as on the command line. In a name, '_' may stand for '-'. */
RT_CHECKED rt_status rt_settings_set(rt_settings *settings, const char *name, const char *value);

/* Returns `buffer`, or text that lasts as long as the settings; NULL if there is no such setting.
 */
const char *rt_settings_get(char buffer[RT_SETTING_TEXT_BYTES], const rt_settings *settings,
                            const char *name);

/* ---- The model ---- */

/* Threads may share a model that none of them is training. */
typedef struct rt_model rt_model;

/* A model of no rounds: the table's schema, the objective and the base score. `settings` may be
 * NULL. Rows of weight 0 count for nothing, here and in training and evaluation. */
RT_CHECKED rt_status rt_model_create(rt_model **model, const rt_context *context,
                                     const rt_table *table, const rt_settings *settings);
void rt_model_free(rt_model *model);

/* The model as it is now, which any thread may read while `model` is trained on. It takes constant
 * time, as it borrows the trees: `model` must outlive it, and it must not be amended or trained. */
RT_CHECKED rt_status rt_model_snapshot(rt_model **snapshot, const rt_model *model);

/* Under `keep-levels used`, forgets the levels that no tree needs. That changes no prediction, and
 * ends the use of the model's trainers. Files leave those levels out in any case. */
RT_CHECKED rt_status rt_model_trim(rt_model *model);

/* Prepares to train on: takes `rounds` and `metric` if they were set. Any other setting that was
 * set must agree with the model's. */
RT_CHECKED rt_status rt_model_amend(rt_model *model, const rt_settings *settings);

/* Saving replaces `path` atomically, but refuses to replace a file that is neither empty nor a
 * model. Loading refuses a file that was cut short or edited. */
RT_CHECKED rt_status rt_model_save(const rt_model *model, const char *path);
RT_CHECKED rt_status rt_model_load(rt_model **model, const char *path);

/* Saves one model again and again while it is trained, with the bytes of rt_model_save. The model
 * must outlive it. */
typedef struct rt_saver rt_saver;
RT_CHECKED rt_status rt_saver_create(rt_saver **saver, const rt_model *model, const char *path);
void rt_saver_free(rt_saver *saver);

/* Both wait for an earlier save, and fail if that did. The first then returns at once, while
 * another thread saves the rounds so far. The second returns when the file is in place. */
RT_CHECKED rt_status rt_saver_start(rt_saver *saver);
RT_CHECKED rt_status rt_saver_save(rt_saver *saver);

/* The same bytes, to a stream that the caller checks for errors, and from memory. */
RT_CHECKED rt_status rt_model_write(FILE *stream, const rt_model *model);
RT_CHECKED rt_status rt_model_parse(rt_model **model, const char *text, size_t bytes);

/* Rank 0 reads the file, and every rank gets the model. */
RT_CHECKED rt_status rt_model_load_on_ranks(rt_model **model, const rt_context *context,
                                            const char *path);

/* Whether its settings let the division of rows among ranks change it, by voting on features or on
 * when to stop. */
bool rt_model_depends_on_shards(const rt_model *model);

/* Whether its settings let the order of the columns change it. */
bool rt_model_depends_on_column_order(const rt_model *model);

/* Whether its settings set some of its rows aside, as its validation set. */
bool rt_model_holds_out(const rt_model *model);

/* The SHA-256 of all that decides predictions, in hexadecimal. */
enum { RT_FINGERPRINT_BYTES = 65 };
void rt_model_fingerprint(char fingerprint[RT_FINGERPRINT_BYTES], const rt_model *model);

const rt_settings *rt_model_settings(const rt_model *model); /* with the objective resolved */
const rt_schema *rt_model_schema(const rt_model *model);
size_t rt_model_rounds(const rt_model *model);         /* trained so far */
size_t rt_model_planned_rounds(const rt_model *model); /* the `rounds` setting */
size_t rt_model_outputs(const rt_model *model); /* one, or one for each class, label or quantile */
size_t rt_model_trees(const rt_model *model);   /* in use: by round, then by output */
size_t rt_model_leaves(const rt_model *model);  /* in those trees */
size_t rt_model_depth(const rt_model *model);   /* of the deepest of them */
size_t rt_model_features(const rt_model *model);
const char *rt_model_feature_name(const rt_model *model, size_t feature); /* or NULL */
bool rt_model_feature_is_categorical(const rt_model *model, size_t feature);
rt_type rt_model_feature_type(const rt_model *model, size_t feature);
rt_type rt_model_label_type(const rt_model *model);

/* The levels that a feature names, in order; NULL after the last. Any other is a missing value. */
const char *rt_model_level(const rt_model *model, size_t feature, size_t index);
size_t rt_model_unnamed_levels(const rt_model *model, size_t feature); /* of its training rows */
bool rt_model_levels_are_numbers(const rt_model *model, size_t feature);

/* The classes in order, as the label spelled them; NULL after the last. Of two, the positive one is
 * the later. */
const char *rt_model_class(const rt_model *model, size_t index);

/* The index of the class or level that a text spells, as "1.0" may spell "1"; or else -1. */
int rt_model_find_class(const rt_model *model, const char *text);
int rt_model_find_level(const rt_model *model, size_t feature, const char *text);

/* The class whose probability an output is, or NULL if there are no classes. */
const char *rt_model_output_class(const rt_model *model, size_t output);

/* An output's class, its quantile, or the name or else the index of its label. It returns `buffer`,
 * or text that lasts as long as the model. */
enum { RT_SCORE_NAME_BYTES = 64 };
const char *rt_model_output_name(char buffer[RT_SCORE_NAME_BYTES], const rt_model *model,
                                 size_t output);

/* The metrics of its settings, or else its objective's own; NULL after the last. */
const char *rt_model_metric(const rt_model *model, size_t index);

/* ---- Learning curves and early stopping ---- */

/* Such as "train-rmse", "valid-rmse" or "valid2-rmse", for sets 0, 1 and 2. */
void rt_score_name(char name[RT_SCORE_NAME_BYTES], size_t set, const char *metric);

/* A metric on a watched set. Only the library allocates one, so it can grow. */
typedef struct rt_curve {
    const char *name; /* by rt_score_name */
    size_t set;
    const char *metric;
    const double *values; /* after each of rt_model_rounds rounds; NaN where it was not measured */
} rt_curve;

/* NULL after the last. A curve is valid until the model's next round. */
const rt_curve *rt_model_curve(const rt_model *model, size_t index);

/* The checks, in the order in which they are made. */
typedef enum rt_stop {
    RT_STOP_NONE,
    RT_STOP_NON_FINITE,
    RT_STOP_TARGET,
    RT_STOP_DIVERGENCE,
    RT_STOP_PATIENCE
} rt_stop;

const char *rt_stop_name(rt_stop stop);

bool rt_model_stops_early(const rt_model *model);           /* whether its settings ask for that */
rt_stop rt_model_stop(const rt_model *model);               /* the check that fired */
const rt_curve *rt_model_stop_curve(const rt_model *model); /* on which it fired, or NULL */
bool rt_model_finished(const rt_model *model); /* it has stopped, or has its planned rounds */

/* How a rank voted when the model stopped: the name of a check, "continue" or "abstain". NULL after
 * the last rank, and if there was no vote. */
const char *rt_model_stop_vote(const rt_model *model, size_t rank);

/* The fingerprint, predictions, explanations and exports are those of the first rounds: up to the
 * best with early stopping, and else all. Another number lasts until the next round, and is saved
 * as the best; all rounds and curves are kept. */
size_t rt_model_used_rounds(const rt_model *model);
RT_CHECKED rt_status rt_model_use_rounds(rt_model *model, size_t rounds);

/* ---- Training ---- */

/* Creates a model and trains all of its rounds. Early stopping needs a trainer, unless the model
 * holds rows out. */
RT_CHECKED rt_status rt_train(rt_model **model, const rt_context *context, const rt_table *table,
                              const rt_settings *settings);

/* Trains the rounds that a model lacks, exactly as if its training had never stopped, and then
 * trims it. */
RT_CHECKED rt_status rt_train_on(rt_model *model, const rt_context *context, const rt_table *table);

/* The same, a round at a time. The trainer borrows its context, model and tables. */
typedef struct rt_trainer rt_trainer;

RT_CHECKED rt_status rt_trainer_create(rt_trainer **trainer, const rt_context *context,
                                       rt_model *model, const rt_table *table);

/* One rank's rows of positive weight. Only the library allocates one, so it can grow. */
typedef struct rt_batch {
    size_t rows, outputs;
    const rt_table *table;      /* as it was given to the trainer, to train on or to watch */
    const uint32_t *table_rows; /* where each row is in it, for data of your own */
    const double *labels;       /* a value, or the index of a class; row after row */
    const double *margins;      /* row after row; for gradients, by out-of-fold statistics */
    size_t set, label_count;
    const double *weights;
    const double *predictions; /* of those margins, as by rt_predict */
} rt_batch;

enum { RT_MAX_METRIC_TERMS = 16 };

/* An objective or a metric of your own. The promise holds if what they give for a row depends on
 * that row alone; rs_exp and rs_log have the same bits everywhere. They run on the caller's thread,
 * and return false to end training. The library applies the weights. */
typedef struct rt_callbacks {
    size_t size;
    void *user;

    /* Fills both arrays as the margins are laid out, with finite numbers and no negative hessian.
     * The `objective` setting still gives the classes, the base score and the response. */
    bool (*gradients)(void *user, double *gradients, double *hessians, const rt_batch *batch);

    /* The metric "custom-loss", or "custom-score" if higher is better. Each row has `term_count`
     * terms (default 1), none NaN. The metric is the exact mean of the first, or else `combine` of
     * the means of all: F1, say, from those of true and false positives and negatives. */
    bool (*terms)(void *user, double *terms, const rt_batch *batch);
    size_t term_count;
    double (*combine)(void *user, const double *means);
} rt_callbacks;

RT_CHECKED rt_status rt_trainer_create_with(rt_trainer **trainer, const rt_context *context,
                                            rt_model *model, const rt_table *table,
                                            const rt_callbacks *callbacks);

void rt_trainer_free(rt_trainer *trainer);

/* Adds one round to the model. After a failure the model keeps its whole rounds, and the trainer
 * can only be freed. A model that has stopped early is refused. */
RT_CHECKED rt_status rt_trainer_step(rt_trainer *trainer);

/* Keeps predictions for another table up to date, and adds its curves to the model. Set 0 is the
 * training table, and the watched tables follow in order. A model that holds rows out has those as
 * set 1, and takes no other. A trainer's metrics and margins are those
 * of all rounds so far. */
RT_CHECKED rt_status rt_trainer_watch(rt_trainer *trainer, const rt_table *table);
RT_CHECKED rt_status rt_trainer_metric(double *value, const rt_trainer *trainer, size_t set,
                                       const char *name);

/* The same for the rounds that the model uses, which early stopping may have made fewer. */
RT_CHECKED rt_status rt_trainer_evaluate(double *value, const rt_trainer *trainer, size_t set,
                                         const char *name);

/* The margins of a set's rows of positive weight, laid out as by rt_predict. */
RT_CHECKED rt_status rt_trainer_margins(double *margins, const rt_trainer *trainer, size_t set);

/* ---- Folds ---- */

#define RT_NO_FOLD UINT32_MAX

/* Each row's fold, from 0, by the settings `folds` or `validation-fraction`; or RT_NO_FOLD if its
 * weight is 0. Unless it is NULL, `keys` gets a hash of each row, by which rows can be put in an
 * order that is their own. */
RT_CHECKED rt_status rt_assign_folds(uint32_t *folds, uint64_t *keys, const rt_context *context,
                                     const rt_model *model, const rt_table *table);

/* Only the library allocates these two, so they can grow. */
typedef struct rt_cv_curve {
    const char *name, *metric;
    const double *means, *deviations; /* over the folds, after each round */
} rt_cv_curve;

typedef struct rt_cv {
    size_t folds;
    rt_model *const *models; /* each holds out its fold, and uses the best rounds */
    size_t rounds, best_rounds;
    const rt_cv_curve *curves;
    size_t curve_count;
} rt_cv;

/* Trains a model for each of the setting `folds`, or of 5 if that is 0. Early stopping goes by the
 * means, and holds all folds' rows at once. `settings` and `callbacks` may be NULL, and the context
 * may be cancelled. */
RT_CHECKED rt_status rt_cross_validate(rt_cv **cv, const rt_context *context, const rt_table *table,
                                       const rt_settings *settings, const rt_callbacks *callbacks);
void rt_cv_free(rt_cv *cv);

/* ---- Prediction. Features are found by name if both sides have names, else by position. ---- */

typedef enum rt_prediction {
    RT_PREDICT_RESPONSE, /* a value or probability */
    RT_PREDICT_MARGIN    /* the sum of the base margin and the leaves */
} rt_prediction;

/* Writes rt_model_outputs values for each row, row after row. */
RT_CHECKED rt_status rt_predict(double *predictions, const rt_context *context,
                                const rt_model *model, const rt_table *table, rt_prediction kind);

/* rt_predict of rt_table_from_array. It is much faster for a few rows, and for very wide sparse
 * ones, if they have no names and the model takes plain numbers. */
RT_CHECKED rt_status rt_predict_array(double *predictions, const rt_context *context,
                                      const rt_model *model, const rt_array *array,
                                      rt_prediction kind);

/* rt_predict_array, where the cells and the predictions are on the context's GPU and stay there.
 * The work follows that of the default stream, and is complete when the call returns. It takes a
 * dense, aligned array without names, for a model of plain numbers: one with no categories, times,
 * base margins or missing values of its own. rt_can_predict_on_gpu says whether that holds. */
bool rt_can_predict_on_gpu(const rt_model *model, const rt_array *array);
RT_CHECKED rt_status rt_predict_on_gpu(double *predictions, const rt_context *context,
                                       const rt_model *model, const rt_array *array,
                                       rt_prediction kind);

/* The value of each named metric, over the rows of all ranks. */
RT_CHECKED rt_status rt_evaluate(double *values, const rt_context *context, const rt_model *model,
                                 const rt_table *table, const char *const *metrics, size_t count);

/* A hash of the rows of all ranks, as a model reads them. Like a fingerprint, it does not depend on
 * their order, their sharding, their storage, the columns' names or rows of weight 0; nor on the
 * columns' order, unless the model does. */
RT_CHECKED rt_status rt_hash_rows(char hash[RT_FINGERPRINT_BYTES], const rt_context *context,
                                  const rt_model *model, const rt_table *table);

/* ---- Explanation. Results have the same bits in any context. ---- */

/* For each row, the node that it reaches in each of rt_model_trees trees. */
RT_CHECKED rt_status rt_predict_leaves(uint32_t *leaves, const rt_context *context,
                                       const rt_model *model, const rt_table *table);

/* For each row, and within it each output: the Shapley value of each of rt_model_features features,
 * and then the bias. They add up to the margin, but for rounding. */
RT_CHECKED rt_status rt_predict_contributions(double *contributions, const rt_context *context,
                                              const rt_model *model, const rt_table *table);

typedef enum rt_importance {
    RT_IMPORTANCE_WEIGHT, /* the number of splits */
    RT_IMPORTANCE_GAIN,   /* means over the splits */
    RT_IMPORTANCE_COVER,
    RT_IMPORTANCE_TOTAL_GAIN, /* sums over the splits */
    RT_IMPORTANCE_TOTAL_COVER
} rt_importance;

/* One for each feature; 0 for a feature that no tree splits. */
RT_CHECKED rt_status rt_model_importances(double *importances, const rt_model *model,
                                          rt_importance kind);

typedef enum rt_tree_format { RT_TREE_TEXT, RT_TREE_GRAPHVIZ } rt_tree_format;

/* The caller checks the stream for errors. */
RT_CHECKED rt_status rt_model_write_tree(FILE *stream, const rt_model *model, size_t tree,
                                         rt_tree_format format);

/* ---- Comparison and export ---- */

typedef enum rt_difference_kind {
    RT_SAME,
    RT_DIFFER_IN_OBJECTIVE, /* or in the classes */
    RT_DIFFER_IN_BASE_SCORE,
    RT_DIFFER_IN_SPLIT, /* another feature, other levels, or a split against a leaf */
    RT_DIFFER_IN_CUT,   /* one feature at two thresholds */
    RT_DIFFER_IN_MISSING,
    RT_DIFFER_IN_LEAF,
    RT_DIFFER_IN_LENGTH, /* the trees of one are the first trees of the other, or it uses fewer */
    RT_DIFFER_IN_ROLE,   /* a tree of XGBoost's has another output, round or weight */
    RT_DIFFER_IN_CODES   /* two files of XGBoost's give a feature's categories other codes */
} rt_difference_kind;

/* Only the library allocates one, so it can grow. Each pair is for the first and second model. */
typedef struct rt_difference {
    rt_difference_kind kind;
    char *texts[2];        /* what each has there, in words */
    size_t tree, nodes[2]; /* for a split, a cut, a missing direction or a leaf */
    double gains[2];       /* NaN unless the node is a split */
    uint64_t gain_ulps;    /* between those, if both are splits */
    uint64_t ulps;         /* between the base scores, thresholds or leaves that differ; else 0 */
    bool in_floats;        /* one is XGBoost's, so both were compared in its form and precision */
    bool cuts_known, cuts_differ; /* whether the two were trained on the same bins */
} rt_difference;

/* Finds the first difference: tree by tree, and from the root down. Each file holds one of our
 * models, or one of XGBoost's as JSON. Gains and covers are not compared. Features are matched by
 * name if both models have the same names, and else by position. */
RT_CHECKED rt_status rt_compare_model_files(rt_difference **difference, const char *first,
                                            const char *second);
void rt_difference_free(rt_difference *difference);

/* Replaces `path` atomically with JSON for XGBoost 2.1 or later, or 3.1 if the model splits
 * categories. Refuses a model that XGBoost would get wrong, and warns, through the context, of how
 * XGBoost's input must differ from ours. */
RT_CHECKED rt_status rt_model_export_xgboost(const rt_context *context, const rt_model *model,
                                             const char *path);

/* Replaces `path` atomically with one C99 file that predicts with this library's bits. `name`
 * starts its identifiers, as in model_predict, which is what NULL gives. */
RT_CHECKED rt_status rt_model_export_c(const rt_model *model, const char *path, const char *name);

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

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
