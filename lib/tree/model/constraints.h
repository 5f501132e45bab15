/* Monotone and interaction constraints, from their settings' text to what they allow a node. */
#ifndef RT_TREE_MODEL_CONSTRAINTS_H
#define RT_TREE_MODEL_CONSTRAINTS_H

#include "split/gain_rule.h"
#include "tree/model/model.h"

typedef struct rt_feature_set {
    size_t *features; /* ascending */
    size_t count;
} rt_feature_set;

typedef struct rt_constraints {
    int8_t *directions; /* for each feature, or NULL */
    rt_feature_set *sets;
    size_t set_count;
    bool by_position; /* some feature is not given by its name */
} rt_constraints;

RT_CHECKED rt_status rt_constraints_parse(rt_constraints *constraints, rt_arena *arena,
                                          const rt_model *model);
RT_CHECKED rt_status rt_check_constraints(const rt_model *model, const rt_table *table);

/* Gives `settings` the model's constraints, for a table whose feature i is the model's order[i]. */
RT_CHECKED rt_status rt_reorder_constraints(rt_settings *settings, const rt_model *model,
                                            const uint32_t *order);

/* Sets the flags of the features that may be split below the splits on `path`, which has some. */
void rt_flag_partners(bool *allowed, const rt_constraints *constraints, const size_t *path,
                      size_t length);

/* Narrows two children's bounds, so that they meet halfway between their steps. */
static inline void rt_divide_bounds(rt_bounds *left, rt_bounds *right, rt_bounds parent,
                                    int direction, double left_step, double right_step)
{
    const double middle =
        rt_within(parent, rt_within(parent, left_step) / 2 + rt_within(parent, right_step) / 2);
    *left = *right = parent;
    if (direction > 0)
        left->upper = right->lower = middle;
    if (direction < 0)
        left->lower = right->upper = middle;
}

#endif
