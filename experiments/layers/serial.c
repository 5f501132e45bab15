/* The part of a round that more cores would not speed up. The linker sends every shared loop
 * through here, so the product needs no clock of its own. */
#include "bench.h"
#include "runtime/threads/thread_pool.h"

#include <math.h>
#include <omp.h>

enum { ROUNDS = 30 };

static _Thread_local double shared_seconds;
static _Thread_local size_t shared_loops;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(rt_thread_pool_run) __real_rt_thread_pool_run, __wrap_rt_thread_pool_run;

void __wrap_rt_thread_pool_run(rt_thread_pool *threads, size_t items, rt_task *task, void *job)
{
    const double start = omp_get_wtime();
    __real_rt_thread_pool_run(threads, items, task, job);
    shared_seconds += omp_get_wtime() - start;
    shared_loops++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Words of a vocabulary, word k with odds of about 1 / k, and a label from the commonest. */
static const rt_table *text_table(void)
{
    enum { TEXTS = 20000, VOCABULARY = 30000, WORDS = 100, TELLING = 500 };
    float *labels = host_array(TEXTS, sizeof *labels);
    uint32_t *next = host_array(VOCABULARY + 1, sizeof *next);
    uint32_t *words = host_array((size_t)TEXTS * WORDS, sizeof *words);
    for (size_t i = 0; i < (size_t)TEXTS * WORDS; i++) {
        words[i] = (uint32_t)pow(VOCABULARY + 1, (double)(bench_random() >> 11) * 0x1p-53) - 1;
        next[words[i] + 1]++;
        labels[i / WORDS] += words[i] < TELLING ? (float)(words[i] % 3) - 1 : 0;
    }
    for (size_t word = 0; word < VOCABULARY; word++)
        next[word + 1] += next[word];
    uint32_t *rows = host_array((size_t)TEXTS * WORDS, sizeof *rows);
    float *cells = host_array((size_t)TEXTS * WORDS, sizeof *cells);
    size_t *entries = host_array(VOCABULARY, sizeof *entries);
    for (uint32_t i = 0; i < TEXTS * WORDS; i++) {
        const size_t e = next[words[i]] + entries[words[i]];
        if (entries[words[i]] && rows[e - 1] == i / WORDS)
            continue;
        rows[e] = i / WORDS;
        cells[e] = 1 + (float)(bench_random() % 100000);
        entries[words[i]]++;
    }

    rt_table *table = NULL;
    must(rt_table_create(&table, TEXTS));
    rt_column column = {sizeof column, .type = RT_FLOAT32, .cells = labels,
                        .stride = sizeof(float)};
    for (size_t row = 0; row < TEXTS; row++)
        labels[row] = labels[row] > -5;
    must(rt_table_add(table, RT_LABEL, &column));
    column.sparse = true;
    for (size_t word = 0; word < VOCABULARY; word++) {
        column.cells = cells + next[word];
        column.entry_rows = rows + next[word];
        column.entries = entries[word];
        must(rt_table_add(table, RT_FEATURE, &column));
    }
    return table;
}

static void measure_rounds(const char *workload, const rt_table *table, const rt_settings *settings)
{
    for (int threads = 2; threads <= 64; threads *= 32) {
        const rt_context *context = bench_context((rt_execution){.threads = threads});
        const bench_fit fit = open_fit(context, table, settings);
        shared_seconds = 0;
        shared_loops = 0;
        const double start = omp_get_wtime();
        for (size_t round = 0; round < ROUNDS; round++)
            must(rt_trainer_step(fit.trainer));
        const double all = omp_get_wtime() - start, serial = all - shared_seconds;
        print_line(json_pack("{s{ss si} s{s[f] s[f]} s{sI}}", "case", "workload", workload,
                             "threads", threads, "seconds", "round", all / ROUNDS, "serial",
                             serial / ROUNDS, "observed", "shared_loops",
                             (json_int_t)(shared_loops / ROUNDS)));
        close_fit(&fit);
    }
}

void bench_serial_share(void)
{
    const rt_settings *leafwise =
        settings_in((char[]){"max-depth=0 max-leaves=31 min-child-samples=20"});
    measure_rounds("tall",
                   table_of((rt_synthesis){.objective = "binary", .rows = 1000000, .features = 28}),
                   settings_in((char[]){"max-depth=8"}));
    measure_rounds("leaf-wise",
                   table_of((rt_synthesis){.objective = "binary", .rows = 100000, .features = 50}),
                   leafwise);
    measure_rounds("text", text_table(), leafwise);
}
