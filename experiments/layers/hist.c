#include "bench.h"
#include "hist/histograms/histograms.h"

#include <math.h>
#include <string.h>

enum { ROWS = 1000000, FEATURES = 28, SPARSENESS = 8 };

typedef struct job {
    pool pool;
    const uint32_t *rows; /* NULL for all */
    size_t count;
} job;

static void set_gradients(void *job_)
{
    const job *j = job_;
    must(rt_gradients_set(j->pool.gradients, j->pool.gradient, j->pool.hessian));
}

static void check_rounding(const pool *p)
{
    const rt_gradient_summary *summary = rt_gradients_summary(p->gradients);
    for (size_t row = 0; row < ROWS; row++) {
        const rt_pair pair = p->gradients->pairs.host[row];
        check(pair.gradient == llrint(ldexp(p->gradient[row], -summary->gradient_grid.exponent)) &&
                  pair.hessian == llrint(ldexp(p->hessian[row], -summary->hessian_grid.exponent)),
              "a rounded pair");
    }
}

static void build(void *job_)
{
    const job *j = job_;
    must(rt_histograms_build(j->pool.histograms, j->pool.gradients, j->rows, NULL,
                             &(rt_histogram_task){0, 0, j->count}, 1));
}

static void check_histogram(const job *j)
{
    const size_t cells = rt_cuts_cells(j->pool.cuts);
    rt_pair *built = host_array(cells, sizeof *built), *plain = host_array(cells, sizeof *plain);
    must(rt_histograms_read(built, j->pool.histograms, 0));
    for (size_t f = 0; f < FEATURES; f++) {
        const uint8_t *bins = j->pool.matrix->columns[f].bins;
        rt_pair *own = plain + rt_cuts_segment(j->pool.cuts, f)->first_cell;
        for (size_t i = 0; i < j->count; i++) {
            const size_t row = j->rows ? j->rows[i] : i;
            own[bins[row]].gradient += j->pool.gradients->pairs.host[row].gradient;
            own[bins[row]].hessian += j->pool.gradients->pairs.host[row].hessian;
        }
    }
    check(memcmp(built, plain, cells * sizeof *built) == 0, "the histogram");
}

static void bench_build(const char *name, rt_isa isa, job j)
{
    build(&j);
    check_histogram(&j);
    measure((bench_case){name, "update", j.count * FEATURES, {.updates = 1}}, isa, build, &j);
}

void bench_histograms(void)
{
    uint32_t *scattered = host_array(ROWS, sizeof *scattered);
    for (uint32_t i = 0; i < ROWS / SPARSENESS; i++)
        scattered[i] = i * SPARSENESS + (uint32_t)(bench_random() % SPARSENESS);
    const rt_table *table = table_of((rt_synthesis){.rows = ROWS, .features = FEATURES});
    for_each_isa(isa) {
        const pool p =
            pool_of(bench_context((rt_execution){.isa = isa}), table, 0, (rt_rounding){0}, 1);
        check_rounding(&p);
        /* The pairs are copied in, and read once for the bounds and once to be rounded. */
        const bench_limit limit = {.bytes = 3 * sizeof(rt_pair)};
        measure((bench_case){"Grids and rounding", "row", ROWS, limit}, isa, set_gradients,
                &(job){.pool = p});
        bench_build("Histogram of all rows", isa, (job){p, NULL, ROWS});
        bench_build("Histogram of an eighth", isa, (job){p, scattered, ROWS / SPARSENESS});
    }
}
