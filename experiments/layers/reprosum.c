#include "bench.h"

enum { TERMS = 65536 };

static volatile double sink;

static void add_plainly(void *terms)
{
    double sum = 0;
    for (size_t i = 0; i < TERMS; i++)
        sum += ((const double *)terms)[i];
    sink = sum;
}

static void add_exactly(void *terms)
{
    rs_exact sum = {0};
    rs_exact_add(&sum, terms, TERMS, 1);
    sink = rs_exact_value(&sum);
}

static void find_bound(void *terms)
{
    rs_bound bound = {0};
    rs_bound_add(&bound, terms, TERMS, 1);
    sink = rs_exact_value(&bound.positive);
}

void bench_reprosum(void)
{
    double *terms = bench_array(TERMS, sizeof *terms);
    rt_column_read(terms, rt_table_feature(bench_table((rt_synthesis){.rows = TERMS}), 0), 0,
                   TERMS);
    measure("Sum of N(0,1)", "plain loop", "term", TERMS, add_plainly, terms);
    measure("Sum of N(0,1)", "exact", "term", TERMS, add_exactly, terms);
    measure("Bound of a grid", "", "term", TERMS, find_bound, terms);
}
