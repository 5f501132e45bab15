/* Random inputs for the layer. */
#ifndef TEST_HIST_INPUTS_H
#define TEST_HIST_INPUTS_H

#include "support/pipeline.h"

/* Positive, with any spread. */
const double *random_weights(size_t rows);

/* Numeric columns that are hard to sort or to cut, a few categorical ones, and often weights. */
plain_table hostile_table(size_t rows, size_t features);

/* Turns a share of each numeric column's cells, often nearly all of them, into zeros. */
plain_table thinned(plain_table table);

int random_max_bin(void);

/* Hostile gradients and hessians on a grid of any width that holds them, and no columns. */
problem random_gradients(size_t rows);

/* The same, with columns of every width of bin. */
problem random_problem(size_t rows, size_t features);

/* Gives a problem pre-rounded float sums, on any grid that fits them and its rows. */
problem with_prerounded_floats(problem whole);

/* A context for each ISA here on one thread and on several, ended by NULL. */
const rt_context **every_isa_and_threading(void);

#endif
