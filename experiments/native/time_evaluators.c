/* usage: time_evaluators TABLE.npy LABEL MAX_BIN DEPTH THREADS TURNS
 *
 * Times both split evaluators on one level of a tree, once they have found the same splits. Prints
 * a line of JSON. */
#include "runtime/messages/error.h"
#include "split/splitter.h"
#include "support.h"

#include <omp.h>
#include <stdlib.h>

enum { TABLE = 1, LABEL, MAX_BIN, DEPTH, THREADS, TURNS, ARGUMENTS };

static const double turn_seconds = 0.02;

typedef struct job {
    pool pool;
    rt_splitter *splitter;
    const rt_split_node *nodes;
    size_t count;
    rt_split *splits;
} job;

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static job job_on(rt_execution execution, const rt_table *table, int max_bin, tree_level l)
{
    const pool p = pool_of(context_of(execution), table, max_bin, (rt_rounding){0}, l.nodes);
    must(rt_histograms_build(p.histograms, p.gradients, l.rows, NULL, l.tasks, l.nodes));
    return (job){p, splitter_of(p.histograms), nodes_of(&p, l), l.nodes,
                 host_array(l.nodes, sizeof(rt_split))};
}

static double seconds_for_one(const job *j)
{
    const double start = omp_get_wtime();
    for (int calls = 1;; calls++) {
        must(rt_splitter_evaluate(j->splits, j->splitter, rt_gradients_summary(j->pool.gradients),
                                  j->nodes, j->count));
        const double seconds = omp_get_wtime() - start;
        if (seconds >= turn_seconds)
            return seconds / calls;
    }
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS)
        must(RT_FAIL(RT_ERROR_ARGUMENT, "this program is for experiments/run"));
    const rt_table *table = table_in(argv[TABLE], (rt_read_options){.label = argv[LABEL]});
    const tree_level l = level_of(rt_table_rows(table), (size_t)1 << number(argv[DEPTH]));
    const rt_evaluator evaluators[] = {RT_EVALUATOR_PER_SEGMENT, RT_EVALUATOR_DEVICE_WIDE};
    job jobs[2];
    for (size_t e = 0; e < 2; e++) {
        const rt_execution execution = {.threads = number(argv[THREADS]),
                                        .evaluator = evaluators[e]};
        jobs[e] = job_on(execution, table, number(argv[MAX_BIN]), l);
        seconds_for_one(&jobs[e]);
    }
    if (!same_splits(jobs[0].splits, jobs[1].splits, l.nodes)) {
        fputs("error: the evaluators chose different splits\n", stderr);
        return 1;
    }

    json_t *seconds[] = {json_array(), json_array()};
    for (int turn = 0; turn < number(argv[TURNS]); turn++)
        for (size_t e = 0; e < 2; e++)
            json_array_append_new(seconds[e], json_real(seconds_for_one(&jobs[e])));
    print_line(json_pack(
        "{s{sI sI sf} s{so so}}", "bits", "cells", (json_int_t)rt_cuts_cells(jobs[0].pool.cuts),
        "most_bins", (json_int_t)jobs[0].splitter->most_bins, "first_gain", jobs[0].splits[0].gain,
        "seconds", "per-segment", seconds[0], "device-wide", seconds[1]));
    return 0;
}
