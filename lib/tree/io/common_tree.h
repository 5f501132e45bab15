/* Trees as people read them, from our models or XGBoost's: for printing and for comparing. */
#ifndef RT_TREE_IO_COMMON_TREE_H
#define RT_TREE_IO_COMMON_TREE_H

#include "runtime/error.h"
#include "runtime/loops.h"
#include "tree/model/model.h"

#include <jansson.h>

/* A split asks whether a number is below `value`, or whether a level is among `codes`. */
typedef struct rt_outline_node {
    bool leaf;
    double value, gain, cover;
    size_t feature;
    size_t yes, no, missing; /* nodes */
    size_t *codes;           /* NULL for a number */
    size_t code_count;
} rt_outline_node;

typedef struct rt_outline_tree {
    rt_outline_node *nodes;
    size_t count;
    /* Only in XGBoost's, since in ours they follow from a tree's place. */
    size_t output, round;
    double weight; /* by which DART multiplies the leaves */
} rt_outline_tree;

typedef struct rt_outline {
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
    rt_outline_tree *trees;
    size_t tree_count;
    /* Only in XGBoost's. */
    size_t best_trees; /* the first ones, up to best_iteration, which its estimators predict with */
    size_t parallel_trees;    /* of one round and output */
    const json_t *categories; /* its member "cats", or NULL */
} rt_outline;

/* An outline starts as all zeros, borrows from its source, and its arena is released even after a
 * failure. `path` is for messages. */
RT_CHECKED rt_status rt_outline_model(rt_outline *outline, const rt_model *model, rt_range trees);
RT_CHECKED rt_status rt_outline_xgboost(rt_outline *outline, const json_t *document,
                                        const char *path);

/* True if two outlines of XGBoost's would recode a frame's column alike. */
bool rt_same_xgboost_codes(const rt_outline *a, size_t feature_of_a, const rt_outline *b,
                           size_t feature_of_b);

/* As JSON spells it, so that no name can pass for part of the text around it. */
void rt_write_quoted(FILE *stream, const char *text);

/* With no more digits than the outline's precision needs. */
void rt_write_number(FILE *stream, const rt_outline *outline, double value);

/* A leaf's value, or a split's question; and that with its branches, gain and cover. */
void rt_write_question(FILE *stream, const rt_outline *outline, const rt_outline_node *node);
void rt_write_node(FILE *stream, const rt_outline *outline, const rt_outline_node *node);

#endif
