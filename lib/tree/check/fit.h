/* A fit whose tables have been read, for training it again. */
#ifndef RT_TREE_CHECK_FIT_H
#define RT_TREE_CHECK_FIT_H

#include "runtime/context.h"

#include <reprotree/check.h>
#include <reprotree/frontend/tree.h>

/* It starts as all zeros, and its arena is released even after a failure. */
typedef struct rt_open_fit {
    rt_arena arena;
    const rt_table **tables; /* bound; the first is trained on, and the others are watched */
    size_t count;
    rt_model *model; /* of no rounds, at first */
} rt_open_fit;

/* Reads or binds each set. The model is made in a context of its own, which may be a silent one. */
RT_CHECKED rt_status rt_fit_open(rt_open_fit *open, const rt_context *context,
                                 const rt_context *of_model, const rt_fit *fit,
                                 const rt_settings *settings);

/* Until the model is finished, or has this many rounds, or `owner` is cancelled. */
RT_CHECKED rt_status rt_train_up_to(size_t rounds, rt_model *model, const rt_context *context,
                                    const rt_open_fit *fit, const rt_context *owner);

/* For rt_arena_adopt. */
void rt_release_table(void *table);
void rt_release_model(void *model);
void rt_release_settings(void *settings);

#endif
