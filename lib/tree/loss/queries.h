/* The rows of a ranking table by group. Each group meets on one rank, wherever its rows are. */
#ifndef RT_TREE_LOSS_QUERIES_H
#define RT_TREE_LOSS_QUERIES_H

#include "hist/histograms/histograms.h"
#include "tree/data/dataset.h"
#include "tree/data/random_rule.h"

typedef struct rt_queries rt_queries;

/* `identities` break ties, and may be NULL for queries that are only measured. The queries live in
 * `arena`. */
RT_CHECKED rt_status rt_queries_create(rt_queries **queries, rt_arena *arena,
                                       const rt_context *context, const rt_dataset *data,
                                       const rt_identity *identities);

/* LambdaMART's unrounded pairs ("Ranking" in docs/numerics.md). */
RT_CHECKED rt_status rt_queries_differentiate(rt_gradients *gradients, const rt_queries *queries,
                                              const rt_settings *settings, const double *margins);

/* The weighted mean over the groups of ndcg or map. */
RT_CHECKED rt_status rt_queries_measure(double *value, const rt_queries *queries,
                                        const double *margins, rt_metric metric);

#endif
