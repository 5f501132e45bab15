/* Trees as people read them, from our models or XGBoost's: for printing and for comparing. */
#ifndef RT_TREE_OUTLINE_H
#define RT_TREE_OUTLINE_H

#include "runtime/error.h"
#include "runtime/loops.h"
#include "tree/model.h"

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
} rt_outline_tree;

typedef struct rt_outline {
    rt_arena arena;
    bool of_xgboost; /* numbers are floats, and a split asks x < value, not x <= value */
    const char *objective;
    const rt_levels *classes; /* or NULL */
    const char *cuts_hash;    /* or NULL */
    const rt_field *features; /* in XGBoost's, levels are in any order, and may be unknown */
    size_t feature_count;
    const double *base_scores;
    size_t outputs;
    rt_outline_tree *trees;
    size_t tree_count;
} rt_outline;

/* An outline starts as all zeros, borrows from its source, and its arena is released even after a
 * failure. `path` is for messages. */
RT_CHECKED rt_status rt_outline_model(rt_outline *outline, const rt_model *model, rt_range trees);
RT_CHECKED rt_status rt_outline_xgboost(rt_outline *outline, const json_t *document,
                                        const char *path);

/* As JSON spells it, so that no name can pass for part of the text around it. */
void rt_write_quoted(FILE *stream, const char *text);

/* With no more digits than the outline's precision needs. */
void rt_write_number(FILE *stream, const rt_outline *outline, double value);

/* A leaf's value, or a split's question; and that with its branches, gain and cover. */
void rt_write_question(FILE *stream, const rt_outline *outline, const rt_outline_node *node);
void rt_write_node(FILE *stream, const rt_outline *outline, const rt_outline_node *node);

#endif
