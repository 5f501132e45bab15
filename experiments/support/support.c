#include "support.h"

#include "split/splitter.h"
#include "tree/data/random_rule.h"
#include "tree/io/json_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rt_arena kept_objects; /* which releases the newest first */

void must(rt_status status)
{
    if (status != RT_OK) {
        fprintf(stderr, "error: %s\n", rt_error_message());
        exit(2);
    }
}

void print_line(json_t *value)
{
    rt_json_write(stdout, value, RT_JSON_COMPACT);
    putchar('\n');
    json_decref(value);
}

#define RELEASER(type)                                                                             \
    static void free_##type(void *object)                                                          \
    {                                                                                              \
        rt_##type##_free(object);                                                                  \
    }
RELEASER(context)
RELEASER(table)
RELEASER(settings)
RELEASER(cuts)
RELEASER(matrix)
RELEASER(gradients)
RELEASER(histograms)
RELEASER(splitter)

static void *kept(void *object, void (*free_object)(void *))
{
    must(rt_arena_adopt(&kept_objects, object, free_object));
    return object;
}

void release(void)
{
    rt_arena_release(&kept_objects);
}

const rt_context *context_of(rt_execution execution)
{
    rt_context *context = NULL;
    execution.size = sizeof execution;
    must(rt_context_create(&context, &execution));
    return kept(context, free_context);
}

const rt_table *table_of(rt_synthesis synthesis)
{
    rt_table *table = NULL;
    synthesis.size = sizeof synthesis;
    must(rt_table_generate(&table, context_of((rt_execution){0}), &synthesis));
    return kept(table, free_table);
}

static void print_warning(void *user, rt_severity severity, const char *text)
{
    (void)user;
    if (severity == RT_WARNING)
        fprintf(stderr, "warning: %s\n", text);
}

rt_table *empty_table(size_t rows)
{
    rt_table *table = NULL;
    must(rt_table_create(&table, rows));
    return kept(table, free_table);
}

const rt_table *table_in(const char *path, rt_read_options options)
{
    rt_table *table = NULL;
    options.size = sizeof options;
    must(rt_table_read(&table, context_of((rt_execution){.on_message = print_warning}), &path, 1,
                       &options));
    return kept(table, free_table);
}

const rt_settings *settings_in(char *words)
{
    rt_settings *settings = NULL;
    must(rt_settings_create(&settings, NULL));
    for (char *value; (value = strsep(&words, " \n"));) {
        const char *name = strsep(&value, "=");
        if (*name)
            must(rt_settings_set(settings, name, value ? value : ""));
    }
    return kept(settings, free_settings);
}

void *host_array(size_t count, size_t size)
{
    void *array = rt_arena_array(&kept_objects, count, size);
    must(rt_arena_status(&kept_objects));
    return array;
}

pool pool_of(const rt_context *context, const rt_table *table, int max_bin, rt_rounding rounding,
             size_t slots)
{
    const size_t rows = rt_table_rows(table);
    double *gradient = host_array(rows, sizeof *gradient),
           *hessian = host_array(rows, sizeof *hessian);
    rt_column_read(gradient, rt_table_label(table), 0, rows);
    for (size_t row = 0; row < rows; row++)
        hessian[row] = 1 / (1 + gradient[row] * gradient[row]);

    rt_cuts *cuts = NULL;
    rt_matrix *matrix = NULL;
    rt_gradients *gradients = NULL;
    rt_histograms *histograms = NULL;
    rounding.size = sizeof rounding;
    must(rt_cuts_compute(&cuts, context, table,
                         &(rt_cut_options){.size = sizeof(rt_cut_options), .max_bin = max_bin}));
    must(rt_matrix_create(&matrix, context, table, kept(cuts, free_cuts)));
    must(rt_histograms_create(&histograms, context, kept(matrix, free_matrix), slots));
    must(rt_gradients_create(&gradients, context, rows, &rounding));
    must(rt_gradients_set(kept(gradients, free_gradients), gradient, hessian));
    return (pool){cuts, matrix, gradients, kept(histograms, free_histograms), gradient, hessian};
}

rt_splitter *splitter_of(const rt_histograms *histograms)
{
    const rt_split_options options = {.size = sizeof options, .lambda = 1, .min_child_weight = 1};
    rt_splitter *splitter = NULL;
    must(rt_splitter_create(&splitter, histograms, &options));
    return kept(splitter, free_splitter);
}

tree_level level_of(size_t rows, size_t nodes)
{
    uint32_t *list = host_array(rows, sizeof *list);
    rt_histogram_task *tasks = host_array(nodes, sizeof *tasks);
    for (size_t row = 0; row < rows; row++)
        tasks[rt_philox(0, row, 0) % nodes].count++;
    for (size_t n = 0, first = 0; n < nodes; n++) {
        const size_t count = tasks[n].count;
        tasks[n] = (rt_histogram_task){n, first, 0};
        first += count;
    }
    for (size_t row = 0; row < rows; row++) {
        rt_histogram_task *task = &tasks[rt_philox(0, row, 0) % nodes];
        list[task->first + task->count++] = (uint32_t)row;
    }
    return (tree_level){list, tasks, nodes};
}

const rt_split_node *nodes_of(const pool *on_cpu, tree_level l)
{
    rt_split_node *nodes = host_array(l.nodes, sizeof *nodes);
    for (size_t n = 0; n < l.nodes; n++) {
        nodes[n].slot = n;
        for (size_t i = l.tasks[n].first; i < l.tasks[n].first + l.tasks[n].count; i++)
            nodes[n].total = rt_pair_add(RT_SUMS_EXACT, nodes[n].total,
                                         on_cpu->gradients->pairs.host[l.rows[i]]);
    }
    return nodes;
}

bool same_splits(const rt_split *a, const rt_split *b, size_t count)
{
    bool same = true;
    for (size_t n = 0; n < count; n++)
        same &= !rt_split_beats(&a[n], &b[n]) && !rt_split_beats(&b[n], &a[n]) &&
                !memcmp(&a[n].left, &b[n].left, sizeof(rt_pair));
    return same;
}
