/* The tables and settings on which whole fits are timed. */
#ifndef EXPERIMENTS_GPU_WORKLOADS_H
#define EXPERIMENTS_GPU_WORKLOADS_H

#include "check.h"

typedef enum columns {
    CONTINUOUS,
    SMALL_INTEGERS, /* of 2 to 9 values */
    INDICATORS,     /* of ten Zipf-distributed categories */
    WORDS,          /* sparse: about 100 Zipf-distributed ones in a row */
    MANY_LEVELS     /* the last five are Zipf-distributed categories, of up to 30,000 levels */
} columns;

typedef struct workload {
    const char *name, *objective;
    size_t rows, features;
    int depth, rounds;
    int leaves; /* if it grows leaf-wise, with at least 20 rows in each */
    columns kind;
} workload;

/* The list ends with one that has no name. The first is `tall`, unless the run is small. */
const workload *workloads(void);
/* The tables that people mostly bring, likewise. */
const workload *shapes(void);
const rt_table *table_of_workload(const workload *w); /* tables.c */
const rt_settings *settings_of_workload(const workload *w);
json_t *describe_workload(const workload *w);

enum { SET_UP, ROUND, WHOLE_FIT, PREDICTION, PHASES, MOST_TURNS = 5 };

/* Repeated fits on one context, each followed by a prediction of its training rows. */
typedef struct timed_fits {
    const rt_context *context;
    size_t turns;
    double ms[PHASES][MOST_TURNS];
    char fingerprint[RT_FINGERPRINT_BYTES];
    double *predictions;
    size_t prediction_count;
} timed_fits;

/* Gives the contexts their turns in rotation. Returns whether all had the same bits every time. */
bool race_fits(timed_fits *sides, size_t count, const rt_table *table, const rt_settings *settings);
json_t *times_of_fits(timed_fits *side);

#endif
