/* Growing one tree from rounded gradients. */
#ifndef RT_TREE_GROW_GROWER_H
#define RT_TREE_GROW_GROWER_H

#include "tree/grow/refit.h"
#include "tree/grow/sampling.h"
#include "tree/loss/noise.h"

/* What all of a fit's trees share. */
typedef struct rt_growth_rules {
    const rt_context *context;
    rt_model *model; /* which takes the trees' memory and their score splits */
    const rt_inputs *inputs;
    rt_sampler *sampler;
    rt_constraints constraints;
    rt_row_sets residuals;       /* their labels and weights, if leaves are refitted */
    double refitted_quantile;    /* of the tree in hand, by rt_refitted_quantile */
    const rt_observer *observer; /* or NULL */
} rt_growth_rules;

typedef struct rt_grower rt_grower;

/* The grower borrows both. `*grower` is to be freed even after a failure. */
RT_CHECKED rt_status rt_grower_create(rt_grower **grower, const rt_growth_rules *rules,
                                      const rt_matrix *matrix);
void rt_grower_free(rt_grower *grower);

/* Grows a tree on the sampler's latest draws, and adds it to every row's margin. */
RT_CHECKED rt_status rt_grow_tree(rt_tree *tree, rt_margins margins, rt_grower *grower,
                                  const rt_gradients *gradients, rt_noise noise);

#endif
