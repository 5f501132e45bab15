#include "bench.h"

enum { ROWS = 50000, FEATURES = 28, NODES = 64 };

typedef struct job {
    rt_splitter *splitter;
    const rt_gradient_summary *summary;
    rt_split_node nodes[NODES];
} job;

static void evaluate(void *job_)
{
    const job *j = job_;
    rt_split splits[NODES];
    must(rt_splitter_evaluate(splits, j->splitter, j->summary, j->nodes, NODES));
}

static void bench_evaluator(const rt_table *table, rt_isa isa, rt_evaluator evaluator)
{
    const rt_context *context = bench_context((rt_execution){.isa = isa, .evaluator = evaluator});
    const bench_pool pool = open_pool(context, table, RT_SUMS_EXACT, NODES);
    job j = {.summary = rt_gradients_summary(pool.gradients)};
    for (size_t n = 0; n < NODES; n++) {
        j.nodes[n] = (rt_split_node){.slot = n, .total = j.summary->total};
        must(rt_histograms_build(pool.histograms, pool.gradients, NULL, NULL,
                                 &(rt_histogram_task){n, 0, ROWS}, 1));
    }
    const rt_split_options options = {sizeof options, .lambda = 1, .min_child_weight = 1};
    must(rt_splitter_create(&j.splitter, pool.histograms, &options));
    measure(evaluator == RT_EVALUATOR_DEVICE_WIDE ? "Device-wide evaluator"
                                                  : "Per-segment evaluator",
            rt_isa_name(isa), "bin", NODES * rt_cuts_cells(pool.cuts), evaluate, &j);
    rt_splitter_free(j.splitter);
    close_pool(&pool);
}

void bench_split(void)
{
    const rt_table *table = bench_table((rt_synthesis){.rows = ROWS, .features = FEATURES});
    for_each_isa(isa) {
        bench_evaluator(table, isa, RT_EVALUATOR_DEVICE_WIDE);
        bench_evaluator(table, isa, RT_EVALUATOR_PER_SEGMENT);
    }
}
