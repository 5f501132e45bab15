#include "tree/grow/steps.h"

#include "hist/gradients/pair_rule.h"
#include "reprosum/math/elementary_rule.h"

/* A Newton step for a rare class is about the ratio of the odds, where its logarithm is right. The
 * learning rate makes up for that until the leaf is near this. */
#define LARGEST_CLASS_LEAF 4.0

#define LEAST_RATIO 0x1p-40

double rt_largest_step(const rt_settings *s)
{
    const double cap = isnan(s->max_delta_step) && !rt_guards_steps(s)
                           ? rt_objective_in(s)->newton_step_cap
                           : s->max_delta_step;
    return cap > 0 ? cap : INFINITY;
}

/* Where labels may be 0, a few such rows would take their leaf to minus infinity. So a ratio below
 * 1/2 is believed only down to its own standard error. */
static double least_ratio(rt_pair total, rt_sum_type type, double dispersion)
{
    const double error = sqrt(dispersion * rt_sum_value(type, total.hessian)) /
                         fabs(rt_sum_value(type, total.gradient));
    return fmax(fmin(error, 0.5), LEAST_RATIO);
}

void rt_temper_steps(rt_growing_node *nodes, size_t count, const rt_settings *s, rt_sum_type type,
                     rt_noise noise)
{
    /* Under a log link with the expected hessian, 1 + step is the ratio of a node's labels to its
     * predictions, and the logarithm of that minimises its loss exactly. */
    const rt_objective_info *objective = rt_objective_in(s);
    for (size_t n = 0; rt_guards_steps(s) && objective->link == RT_LINK_LOG && n < count; n++) {
        const double least = rt_takes_counts(objective)
                                 ? least_ratio(nodes[n].total, type, noise.dispersion)
                                 : LEAST_RATIO;
        nodes[n].step = rs_log_rule(fmax(1 + nodes[n].step, least));
    }
    if (noise.doubt == 0)
        return;
    for (size_t n = 1; n < count; n++) {
        const rt_growing_node *parent = &nodes[nodes[n].parent];
        const double ratio = parent->split.gain / noise.doubt;
        nodes[n].withheld = parent->withheld + (nodes[n].step - parent->step) / (1 + ratio * ratio);
    }
    for (size_t n = 0; n < count; n++)
        nodes[n].step -= nodes[n].withheld;
}

void rt_redraw_bounds(rt_growing_node *nodes, size_t count, const int8_t *directions)
{
    for (const rt_growing_node *node = nodes; directions && node < nodes + count; node++) {
        rt_growing_node *left = &nodes[node->left], *right = left + 1;
        if (node->left)
            rt_divide_bounds(&left->bounds, &right->bounds, node->bounds,
                             directions[node->split.segment], left->step, right->step);
    }
}

double rt_leaf_value(const rt_growing_node *node, const rt_settings *s)
{
    const double value = rt_within(node->bounds, node->step) * s->learning_rate + 0.0;
    const bool capped =
        rt_guards_steps(s) && isnan(s->max_delta_step) && rt_has_classes(rt_objective_in(s));
    return capped ? rt_within((rt_bounds){-LARGEST_CLASS_LEAF, LARGEST_CLASS_LEAF}, value) : value;
}
