/* From a grown tree's Newton steps to its leaves ("Leaves" in docs/numerics.md). */
#ifndef RT_TREE_GROW_STEPS_H
#define RT_TREE_GROW_STEPS_H

#include "tree/grow/growth.h"
#include "tree/loss/noise.h"

/* max-delta-step; infinite if there is no limit. */
double rt_largest_step(const rt_settings *settings);

/* Takes each step through the link, and shrinks what each split adds to it: hardly at all if its
 * gain is far above the doubt, by half if it is that, and nearly to nothing if it is far below. */
void rt_temper_steps(rt_growing_node *nodes, size_t count, const rt_settings *settings,
                     rt_sum_type type, rt_noise noise);

/* Draws the monotone bounds again, between the final steps. `directions` may be NULL. */
void rt_redraw_bounds(rt_growing_node *nodes, size_t count, const int8_t *directions);

double rt_leaf_value(const rt_growing_node *node, const rt_settings *settings);

#endif
