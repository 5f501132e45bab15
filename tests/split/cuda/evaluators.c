/* Both of a GPU's evaluators against the CPU's, with every kind of restriction. */
#include "batches.h"
#include "runtime/loops.h"
#include "support/gpu.h"

#include <string.h>

typedef struct restricted {
    batch batch;
    size_t segments;
    bool counted;
} restricted;

typedef struct outcome {
    rt_split *splits;
    double *thresholds;
    bool **apart;
    size_t *levels;
} outcome;

static restricted with_restrictions(const problem *whole, size_t nodes)
{
    restricted r = {.batch = random_batch(whole, random_options(), nodes), .counted = one_in(3)};
    batch *b = &r.batch;
    r.segments = whole->table.features;
    int8_t *directions = ARRAY(int8_t, r.segments);
    for (size_t s = 0; s < r.segments; s++)
        directions[s] = (int8_t)((int)random_below(3) - 1);
    b->options.monotone = one_in(3) ? directions : NULL;
    b->options.min_child_samples = r.counted ? 2 + random_length(30) : 0;
    for (size_t n = 0; n < nodes; n++) {
        rt_bounds *bounds = ARRAY(rt_bounds, 1);
        *bounds = (rt_bounds){-random_uniform(), one_in(2) ? INFINITY : random_uniform()};
        b->nodes[n].bounds = one_in(5) ? bounds : NULL;
        b->nodes[n].mask = n && one_in(4) ? b->nodes[n - 1].mask : b->nodes[n].mask;
    }
    return r;
}

static outcome evaluated(const restricted *r, const rt_context *context)
{
    const batch *b = &r->batch;
    pipeline p = built_pipeline(b, context);
    rt_split_options options = b->options;
    rt_gradients *ones = NULL;
    rt_histograms *counts = NULL;
    if (r->counted) {
        const size_t rows = b->problem->table.rows;
        double *terms = ARRAY(double, rows);
        for (size_t row = 0; row < rows; row++)
            terms[row] = 1;
        assert_ok(rt_gradients_create(&ones, context, rows, NULL));
        assert_ok(rt_gradients_set(ones, terms, terms));
        assert_ok(rt_histograms_create(&counts, context, p.matrix, b->count));
        assert_ok(rt_histograms_build(counts, ones, b->rows, NULL, b->tasks, b->count));
        options.counts = counts;
    }

    /* Every node is asked about twice, which is more than the splitter has made room for. */
    const size_t count = 2 * b->count;
    rt_split_node *nodes = ARRAY(rt_split_node, count);
    for (size_t n = 0; n < count; n++)
        nodes[n] = b->nodes[n % b->count];
    const outcome o = {ARRAY(rt_split, count), ARRAY(double, count), ARRAY(bool *, count),
                       ARRAY(size_t, count)};
    rt_splitter *splitter = NULL;
    assert_ok(rt_splitter_create(&splitter, p.histograms, &options));
    assert_ok(
        rt_splitter_evaluate(o.splits, splitter, rt_gradients_summary(p.gradients), nodes, count));
    for (size_t n = 0; n < count; n++) {
        if (o.splits[n].gain == 0)
            continue;
        const rt_segment *segment = rt_cuts_segment(p.cuts, o.splits[n].segment);
        o.levels[n] = segment->categorical ? segment->bins : 0;
        o.apart[n] = memcpy(ARRAY(bool, o.levels[n]), rt_split_levels(splitter, n), o.levels[n]);
        if (!segment->categorical)
            o.thresholds[n] = rt_settle_threshold(
                &(rt_split){.segment = o.splits[n].segment, .bin = o.splits[n].bin}, splitter, n);
    }
    rt_splitter_free(splitter);
    rt_histograms_free(counts);
    rt_gradients_free(ones);
    pipeline_free(&p);
    return o;
}

/* Returns how many nodes have a split. */
static size_t assert_twins(const problem *whole, size_t nodes, int block_threads)
{
    const restricted r = with_restrictions(whole, nodes);
    const outcome expected = evaluated(&r, random_context());
    size_t splits = 0;
    for (rt_evaluator e = RT_EVALUATOR_DEVICE_WIDE; e <= RT_EVALUATOR_PER_SEGMENT; e++) {
        const rt_execution execution = {.evaluator = e, .block_threads = block_threads};
        const outcome got = evaluated(&r, gpu_context(random_emulation(), execution));
        for (size_t n = 0; n < 2 * nodes; n++) {
            assert_same_split(&got.splits[n], &expected.splits[n]);
            assert_same_bits(got.thresholds[n], expected.thresholds[n]);
            assert_that(!got.levels[n] ||
                        memcmp(got.apart[n], expected.apart[n], got.levels[n]) == 0);
            splits += got.splits[n].gain > 0;
        }
    }
    return splits;
}

Test(cuda_evaluators, find_the_cpus_splits)
{
    size_t splits = 0;
    for_each_trial(60) {
        problem whole = random_problem(1000, 8, 300);
        whole.every_value = one_in(3);
        if (one_in(5)) {
            whole.sums = RT_SUMS_FLOAT64;
            whole.prerounded = true;
            whole.grid_bits = 0;
        }
        splits += assert_twins(&whole, 1 + random_length(6), 0);
    }
    assert_that(splits >= trials(60));
}

/* With 128 cells in a tile, the scan of the tiles has to take several turns itself. */
Test(cuda_evaluators, find_them_in_segments_that_span_many_tiles)
{
    size_t splits = 0;
    for_each_trial(3) {
        enum { ROWS = 6000 };
        plain_column columns[3];
        for (size_t f = 0; f < RT_COUNT_OF(columns); f++)
            columns[f] = random_discrete_column(ROWS, (size_t[]){5000, 3, 700}[f], f == 2);
        const problem whole = problem_on((plain_table){ROWS, 3, columns, NULL}, true);
        splits += assert_twins(&whole, 2, 32);
    }
    assert_that(splits > 0);
}

Test(cuda_evaluators, find_them_when_a_tile_holds_many_nodes)
{
    size_t splits = 0;
    for_each_trial(6) {
        const problem whole = problem_on(table_with_ties(600, 1 + random_below(2), 4), true);
        splits += assert_twins(&whole, 20 + random_below(30), 64);
    }
    assert_that(splits > 0);
}

Test(cuda_evaluators, find_none_with_no_segment_to_split)
{
    const problem whole = problem_on((plain_table){.rows = 5}, true);
    assert_that(assert_twins(&whole, 3, 0) == 0);
}
