/* Benchmarks of each layer alone. A failure ends the program. */
#ifndef EXPERIMENTS_BENCH_H
#define EXPERIMENTS_BENCH_H

#include "runtime/arena.h"
#include "runtime/loops.h"

#include <reprotree/tree.h>

void must(rt_status status);

/* Prints a row of a Markdown table: the median time of `run`, in ns for each of `count` units. */
void measure(const char *what, const char *variant, const char *unit, size_t count,
             void (*run)(void *job), void *job);

/* These live until the layer's benchmark ends. */
void *bench_array(size_t count, size_t size);
const rt_context *bench_context(rt_execution execution); /* on one thread, unless it says more */
const rt_table *bench_table(rt_synthesis synthesis);

/* A table's histogram pool, and its labels as gradients. */
typedef struct bench_pool {
    rt_cuts *cuts;
    rt_matrix *matrix;
    rt_gradients *gradients;
    rt_histograms *histograms;
    double *gradient, *hessian;
} bench_pool;

bench_pool open_pool(const rt_context *context, const rt_table *table, rt_sum_type sums,
                     size_t slots);
void close_pool(const bench_pool *pool);

#define for_each_isa(isa)                                                                          \
    for (rt_isa isa = RT_ISA_PORTABLE; (isa) < RT_ISA_COUNT; (isa)++)                              \
        if (rt_isa_available(isa))

void bench_runtime(void);
void bench_table_reading(void);
void bench_hist(void);
void bench_split(void);
void bench_tree(void);

#endif
