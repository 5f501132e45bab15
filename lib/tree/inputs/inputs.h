/* The columns that trees are grown on ("Inputs" in docs/numerics.md): each used feature by rank,
 * and after a many-levelled one, its scores. */
#ifndef RT_TREE_INPUTS_INPUTS_H
#define RT_TREE_INPUTS_INPUTS_H

#include "tree/data/random_rule.h"
#include "tree/inputs/column_order.h"
#include "tree/inputs/level_scores.h"

typedef struct rt_input {
    uint32_t feature;
    rt_charge charge;
    const uint32_t *levels; /* if it has only the commonest: the feature's code for each */
    const float *shown;     /* if some rows hide their level: the feature's codes without those */

    /* Of a column of scores. */
    const float *scores; /* of the feature's levels; NULL in any other column */
    uint32_t statistic;
    uint32_t (*splits)[RT_TOP_SCORE + 1]; /* each `score_split` by missing_left and threshold */
} rt_input;

typedef struct rt_inputs {
    rt_table table; /* with the side columns of the encoded table */
    rt_input *columns;
    bool has_scores;
} rt_inputs;

/* A tree is offered the means of its own output, and no others. */
static inline bool rt_serves_output(const rt_input *input, size_t output)
{
    return input->statistic == RT_COUNT_STATISTIC ||
           input->statistic == RT_FIRST_MEAN_STATISTIC + output;
}

bool rt_any_is_many_levelled(const rt_model *model, rt_feature_list used);

typedef struct rt_input_sources {
    const rt_model *model;
    const rt_table *table; /* encoded */
    rt_feature_list used;
    bool counted; /* see counted.h */
    bool scored;  /* whether features may get scores, which the rest is for */
    const rt_identity *identities;
    rt_gradients *const *gradients; /* of each output: unrounded, on the host, before any tree */
} rt_input_sources;

/* The inputs live in `arena`, and borrow from the table. */
RT_CHECKED rt_status rt_inputs_create(rt_inputs *inputs, rt_arena *arena, const rt_context *context,
                                      const rt_input_sources *sources);

#endif
