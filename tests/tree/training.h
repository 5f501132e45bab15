/* Tables, settings and models for this layer's tests. Each lives until the test ends. */
#ifndef TEST_TRAINING_H
#define TEST_TRAINING_H

#include "support/support.h"

#include <reprotree/tree.h>

#define STUMP                                                                                      \
    "objective=regression rounds=1 max-depth=1 learning-rate=1 reg-lambda=0 min-child-weight=0 "   \
    "base-score=0 "

typedef struct print {
    char text[RT_FINGERPRINT_BYTES];
} print;

#define assert_same_print(a, b) check_prints(a, b, __FILE__, __LINE__)
void check_prints(print a, print b, const char *file, int line);

/* From "name=value name=value". */
__attribute__((format(printf, 1, 2))) rt_settings *settings_of(const char *format, ...);

/* `x` is row-major, and `weights` may be NULL. */
rt_table *table_of(size_t rows, size_t features, const double *x, const double *y,
                   const double *weights);
rt_table *synthetic(rt_synthesis synthesis);
rt_table *table_in(const char *outside_name, const char *label);
rt_table *rows_of(const rt_table *table, const uint32_t *rows, size_t count);
rt_table *stretch_of(const rt_table *table, size_t first, size_t count);
rt_table *shuffled(const rt_table *table);

/* A mixed table for any objective, and settings that suit it, with sampling as often as not. */
typedef struct problem {
    rt_table *table;
    rt_settings *settings;
} problem;
problem random_problem(void);

rt_model *trained(const rt_context *context, const rt_table *table, const rt_settings *settings);
rt_model *reloaded(const rt_model *model);
double *predicted(const rt_model *model, const rt_table *table, rt_prediction kind);
print print_of(const rt_model *model);

/* Trains with one shard for each part, and checks that all get one model. */
print print_of_shards(const rt_context *context, rt_table *const *parts, int count,
                      const rt_settings *settings);

#endif
