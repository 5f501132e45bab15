/* Checking the promise: training again under every perturbation at hand, rebuilding a published
 * model's rounds, and keeping a record of a fit that anyone can replay. docs/examining.md has
 * more. */
#ifndef REPROTREE_CHECK_H
#define REPROTREE_CHECK_H

#include <reprotree/tree.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One set of rows: a table, or else the files to read. A record notes the files in either case. */
typedef struct rt_data {
    const rt_table *table;
    const char *const *paths;
    size_t path_count;
    /* Or NULL, and a validation set then has the training set's notation. To a table that has its
     * own label, the options that name columns do not apply. */
    const rt_read_options *reading;
} rt_data;

/* What a model is trained on. */
typedef struct rt_fit {
    size_t size;
    const rt_data *sets; /* the training rows, and then each validation set */
    size_t set_count;
    bool by_rank;    /* {rank} in a path stands for the rank's number */
    const char *mpi; /* the program's MPI library, for a record to name; or NULL */
} rt_fit;

/* ---- Verifying ---- */

/* One retraining. Only the library allocates one, so it can grow. */
typedef struct rt_trial {
    const char *perturbation; /* such as "rows shuffled" */
    const char *skipped;      /* why it was not run, or NULL */
    char fingerprint[RT_FINGERPRINT_BYTES];
    char expected[RT_FINGERPRINT_BYTES]; /* that of the run without the perturbation */

    /* A control gives up this guarantee, by this setting, in both of its runs. They may then
     * differ, which shows that the comparison can fail. NULL for any other trial. */
    const char *guarantee, *setting, *value;
} rt_trial;

typedef struct rt_verify_options {
    size_t size;
    void *user;
    void (*on_trial)(void *user, const rt_trial *trial); /* as each one ends */
    /* Trains the same fit in a new process whose libm uses no FMA, with the setting `relax` unless
     * that is NULL. Only a front end can start one. Without it, that is not tried. */
    rt_status (*train_without_fma)(void *user, char *fingerprint, const char *relax);
} rt_verify_options;

typedef struct rt_verification rt_verification;

/* Trains about 30 times, with other threads, schedules, orders of rows and columns, instruction
 * sets, devices, evaluators and shards, and by resuming. The context has no collective, and may be
 * cancelled. `settings` and `options` may be NULL. */
RT_CHECKED rt_status rt_verify(rt_verification **verification, const rt_context *context,
                               const rt_fit *fit, const rt_settings *settings,
                               const rt_verify_options *options);
void rt_verification_free(rt_verification *verification);

/* The first is the fit as given, and the controls are last. NULL after those. */
const rt_trial *rt_verification_trial(const rt_verification *verification, size_t index);

/* Whether every trial that ran gave one fingerprint, but for the controls. */
bool rt_verification_holds(const rt_verification *verification);

/* ---- Checking a model against its data ---- */

typedef struct rt_check_options {
    size_t size;
    size_t spot;   /* the rounds to draw at random; by default, all are rebuilt */
    uint64_t seed; /* of that draw. The model's maker must not be able to foresee it */
    const rt_callbacks *callbacks; /* if the model was trained with their gradients */
} rt_check_options;

/* Only the library allocates one, so it can grow. */
typedef struct rt_check {
    bool holds;
    const size_t *rounds; /* that were drawn, ascending. Round 0 is rebuilt in any case */
    size_t round_count;
    uint64_t seed;
    size_t rounds_caught; /* the fewest altered ones of which 95% of such draws would hit one */

    /* Unless it holds, the first difference: in a tree, or else in the classes or a base margin. */
    bool in_tree;
    size_t round, output, node;
    const char *published, *rebuilt; /* what the model has there, and what the data gives */
} rt_check;

/* Rebuilds rounds from the training table and the rounds before each. With a collective, every rank
 * has the whole table, and takes a share of the rounds. `options` may be NULL, and the context may
 * be cancelled. */
RT_CHECKED rt_status rt_check_model(rt_check **check, const rt_context *context,
                                    const rt_model *model, const rt_table *table,
                                    const rt_check_options *options);
void rt_check_free(rt_check *check);

/* ---- Records ---- */

/* A fit's settings, a hash of its rows, its machine and its fingerprint. */
typedef struct rt_record rt_record;

/* Every set has the table that the model was trained with. With a collective, all ranks make the
 * call. */
RT_CHECKED rt_status rt_record_create(rt_record **record, const rt_context *context,
                                      const rt_model *model, const rt_fit *fit);
void rt_record_free(rt_record *record);

/* Saving replaces `path` atomically, but no file that is neither empty nor a record. */
RT_CHECKED rt_status rt_record_save(const rt_record *record, const char *path);
RT_CHECKED rt_status rt_record_load(rt_record **record, const char *path);

typedef enum rt_record_part {
    RT_RECORDED_MACHINE, /* which may differ without fault */
    RT_RECORDED_DATA,
    RT_RECORDED_SETTINGS,
    RT_RECORDED_RESULT
} rt_record_part;

/* Only the library allocates one, so it can grow. */
typedef struct rt_change {
    rt_record_part part;
    const char *name;
    const char *recorded, *now; /* as JSON */
} rt_change;

typedef struct rt_replay rt_replay;

/* Trains as the record says, and compares. What `fit` and `settings` have takes the place of what
 * is recorded, and either may be NULL. An option for reading that is "" is left out. Recorded files
 * are looked for where they were, and then from the folder that the record was loaded from. The
 * context may be cancelled. */
RT_CHECKED rt_status rt_record_replay(rt_replay **replay, const rt_context *context,
                                      const rt_record *record, const rt_fit *fit,
                                      const rt_settings *settings);
void rt_replay_free(rt_replay *replay);

/* In the order of the parts; NULL after the last. */
const rt_change *rt_replay_change(const rt_replay *replay, size_t index);

/* Whether the data, the settings and the result are as recorded. */
bool rt_replay_holds(const rt_replay *replay);

/* It lasts as long as the replay. */
const rt_model *rt_replay_model(const rt_replay *replay);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
