/* What the C programs of the experiments share. A failure of the libraries ends the program. */
#ifndef EXPERIMENTS_SUPPORT_H
#define EXPERIMENTS_SUPPORT_H

#include "runtime/arena.h"
#include "runtime/loops.h"

#include <jansson.h>
#include <reprotree/tree.h>

void must(rt_status status);
void print_line(json_t *value); /* and frees it */

/* All that follows is for one thread, and makes objects that last until `release`. */
extern rt_arena kept_objects;
void release(void);

const rt_context *context_of(rt_execution execution);
const rt_table *table_of(rt_synthesis synthesis);
rt_table *empty_table(size_t rows);
const rt_table *table_in(const char *path, rt_read_options options);
const rt_settings *settings_in(char *words); /* "name=value name=value", which it spoils */
void *host_array(size_t count, size_t size);

/* A pool of histograms, with gradients from the table's labels. */
typedef struct pool {
    const rt_cuts *cuts;
    const rt_matrix *matrix;
    rt_gradients *gradients;
    rt_histograms *histograms;
    const double *gradient, *hessian; /* before rounding */
} pool;

pool pool_of(const rt_context *context, const rt_table *table, int max_bin, rt_rounding rounding,
             size_t slots);
rt_splitter *splitter_of(const rt_histograms *histograms); /* with the learner's defaults */

/* All rows dealt to nodes at random, and ascending within each, as in a level of a tree. */
typedef struct tree_level {
    const uint32_t *rows;
    const rt_histogram_task *tasks;
    size_t nodes;
} tree_level;

tree_level level_of(size_t rows, size_t nodes);
const rt_split_node *nodes_of(const pool *on_cpu, tree_level l);
bool same_splits(const rt_split *a, const rt_split *b, size_t count);

#endif
