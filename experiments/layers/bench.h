/* Benchmarks of each layer alone. A failure ends the program. */
#ifndef EXPERIMENTS_BENCH_H
#define EXPERIMENTS_BENCH_H

#include "support.h"

/* Ends the program unless a result that is about to be timed is right. */
void check(bool right, const char *what);
bool same_bits(double a, double b);

/* The least that a unit of work involves: bytes from memory, or else updates of a cell in L1. */
typedef struct bench_limit {
    double bytes, updates;
} bench_limit;

/* Measures it afresh. */
double seconds_at_the_limit(bench_limit limit);

typedef struct bench_case {
    const char *name, *unit;
    size_t units; /* in one run */
    bench_limit limit;
} bench_case;

/* The case and its limit take turns. Prints their seconds for a unit, as a line of JSON. */
void measure(bench_case c, rt_isa isa, void (*run)(void *job), void *job);

uint64_t bench_random(void);
int ascending(const void *a, const void *b); /* doubles */
double cell_of(const rt_table *table, size_t feature, size_t row);

const rt_context *bench_context(rt_execution execution); /* on one thread, unless it says more */

/* A model before its first round. */
typedef struct bench_fit {
    rt_model *model;
    rt_trainer *trainer;
} bench_fit;

bench_fit open_fit(const rt_context *context, const rt_table *table, const rt_settings *settings);
void close_fit(const bench_fit *fit);

#define for_each_isa(isa)                                                                          \
    for (rt_isa isa = RT_ISA_PORTABLE; (isa) < RT_ISA_COUNT; (isa)++)                              \
        if (rt_isa_available(isa))

void bench_sums(void);
void bench_table_reading(void);
void bench_cuts(void);
void bench_histograms(void);
void bench_evaluators(void);
void bench_partition(void);
void bench_prediction(void);
void bench_serial_share(void);

#endif
