/* A level's histograms on `tall`, with each kind of atomic. */
#include "hist/histograms/histograms.h"
#include "check.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    rt_rounding rounding;
} kinds[] = {
    {"integer", {.sums = RT_SUMS_EXACT}},
    {"pre-rounded double", {.sums = RT_SUMS_FLOAT64, .prerounded = true}},
    {"pre-rounded float", {.sums = RT_SUMS_FLOAT32, .prerounded = true}},
    {"plain double", {.sums = RT_SUMS_FLOAT64}},
    {"plain float", {.sums = RT_SUMS_FLOAT32}},
};
enum { KINDS = RT_COUNT_OF(kinds), REPRODUCIBLE_KINDS = 3 };

typedef struct job {
    pool pool;
    rt_histogram_batch batch;
} job;

static void build(void *job_)
{
    const job *j = job_;
    must(rt_histograms_build_batch(j->pool.histograms, &j->batch));
    must(rt_finish(j->pool.histograms->context));
}

/* The root reads its rows in place. */
static job job_of(pool p, tree_level l, const uint32_t *rows)
{
    return (job){p, {p.gradients, l.nodes > 1 ? rows : NULL, NULL, l.tasks, .count = l.nodes}};
}

static const rt_pair *built_cells(job *j)
{
    const size_t cells = rt_cuts_cells(j->pool.cuts);
    rt_pair *all = host_array(j->batch.count * cells, sizeof *all);
    build(j);
    for (size_t n = 0; n < j->batch.count; n++)
        must(rt_histograms_read(all + n * cells, j->pool.histograms, n));
    return all;
}

/* Reproducible kinds must have the cells of `twins`. The others are only compared with themselves.
 */
static json_t *check_level(const pool *pools, const pool *twins, tree_level l, size_t rows)
{
    const uint32_t *sent = device_array(l.rows, rows, sizeof *l.rows);
    const size_t bytes = l.nodes * rt_cuts_cells(pools->cuts) * sizeof(rt_pair);
    job jobs[KINDS];
    contender contenders[KINDS];
    json_t *same = json_object(), *repeats = json_object();
    for (size_t k = 0; k < KINDS; k++) {
        jobs[k] = job_of(pools[k], l, sent);
        contenders[k] = (contender){kinds[k].name, build, &jobs[k]};
        job other = k < REPRODUCIBLE_KINDS ? job_of(twins[k], l, l.rows) : jobs[k];
        const rt_pair *first = built_cells(&other);
        const bool equal = !memcmp(first, built_cells(&jobs[k]), bytes);
        if (k < REPRODUCIBLE_KINDS)
            json_object_set_new(same, kinds[k].name, compared(equal, "histograms"));
        else
            json_object_set_new(repeats, kinds[k].name, json_boolean(equal));
    }
    return json_pack("{si sI so so so}", "block_threads",
                     pools->histograms->context->execution.block_threads, "nodes",
                     (json_int_t)l.nodes, "same_bits", same, "repeats_itself", repeats, "ms",
                     race(contenders, KINDS));
}

json_t *check_histograms(void)
{
    static const int blocks[] = {256, 128, 512, 1024};
    const size_t rows = asked.small ? 1500 : 1000000, nodes = asked.small ? 3 : 64;
    const rt_table *table =
        table_of((rt_synthesis){.rows = rows, .features = asked.small ? 5 : 28});
    const int max_bin = asked.small ? 16 : 256;
    const tree_level levels[] = {level_of(rows, 1), level_of(rows, nodes)};
    pool pools[KINDS], twins[REPRODUCIBLE_KINDS];
    for (size_t k = 0; k < REPRODUCIBLE_KINDS; k++)
        twins[k] = pool_of(context_of((rt_execution){0}), table, max_bin, kinds[k].rounding, nodes);

    json_t *results = json_array();
    double worst = NAN;
    for (size_t b = 0; b < (asked.small ? 1 : RT_COUNT_OF(blocks)); b++) {
        for (size_t k = 0; k < KINDS; k++)
            pools[k] = pool_of(gpu_with(blocks[b]), table, max_bin, kinds[k].rounding, nodes);
        for (size_t l = 0; l < RT_COUNT_OF(levels); l++) {
            json_t *result = check_level(pools, twins, levels[l], rows);
            const json_t *ms = json_object_get(result, "ms");
            if (b == 0)
                worst = fmax(worst, median_of(ms, "integer") / median_of(ms, "plain double"));
            json_array_append_new(results, result);
        }
    }
    aim("integer histograms' time over plain doubles', at worst", worst, 1);
    release();
    return results;
}
