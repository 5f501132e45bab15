/* All ranks' rows in the order of their scores for a class. Each rank takes one range of scores. */
#ifndef RT_TREE_METRICS_SCORED_ROWS_H
#define RT_TREE_METRICS_SCORED_ROWS_H

#include "tree/data/dataset.h"
#include "tree/data/row_quantiles.h"
#include "tree/metrics/auc_rule.h"

/* Keys ascend, and go on ascending on the next rank; equal ones are on one. Weights are in steps,
 * and negated for the rows that are not of the class. */
typedef struct rt_scored_rows {
    rt_keys list;
    size_t count;
} rt_scored_rows;

/* A metric of one class against the rest, and the weights of the two. */
typedef struct rt_class_area {
    double area;
    rt_class_weights all;
} rt_class_area;

typedef rt_status rt_area_of(rt_class_area *area, const rt_context *context, rt_scored_rows rows);

/* One for each output. */
RT_CHECKED rt_status rt_find_areas(rt_class_area *areas, const rt_context *context,
                                   const rt_dataset *data, size_t outputs, rt_area_of *area_of);

/* The only one, or else their mean by the classes' weights. */
double rt_mean_area(const rt_class_area *areas, size_t outputs);

#endif
