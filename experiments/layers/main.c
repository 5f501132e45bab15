#include "bench.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPEATS = 7, MOST_KEPT = 64 };

static rt_arena arena;
static rt_context *contexts[MOST_KEPT];
static rt_table *tables[MOST_KEPT];
static size_t context_count, table_count;

void must(rt_status status)
{
    if (status != RT_OK) {
        fprintf(stderr, "bench_layers: %s\n", rt_error_message());
        exit(2);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void measure(const char *what, const char *variant, const char *unit, size_t count,
             void (*run)(void *job), void *job)
{
    double ns[REPEATS];
    run(job); /* to touch its memory */
    for (size_t i = 0; i < REPEATS; i++) {
        const double start = omp_get_wtime();
        run(job);
        ns[i] = (omp_get_wtime() - start) * 1e9 / (double)count;
    }
    qsort(ns, REPEATS, sizeof *ns, ascending);
    printf("| %s | %s | %s | %.3g (%.3g to %.3g) |\n", what, variant, unit, ns[REPEATS / 2], ns[0],
           ns[REPEATS - 1]);
    fflush(stdout);
}

void *bench_array(size_t count, size_t size)
{
    void *array = rt_arena_array(&arena, count, size);
    must(rt_arena_status(&arena));
    return array;
}

const rt_context *bench_context(rt_execution execution)
{
    execution.size = sizeof execution;
    execution.threads = execution.threads ? execution.threads : 1;
    must(rt_context_create(&contexts[context_count], &execution));
    return contexts[context_count++];
}

const rt_table *bench_table(rt_synthesis synthesis)
{
    synthesis.size = sizeof synthesis;
    must(rt_table_generate(&tables[table_count], bench_context((rt_execution){0}), &synthesis));
    return tables[table_count++];
}

static void release_all(void)
{
    while (table_count)
        rt_table_free(tables[--table_count]);
    while (context_count)
        rt_context_free(contexts[--context_count]);
    rt_arena_release(&arena);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } layers[] = {{"runtime", bench_runtime},
                  {"table", bench_table_reading},
                  {"hist", bench_hist},
                  {"split", bench_split},
                  {"tree", bench_tree}};

    printf("%s\n\n| Kernel | Variant | Unit | ns |\n|---|---|---|---|\n", rt_machine()->processor);
    int found = 0;
    for (size_t l = 0; l < RT_COUNT_OF(layers); l++) {
        bool wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            wanted = wanted || !strcmp(argv[i], layers[l].name);
        if (wanted)
            layers[l].run();
        release_all();
        found += wanted;
    }
    if (found >= argc - 1)
        return 0;
    fputs("bench_layers: the layers are runtime, table, hist, split and tree\n", stderr);
    return 2;
}
