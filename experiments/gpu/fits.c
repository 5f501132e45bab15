/* Whole fits and predictions: on the GPU beside all of the CPU's cores, and on ever more cores. */
#include "runtime/messages/error.h"
#include "table/columns/storage.h"
#include "workloads.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Its count of cells and any rows of its entries as uint32, and then the cells as floats. */
static bool write_column(FILE *file, const rt_column *column, size_t rows)
{
    RT_SCOPED rt_arena scratch = {0};
    const uint32_t count = (uint32_t)rt_stored_cells(column, rows);
    float *cells = RT_NEW(&scratch, float, count);
    must(rt_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        cells[i] = (float)rt_stored_cell(column, i);
    return fwrite(&count, sizeof count, 1, file) == 1 &&
           (!column->sparse || fwrite(column->entry_rows, sizeof count, count, file) == count) &&
           fwrite(cells, sizeof *cells, count, file) == count;
}

/* For xgboost_fits.py: the label, and then each feature. Returns how those are stored. */
static json_t *leave_table(const rt_table *table, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.table", asked.tables, name);
    json_t *categories = json_array();
    FILE *file = fopen(path, "w");
    bool written = file && write_column(file, &table->label, table->rows);
    for (size_t f = 0; written && f < table->feature_count; f++) {
        written = write_column(file, &table->features[f], table->rows);
        if (table->features[f].categorical)
            json_array_append_new(categories, json_integer((json_int_t)f));
    }
    if (!file || fclose(file) != 0 || !written)
        must(RT_FAIL(RT_ERROR_FILE, "%s: %s", path, strerror(errno)));
    return json_pack("{sb so}", "sparse", table->features->sparse, "categories", categories);
}

static json_t *check_workload(const workload *w)
{
    const rt_table *table = table_of_workload(w);
    timed_fits sides[] = {{.context = context_of((rt_execution){0})}, {.context = gpu_with(0)}};
    const bool same = race_fits(sides, RT_COUNT_OF(sides), table, settings_of_workload(w));
    json_t *result = describe_workload(w);
    if (asked.tables)
        json_object_update_new(result, leave_table(table, w->name));
    json_object_update_new(result,
                           json_pack("{ss so s{so so}}", "fingerprint", sides->fingerprint,
                                     "same_bits", compared(same, w->name), "ms", "cpu",
                                     times_of_fits(&sides[0]), "cuda", times_of_fits(&sides[1])));
    release();
    return result;
}

static json_t *check_each(const workload *list)
{
    json_t *results = json_array();
    for (const workload *w = list; w->name; w++)
        json_array_append_new(results, check_workload(w));
    return results;
}

json_t *check_fits(void)
{
    return check_each(workloads());
}

json_t *check_shapes(void)
{
    return check_each(shapes());
}

/* On the first workload, with 1, 2, 4 and so on of the cores, and all of them. */
json_t *check_threads(void)
{
    enum { MOST_COUNTS = 12, ROUNDS = 20 };
    workload w = *workloads();
    w.rounds = w.rounds < ROUNDS ? w.rounds : ROUNDS;
    const int all = rt_context_execution(context_of((rt_execution){0}))->threads;
    timed_fits sides[MOST_COUNTS] = {0};
    size_t count = 0;
    for (int threads = 1; threads < all && count < MOST_COUNTS - 1; threads *= 2)
        sides[count++].context = context_of((rt_execution){.threads = threads});
    sides[count++].context = context_of((rt_execution){.threads = all});
    const bool same = race_fits(sides, count, table_of_workload(&w), settings_of_workload(&w));

    json_t *result = describe_workload(&w), *runs = json_array();
    for (timed_fits *s = sides; s < sides + count; s++)
        json_array_append_new(runs, json_pack("{si so}", "threads",
                                              rt_context_execution(s->context)->threads, "ms",
                                              times_of_fits(s)));
    json_object_update_new(
        result, json_pack("{so so}", "same_bits", compared(same, "thread counts"), "runs", runs));
    release();
    return result;
}
