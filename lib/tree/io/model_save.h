/* Saving a model that grows, for the saver. */
#ifndef RT_TREE_IO_MODEL_SAVE_H
#define RT_TREE_IO_MODEL_SAVE_H

#include "tree/model/model.h"

/* The lines of a model's first trees, by rt_write_tree_line. It starts as all zeros, and may not be
 * moved. */
typedef struct rt_tree_lines {
    FILE *stream;
    char *text;
    size_t bytes, trees;
} rt_tree_lines;

void rt_tree_lines_release(rt_tree_lines *lines);

/* rt_model_save, which adds to the lines only those that they lack. */
RT_CHECKED rt_status rt_model_save_with(const rt_model *model, const char *path,
                                        rt_tree_lines *lines);

#endif
