#include "bench.h"
#include "hist/histograms/histograms.h"

#include <stdlib.h>

enum { ROWS = 1000000, FEATURES = 28, BINS = 256, CHECKED_ONE_IN = 9 };

typedef struct job {
    const rt_context *context;
    const rt_table *table;
    rt_cuts *cuts;
    rt_matrix *matrix;
} job;

static void cut(void *job_)
{
    job *j = job_;
    rt_cuts_free(j->cuts);
    must(rt_cuts_compute(&j->cuts, j->context, j->table, NULL));
}

static void bin(void *job_)
{
    job *j = job_;
    rt_matrix_free(j->matrix);
    must(rt_matrix_create(&j->matrix, j->context, j->table, j->cuts));
}

/* No value is heavy, so the bins end at even quantiles. */
static void check_cuts(const job *j, size_t feature, double *sorted)
{
    rt_column_read(sorted, rt_table_feature(j->table, feature), 0, ROWS);
    qsort(sorted, ROWS, sizeof *sorted, ascending);
    const rt_segment *segment = rt_cuts_segment(j->cuts, feature);
    check(segment->bins == BINS, "the number of bins");
    for (size_t b = 0; b + 1 < BINS; b++) {
        const size_t last = rt_ceil_div((b + 1) * ROWS, BINS) - 1;
        size_t next = last + 1;
        while (sorted[next] == sorted[last])
            next++;
        check(same_bits(segment->thresholds[b], rt_threshold_between(sorted[last], sorted[next])),
              "a threshold");
    }
}

static void check_bins(const job *j, size_t feature)
{
    const double *thresholds = rt_cuts_segment(j->cuts, feature)->thresholds;
    const uint8_t *bins = j->matrix->columns[feature].bins;
    for (size_t row = 0; row < ROWS; row++) {
        const double x = cell_of(j->table, feature, row);
        check(x <= thresholds[bins[row]] && (bins[row] == 0 || x > thresholds[bins[row] - 1]) &&
                  j->matrix->by_row[row * j->matrix->row_bytes + feature] == bins[row],
              "a bin");
    }
}

void bench_cuts(void)
{
    const size_t cells = (size_t)ROWS * FEATURES;
    const rt_table *table = table_of((rt_synthesis){.rows = ROWS, .features = FEATURES});
    const double cell_bytes = sizeof(double);
    double *sorted = host_array(ROWS, sizeof *sorted);
    for_each_isa(isa) {
        job j = {.context = bench_context((rt_execution){.isa = isa}), .table = table};
        cut(&j);
        for (size_t f = 0; f < FEATURES; f += CHECKED_ONE_IN)
            check_cuts(&j, f, sorted);
        measure((bench_case){"Exact cuts", "cell", cells, {.bytes = cell_bytes}}, isa, cut, &j);
        bin(&j);
        for (size_t f = 0; f < FEATURES; f += CHECKED_ONE_IN)
            check_bins(&j, f);
        measure((bench_case){"Binning", "cell", cells, {.bytes = cell_bytes + 2}}, isa, bin, &j);
        rt_matrix_free(j.matrix);
        rt_cuts_free(j.cuts);
    }
}
