#include "bench.h"

#include <stdio.h>

enum { ROWS = 100000, FEATURES = 28 };

typedef struct reading {
    const rt_context *context;
    char path[32];
    rt_read_options options;
} reading;

static void read_file(void *job)
{
    const reading *r = job;
    rt_table *table = NULL;
    must(rt_table_read(&table, r->context, (const char *[]){r->path}, 1, &r->options));
    rt_table_free(table);
}

void bench_table_reading(void)
{
    const rt_table *table = bench_table((rt_synthesis){.rows = ROWS, .features = FEATURES});
    for (int libsvm = 0; libsvm < 2; libsvm++) {
        FILE *file = tmpfile();
        must(file ? RT_OK : RT_ERROR_FILE);
        for (size_t cell = 0; cell < (size_t)ROWS * FEATURES; cell++) {
            const size_t f = cell % FEATURES;
            double value;
            rt_column_read(&value, rt_table_feature(table, f), cell / FEATURES, 1);
            if (libsvm && f)
                fprintf(file, "%zu:", f);
            fprintf(file, "%.6f%c", value, f + 1 == FEATURES ? '\n' : libsvm ? ' ' : ',');
        }
        fflush(file);
        reading r = {bench_context((rt_execution){0}),
                     "",
                     {.size = sizeof r.options, .label = libsvm ? NULL : "0"}};
        snprintf(r.path, sizeof r.path, "/dev/fd/%d", fileno(file));
        measure("Reading", libsvm ? "LibSVM" : "CSV", "cell", (size_t)ROWS * FEATURES, read_file,
                &r);
        fclose(file);
    }
}
