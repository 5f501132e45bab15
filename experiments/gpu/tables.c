/* The workloads' tables. They have the shapes of those in docs/performance.md, but other values. */
#include "tree/data/random_rule.h"
#include "workloads.h"

#include <math.h>

enum { CATEGORIES = 10, LEVELLED = 5, MOST_LEVELS = 30000, ROW_WORDS = 100, TELLING = 40 };

static double uniform(size_t row, size_t stream)
{
    return (double)(rt_philox(1, row, stream) >> 11) * 0x1p-53;
}

/* Below `count`, with chances near 1 / (1 + the result). */
static size_t zipf(size_t row, size_t stream, size_t count)
{
    return (size_t)pow((double)count + 1, uniform(row, stream)) - 1;
}

static bool is_levelled(const workload *w, size_t f)
{
    return w->kind == MANY_LEVELS && f + LEVELLED >= w->features;
}

static double cell_of(const workload *w, size_t row, size_t f)
{
    const size_t each = w->features / CATEGORIES;
    switch (w->kind) {
    case SMALL_INTEGERS:
        return floor(uniform(row, f) * (double)(2 + f % 8));
    case INDICATORS:
        return zipf(row, f / each, each) == f % each;
    case WORDS:
        return uniform(row, f) * (double)(f + 1) * log((double)w->features) < ROW_WORDS
                   ? uniform(row, w->features + f)
                   : 0;
    default:
        return is_levelled(w, f) ? (double)zipf(row, f, MOST_LEVELS >> 3 * (w->features - 1 - f))
                                 : uniform(row, f);
    }
}

static rt_column column_of(const float *cells)
{
    return (rt_column){
        .size = sizeof(rt_column), .type = RT_FLOAT32, .cells = cells, .stride = sizeof *cells};
}

static rt_column sparse_column_of(const float *cells, size_t rows)
{
    size_t entries = 0;
    for (size_t row = 0; row < rows; row++)
        entries += cells[row] != 0;
    float *values = host_array(entries, sizeof *values);
    uint32_t *entry_rows = host_array(entries, sizeof *entry_rows);
    rt_column column = column_of(values);
    for (size_t row = 0; row < rows; row++) {
        if (cells[row] != 0) {
            values[column.entries] = cells[row];
            entry_rows[column.entries++] = (uint32_t)row;
        }
    }
    column.sparse = true;
    column.entry_rows = entry_rows;
    return column;
}

const rt_table *table_of_workload(const workload *w)
{
    if (w->kind == CONTINUOUS)
        return table_of(
            (rt_synthesis){.objective = w->objective, .rows = w->rows, .features = w->features});
    rt_table *table = empty_table(w->rows);
    float *labels = host_array(w->rows, sizeof *labels), *cells = NULL;
    for (size_t f = 0; f < w->features; f++) {
        cells = cells && w->kind == WORDS ? cells : host_array(w->rows, sizeof *cells);
#pragma omp parallel for
        for (size_t row = 0; row < w->rows; row++) {
            cells[row] = (float)cell_of(w, row, f);
            labels[row] +=
                f < TELLING && cells[row] != 0 ? (float)sin(cells[row] * (double)(f + 1)) : 0;
        }
        rt_column column = w->kind == WORDS ? sparse_column_of(cells, w->rows) : column_of(cells);
        column.categorical = is_levelled(w, f);
        must(rt_table_add(table, RT_FEATURE, &column));
    }
    double mean = 0;
    for (size_t row = 0; row < w->rows; row++)
        mean += labels[row] / (double)w->rows;
    for (size_t row = 0; row < w->rows; row++)
        labels[row] = labels[row] + uniform(row, 2 * w->features) - 0.5 > mean;
    const rt_column label = column_of(labels);
    must(rt_table_add(table, RT_LABEL, &label));
    return table;
}
