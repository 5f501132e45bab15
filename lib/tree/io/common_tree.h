/* Trees as people read them, from our models or XGBoost's: for printing and for comparing. */
#ifndef RT_TREE_IO_COMMON_TREE_H
#define RT_TREE_IO_COMMON_TREE_H

#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/model/model.h"

#include <jansson.h>

/* A split asks whether a number is below `value`, or whether a level is among `codes`. */
typedef struct rt_common_node {
    bool leaf;
    double value, gain, cover;
    size_t feature;
    size_t yes, no, missing; /* nodes */
    size_t *codes;           /* NULL for a number */
    size_t code_count;
} rt_common_node;

typedef struct rt_common_tree {
    rt_common_node *nodes;
    size_t count;
    /* Only in XGBoost's, since in ours they follow from a tree's place. */
    size_t output, round;
    double weight; /* by which DART multiplies the leaves */
} rt_common_tree;

typedef struct rt_common_model {
    rt_arena arena;
    bool of_xgboost; /* numbers are floats, and a split asks x < value, not x <= value */
    const char *objective;
    const rt_levels *classes; /* or NULL */
    const char *cuts_hash;    /* or NULL */
    const rt_field *features; /* in XGBoost's, levels are in any order, and may be unknown */
    size_t feature_count;
    const uint32_t *ranks; /* of each feature, in canonical order; NULL if that is its index */
    const double *base_scores;
    size_t outputs;
    rt_common_tree *trees;
    size_t tree_count;
    /* Only in XGBoost's. */
    size_t best_trees; /* the first ones, up to best_iteration, which its estimators predict with */
    size_t parallel_trees;    /* of one round and output */
    const json_t *categories; /* its member "cats", or NULL */
} rt_common_model;

/* A common form starts as all zeros, borrows from its source, and its arena is released even after
 * a failure. `path` is for messages. */
RT_CHECKED rt_status rt_common_model_of(rt_common_model *form, const rt_model *model,
                                        rt_range trees);
RT_CHECKED rt_status rt_common_model_of_xgboost(rt_common_model *form, const json_t *document,
                                                const char *path);

/* True if two common forms of XGBoost's would recode a frame's column alike. */
bool rt_same_xgboost_codes(const rt_common_model *a, size_t feature_of_a, const rt_common_model *b,
                           size_t feature_of_b);

/* As JSON spells it, so that no name can pass for part of the text around it. */
void rt_write_quoted(FILE *stream, const char *text);

/* With no more digits than the common form's precision needs. */
void rt_write_number(FILE *stream, const rt_common_model *form, double value);

/* A leaf's value, or a split's question; and that with its branches, gain and cover. */
void rt_write_question(FILE *stream, const rt_common_model *form, const rt_common_node *node);
void rt_write_node(FILE *stream, const rt_common_model *form, const rt_common_node *node);

#endif
