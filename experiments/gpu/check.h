/* The checks and benchmarks of scripts/gpu-check. Each checks its bits before it times anything. A
 * failure of the libraries ends the program. */
#ifndef EXPERIMENTS_GPU_CHECK_H
#define EXPERIMENTS_GPU_CHECK_H

#include "runtime/device/device.h"
#include "support.h"

#include <jansson.h>

typedef struct plan {
    /* Tiny problems and no timing, for a sanitizer or the emulator. */
    bool small;
    const char *goldens; /* the path of goldens.txt, or NULL to leave them out */
    size_t repeats;      /* of each golden */
    const char *tables;  /* a folder for the fits' tables, or NULL */
} plan;

extern plan asked;

enum { BLOCK_SIZES = 7 };
extern const int block_sizes[BLOCK_SIZES]; /* the usual one is first */

/* ---- device.c: these last until `release` ---- */

const rt_context *gpu_with(int block_threads);
void *device_array(const void *contents, size_t count, size_t size); /* `contents` may be NULL */

/* ---- results.c ---- */

/* Counts a comparison of bits, and returns its outcome as JSON. */
json_t *compared(bool same, const char *what);
size_t differences(void);

/* `run` returns once its work is complete. */
typedef struct contender {
    const char *name;
    void (*run)(void *job);
    void *job;
} contender;

/* Runs the contenders in turns, and gives each one's median, least and greatest time in ms. */
json_t *race(const contender *contenders, size_t count);
json_t *summary_of(double *ms, size_t count);
double median_of(const json_t *times, const char *name); /* or NaN */

/* Notes a measured figure beside the most that it is meant to be. */
void aim(const char *what, double measured, double most);
json_t *targets(void);

/* ---- The sections ---- */

json_t *check_goldens(void);
json_t *check_paths(void);
json_t *check_sums(void);
json_t *check_histograms(void);
json_t *check_evaluators(void);
json_t *check_fits(void);
json_t *check_shapes(void);
json_t *time_kernels(void);
json_t *check_threads(void);

#endif
