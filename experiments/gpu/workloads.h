/* The tables and settings on which whole fits are timed. */
#ifndef EXPERIMENTS_GPU_WORKLOADS_H
#define EXPERIMENTS_GPU_WORKLOADS_H

#include "check.h"

typedef struct workload {
    const char *name, *objective;
    size_t rows, features;
    int depth, rounds;
} workload;

/* The list ends with one that has no name. The first is `tall`, unless the run is small. */
const workload *workloads(void);
const rt_table *table_of_workload(const workload *w);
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
