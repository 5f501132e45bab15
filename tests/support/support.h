/* What the C tests share: bit comparisons, seeded randomness and scratch files. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <criterion/criterion.h>
#include <inttypes.h>
#include <reprotree/runtime.h>

#define assert_ok(call)                                                                            \
    cr_assert_eq(call, RT_OK, "%s: %s (%s)", #call, rt_error_message(), replay())

/* The call fails with this status, and its message holds this text. */
#define assert_fails(call, status, text) check_failure(call, status, text, __FILE__, __LINE__)
void check_failure(rt_status got, rt_status expected, const char *text, const char *file, int line);

#define assert_same_bits(got, expected) check_bits(got, expected, __FILE__, __LINE__)
void check_bits(double got, double expected, const char *file, int line);

/* cr_assert, with the seed in its message. */
#define assert_that(condition) cr_assert(condition, "%s (%s)", #condition, replay())

/* Random numbers come from one stream, seeded by REPROTREE_TEST_SEED (default 1). */
const char *replay(void); /* how to get this stream again */
uint64_t random_bits(void);
size_t random_below(size_t limit);
double random_uniform(void); /* in [0, 1) */
double random_normal(void);
double random_wide(int spread); /* either sign, with an exponent within +-spread */
void shuffle(void *items, size_t count, size_t size);

/* `quick` times REPROTREE_TEST_SCALE (default 1). */
size_t trials(size_t quick);
void long_case(void); /* skips the test unless that scale is above 1 */

/* Runs its body trials(quick) times. Arrays and contexts made in a trial end with it, so memory
 * does not grow with the scale. Not to be nested, or left early. */
#define for_each_trial(quick) while (begin_next_trial(quick))
bool begin_next_trial(size_t quick);

/* These live until the test ends. */
void *test_array(size_t count, size_t size); /* zeroed */
#define ARRAY(type, count) ((type *)test_array(count, sizeof(type)))
const rt_context *test_context(rt_execution execution); /* `size` may be left 0 */
const rt_context *random_context(void);                 /* any threads, schedule and ISA */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *bytes, size_t length);
void scratch_text_below(const char *path, const char *text); /* makes its folders too */

/* The path of a file below REPROTREE_TEST_DATA. Skips the test if it is absent. */
const char *outside_file(const char *name);

#endif
