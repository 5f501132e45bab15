/* Checking a fit against exact arithmetic on its unrounded gradients, with MPFR. */
#ifndef REPROTREE_ORACLE_H
#define REPROTREE_ORACLE_H

#include <reprotree/tree.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The next three are plain values, and never grow. */

/* Of the cells' gradients, or of their hessians. Errors are rounded up. */
typedef struct rt_cell_errors {
    double largest;
    double bound;       /* of the cell with the largest error; infinite under --relax sums */
    double worst_share; /* the most of its own bound that any cell's error takes */
} rt_cell_errors;

typedef struct rt_choice_of_split {
    bool splits; /* if not, the rest is 0 */
    size_t feature;
    double threshold; /* NaN for a categorical feature */
    bool missing_left;
    double gain; /* exact, and then rounded */
} rt_choice_of_split;

/* A node at which exact arithmetic, given the same rows, chooses otherwise. */
typedef struct rt_dissent {
    size_t tree, node;
    rt_choice_of_split chosen, exact;
} rt_dissent;

/* Only the library allocates one, so it can grow. */
typedef struct rt_findings {
    size_t histograms, cells;
    rt_cell_errors gradients, hessians;
    size_t terms, zeroed_gradients; /* all gradients, and those that were 0 only once rounded */
    size_t dissent_count;
    const rt_dissent *dissents;
} rt_findings;

typedef struct rt_oracle rt_oracle;

/* Watches the trainer's later steps, which it does not change, but makes about 100 times slower.
 * The trainer has one rank, and takes no step after the oracle is freed. */
RT_CHECKED rt_status rt_oracle_create(rt_oracle **oracle, rt_trainer *trainer);
void rt_oracle_free(rt_oracle *oracle);

/* So far. Trees count from the first that the oracle watched. Valid until the next step. */
const rt_findings *rt_oracle_findings(const rt_oracle *oracle);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
