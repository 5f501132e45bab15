#include "support/support.h"

#include "runtime/arena.h"
#include "runtime/context.h"

#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Criterion 2.4 applies --timeout only to a test that has a limit already, so give each one. */
ReportHook(PRE_ALL)(struct criterion_test_set *all)
{
    struct criterion_suite_set *suite;
    struct criterion_test *test;
    FOREACH_SET(suite, all->suites)
        FOREACH_SET(test, suite->tests)
            if (test->data->timeout == 0)
                test->data->timeout = criterion_options.timeout;
}

void check_failure(rt_status got, rt_status expected, const char *text, const char *file, int line)
{
    cr_assert_eq(got, expected, "%s:%d: status %d, not %d: %s", file, line, got, expected,
                 rt_error_message());
    cr_assert(strstr(rt_error_message(), text), "%s:%d: no \"%s\" in: %s", file, line, text,
              rt_error_message());
}

void check_bits(double got, double expected, const char *file, int line)
{
    uint64_t a, b;
    memcpy(&a, &got, sizeof a);
    memcpy(&b, &expected, sizeof b);
    if (a != b)
        cr_assert_fail("%s:%d: %a, not %a (%s)", file, line, got, expected, replay());
}

static uint64_t setting(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 1;
}

size_t trials(size_t quick)
{
    return quick * setting("REPROTREE_TEST_SCALE");
}

void long_case(void)
{
    if (trials(1) == 1)
        cr_skip_test("a long case, for scripts/test --full");
}

static size_t current_trial; /* from 1, and 0 outside for_each_trial */
static rt_arena trial_arena;

bool begin_next_trial(size_t quick)
{
    rt_arena_release(&trial_arena);
    current_trial = current_trial < trials(quick) ? current_trial + 1 : 0;
    return current_trial != 0;
}

const char *replay(void)
{
    static _Thread_local char text[128];
    const int length =
        snprintf(text, sizeof text, "REPROTREE_TEST_SEED=%" PRIu64 " REPROTREE_TEST_SCALE=%zu",
                 setting("REPROTREE_TEST_SEED"), trials(1));
    if (current_trial)
        snprintf(text + length, sizeof text - (size_t)length, ", trial %zu", current_trial);
    return text;
}

/* SplitMix64. Criterion runs each test in a process of its own, so each starts afresh. */
uint64_t random_bits(void)
{
    static uint64_t state;
    if (!state)
        state = setting("REPROTREE_TEST_SEED") << 32 | 1;
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

size_t random_below(size_t limit)
{
    return random_bits() % limit;
}

double random_uniform(void)
{
    return (double)(random_bits() >> 11) * 0x1p-53;
}

double random_normal(void)
{
    const double radius = sqrt(-2 * log(1 - random_uniform()));
    return radius * cos(2 * M_PI * random_uniform());
}

double random_wide(int spread)
{
    const double fraction = 1 + random_uniform();
    const double magnitude = ldexp(fraction, (int)random_below(2 * (size_t)spread + 1) - spread);
    return random_below(2) ? magnitude : -magnitude;
}

void shuffle(void *items, size_t count, size_t size)
{
    for (size_t i = count; i > 1; i--) {
        char *a = (char *)items + (i - 1) * size, *b = (char *)items + random_below(i) * size;
        for (size_t byte = 0; byte < size; byte++) {
            const char kept = a[byte];
            a[byte] = b[byte];
            b[byte] = kept;
        }
    }
}

void *test_array(size_t count, size_t size)
{
    static rt_arena arena;
    void *array = rt_arena_array(current_trial ? &trial_arena : &arena, count, size);
    if (!array)
        abort();
    return array;
}

const rt_context *test_context(rt_execution execution)
{
    rt_context *made = NULL, *kept = ARRAY(rt_context, 1);
    execution.size = sizeof execution;
    assert_ok(rt_context_create(&made, &execution));
    *kept = *made;
    kept->execution.collective = &kept->collective;
    kept->traffic = ARRAY(rt_traffic, 1);
    kept->cancelled = ARRAY(bool, 1);
    rt_context_free(made);
    return kept;
}

const rt_context *random_context(void)
{
    rt_execution execution = {0};
    execution.threads = 1 + (int)random_below(4);
    execution.schedule = (rt_schedule)random_below(RT_SCHEDULE_OPENMP + 1);
    do
        execution.isa = (rt_isa)random_below(RT_ISA_COUNT);
    while (!rt_isa_available(execution.isa));
    return test_context(execution);
}

static char scratch_folder[] = "/tmp/reprotree-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *join(const char *folder, const char *name)
{
    char *path = ARRAY(char, PATH_MAX);
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

const char *scratch_path(const char *name)
{
    static bool made;
    if (!made) {
        cr_assert(mkdtemp(scratch_folder));
        atexit(remove_scratch_folder);
        made = true;
    }
    return join(scratch_folder, name);
}

const char *scratch_file(const char *name, const void *bytes, size_t length)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return path;
}

const char *outside_file(const char *name)
{
    const char *folder = getenv("REPROTREE_TEST_DATA");
    const char *path = join(folder ? folder : ".", name);
    if (!folder || access(path, R_OK) != 0)
        cr_skip_test("%s is not below REPROTREE_TEST_DATA", name);
    return path;
}

void scratch_text_below(const char *path, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(scratch_path(folder), 0755);
    }
    scratch_file(path, text, strlen(text));
}
