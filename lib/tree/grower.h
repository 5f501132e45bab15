/* Growing one tree from rounded gradients. */
#ifndef RT_TREE_GROWER_H
#define RT_TREE_GROWER_H

#include "tree/sampling.h"

typedef struct rt_grower rt_grower;

/* The grower borrows all of its arguments. `*grower` is to be freed even after a failure. */
RT_CHECKED rt_status rt_grower_create(rt_grower **grower, const rt_context *context,
                                      const rt_settings *settings, const rt_matrix *matrix,
                                      const rt_sampler *sampler);
void rt_grower_free(rt_grower *grower);

/* Grows a tree, in `arena`, on the sampler's latest draws, and adds it to every row's margin. */
RT_CHECKED rt_status rt_grow_tree(rt_tree *tree, rt_arena *arena, double *margins,
                                  rt_grower *grower, const rt_gradients *gradients);

#endif
