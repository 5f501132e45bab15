/* A trainer's state, which its rounds (trainer.c) and its sets of rows (sets.c) share. */
#ifndef RT_TREE_TRAIN_TRAINER_H
#define RT_TREE_TRAIN_TRAINER_H

#include "tree/grow/grower.h"

typedef RT_MIRROR(rt_identity) rt_identity_list;

struct rt_trainer {
    rt_arena arena;
    const rt_context *context;
    rt_model *model;
    rt_dataset *sets; /* the training table, then the watched ones */
    size_t set_count;
    /* The training set is no measure of the model if its margins go by out-of-fold scores, or its
     * classes are weighed. This then has those rows as a watched set would. */
    rt_dataset *predicted;
    rt_column own_weight;                 /* theirs, before that */
    const rt_field *features;             /* the model's, which the sets are encoded by */
    char rows_hash[RT_FINGERPRINT_BYTES]; /* likewise */

    rt_callbacks callbacks;

    rt_inputs inputs;
    const rt_table *cells;       /* those of the inputs, until they are binned for good */
    rt_arena sent;               /* holds them, if they went to a GPU for that */
    rt_identity_list identities; /* if rows are drawn */
    rt_cuts *cuts;
    rt_cuts *round_cuts; /* with approx; they have the same segments */
    rt_matrix *matrix;
    rt_gradients **gradients; /* one for each output */
    size_t gradient_count;
    rt_noise_meter meter;
    rt_sampler sampler;
    double *labels; /* label after label, if leaves are refitted */
    rt_growth_rules rules;
    rt_grower *grower;
    size_t first_round; /* of its own */
    bool warned, failed;
};

/* Fails if the trainer or its model is no longer as its last round left it. */
RT_CHECKED rt_status rt_check_trainer(const rt_trainer *trainer);

/* Opens the training set, with the margins before any tree, and any rows that are held out. */
RT_CHECKED rt_status rt_open_sets(rt_trainer *trainer, const rt_table *source);

/* Grows the trees of the model's next round, which it does not count yet, and adds them to the
 * training margins. */
RT_CHECKED rt_status rt_grow_round(rt_trainer *trainer);

#endif
