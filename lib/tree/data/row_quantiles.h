/* Exact weighted quantiles of sets of rows, over all ranks ("Quantiles" in docs/numerics.md). */
#ifndef RT_TREE_DATA_ROW_QUANTILES_H
#define RT_TREE_DATA_ROW_QUANTILES_H

#include "hist/cuts/sorted_columns.h"
#include "runtime/arena.h"
#include "runtime/loops.h"

#include <reprotree/table.h>

/* Sorts the keys, with their weights, where they are. `spare` is as large. */
void rt_sort_in_place(rt_keys list, rt_keys spare, size_t count);

typedef struct rt_row_sets {
    const double *labels,
        *margins;              /* a row's value is its label less its margin, if there are any */
    const int64_t *steps;      /* by rt_weights_in_steps */
    const uint32_t *rows;      /* NULL stands for 0, 1, 2 and so on */
    const rt_range *stretches; /* of `rows`; they may overlap */
    size_t count;
} rt_row_sets;

/* For each set, its quantile at 0 < alpha < 1; 0 for a set that is empty on every rank. */
RT_CHECKED rt_status rt_quantiles_of(double *quantiles, const rt_context *context,
                                     const rt_row_sets *sets, double alpha);

#endif
