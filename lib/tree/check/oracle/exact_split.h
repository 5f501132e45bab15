/* A node's best split in exact arithmetic, by the textbook's gain and not the evaluator's. */
#ifndef RT_TREE_CHECK_ORACLE_EXACT_SPLIT_H
#define RT_TREE_CHECK_ORACLE_EXACT_SPLIT_H

#include "tree/check/oracle/fraction.h"
#include "tree/grow/growth.h"

#include <reprotree/oracle.h>

typedef struct rt_exact_sums {
    mpfr_ptr gradient, hessian;
    size_t rows;
} rt_exact_sums;

/* Zeros that live in an arena, or NULL. */
rt_exact_sums *rt_new_sums(rt_arena *arena, size_t count, mpfr_prec_t precision);
void rt_clear_sums(rt_exact_sums *sums);

typedef struct rt_exact_search rt_exact_search;

/* For a node that the splitter has evaluated. `node` lives as long as the search, and that in
 * `arena`. */
RT_CHECKED rt_status rt_search_begin(rt_exact_search **search, rt_arena *arena,
                                     mpfr_prec_t precision, const rt_splitter *splitter,
                                     const rt_growing_node *node);

/* Tries a segment's candidates, given its exact cells. Segments come in order. */
RT_CHECKED rt_status rt_search_segment(rt_exact_search *search, size_t segment,
                                       const rt_exact_sums *cells);

/* Whether the best candidate is not the node's split. Fills in both. */
bool rt_search_dissents(rt_dissent *dissent, rt_exact_search *search);

#endif
