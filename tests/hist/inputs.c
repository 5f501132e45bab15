#include "inputs.h"

#include "runtime/loops.h"

#include <stdlib.h>

typedef enum column_kind {
    NORMAL,
    UNIFORM,
    INTEGERS,
    WIDELY_SPREAD,
    SUBNORMAL,
    ULP_NEIGHBOURS,
    CLUSTERS,
    GEOMETRIC, /* each value half as common as the last, so they turn heavy a few at a time */
    EXTREMES,
    COLUMN_KINDS
} column_kind;

static const double extremes[] = {INFINITY, -INFINITY, DBL_MAX,    -DBL_MAX,  0.0,
                                  -0.0,     0x1p-1074, -0x1p-1074, 0x1p-1073, DBL_MIN};

static double draw(column_kind kind, double centre, size_t distinct)
{
    const double index = (double)random_below(distinct);
    switch (kind) {
    case NORMAL:
        return random_normal();
    case UNIFORM:
        return centre * random_uniform();
    case INTEGERS:
        return index - floor((double)distinct / 3);
    case WIDELY_SPREAD:
        return random_in_binades(0, 2046);
    case SUBNORMAL:
        return (one_in(2) ? index : -index) * 0x1p-1074;
    case ULP_NEIGHBOURS:
        return centre + index * (nextafter(centre, INFINITY) - centre);
    case CLUSTERS:
        return ldexp(centre + centre * index * 0x1p-45, 9 * (int)random_below(4));
    case GEOMETRIC:
        return centre * __builtin_ctzll(random_bits() | UINT64_C(1) << 63);
    default:
        return extremes[random_below(rt_min(distinct, RT_COUNT_OF(extremes)))];
    }
}

/* Overwrites anything from one cell to nearly all of them. */
static void scatter(double *values, size_t rows, double value)
{
    for (size_t left = rows ? 1 + random_length(3 * rows) : 0; left > 0; left--)
        values[random_below(rows)] = value;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static int descending(const void *a, const void *b)
{
    return ascending(b, a);
}

static plain_column hostile_column(size_t rows)
{
    const column_kind kind = (column_kind)random_below(COLUMN_KINDS);
    const double centre = random_wide(30);
    const size_t distinct = 1 + random_length(2 * rows);
    const bool narrow = one_in(3);
    double *values = ARRAY(double, rows);
    for (size_t row = 0; row < rows; row++) {
        values[row] = draw(kind, centre, distinct);
        if (narrow)
            values[row] = (float)fmin(fmax(values[row], -FLT_MAX), FLT_MAX);
    }
    while (rows && one_in(3))
        scatter(values, rows, values[random_below(rows)]);
    while (one_in(4))
        scatter(values, rows, one_in(2) ? 0 : extremes[random_below(RT_COUNT_OF(extremes))]);
    if (one_in(4))
        qsort(values, rows, sizeof *values, one_in(2) ? ascending : descending);
    while (one_in(4))
        scatter(values, rows, one_in(2) ? NAN : -NAN);
    return (plain_column){values, 0};
}

const double *random_weights(size_t rows)
{
    const int spread = (int)random_length(1000);
    const bool counts = one_in(3);
    double *weights = ARRAY(double, rows);
    for (size_t row = 0; row < rows; row++)
        weights[row] = counts ? (double)(1 + random_below(3)) : fabs(random_wide(spread));
    return weights;
}

plain_table hostile_table(size_t rows, size_t features)
{
    plain_column *columns = ARRAY(plain_column, features);
    for (size_t f = 0; f < features; f++)
        columns[f] = one_in(10) ? random_discrete_column(rows, 1 + random_length(300), true)
                                : hostile_column(rows);
    return (plain_table){rows, features, columns, one_in(3) ? random_weights(rows) : NULL};
}

plain_table thinned(plain_table table)
{
    plain_column *columns = ARRAY(plain_column, table.features);
    for (size_t f = 0; f < table.features; f++) {
        columns[f] = table.columns[f];
        if (columns[f].levels)
            continue;
        const size_t kept_one_in = 1 + random_length(one_in(4) ? table.rows : 30);
        double *values = ARRAY(double, table.rows);
        for (size_t row = 0; row < table.rows; row++)
            values[row] = one_in(kept_one_in) ? columns[f].values[row] : 0;
        columns[f].values = values;
    }
    table.columns = columns;
    return table;
}

int random_max_bin(void)
{
    if (one_in(3))
        return 255 + (int)random_below(3);
    return one_in(12) ? RT_MAX_BINS : 2 + (int)random_length(one_in(6) ? RT_MAX_BINS - 2 : 300);
}

static size_t least_grid_bits(size_t rows)
{
    return 65 - (size_t)__builtin_clzll(rows | 1);
}

problem random_gradients(size_t rows)
{
    double *gradient = hostile_terms(rows), *hessian = hostile_terms(rows);
    const bool ordinary = one_in(3), unit_hessians = one_in(4);
    for (size_t row = 0; row < rows; row++) {
        if (ordinary) {
            gradient[row] = 2 * random_uniform() - 1;
            hessian[row] = random_uniform();
        }
        hessian[row] = unit_hessians ? 1 : fabs(hessian[row]);
    }
    const size_t least_bits = least_grid_bits(rows);
    const size_t bits = one_in(2) ? 0 : least_bits + random_below(63 - least_bits);
    return (problem){
        .table.rows = rows, .gradient = gradient, .hessian = hessian, .grid_bits = (int)bits};
}

problem random_problem(size_t rows, size_t features)
{
    problem made = random_gradients(rows);
    made.max_bin = one_in(2) ? 256 : random_max_bin();
    const bool all_numeric = one_in(2);
    plain_column *columns = ARRAY(plain_column, features);
    for (size_t f = 0; f < features; f++) {
        const size_t distinct = one_in(3) ? 254 + random_below(4) : 1 + random_length(1000);
        columns[f] = one_in(4) ? hostile_column(rows)
                               : random_discrete_column(rows, distinct, !all_numeric && one_in(3));
    }
    made.table = (plain_table){rows, features, columns, NULL};
    return made;
}

problem with_prerounded_floats(problem whole)
{
    whole.prerounded = true;
    whole.sums = one_in(2) ? RT_SUMS_FLOAT64 : RT_SUMS_FLOAT32;
    const size_t most = whole.sums == RT_SUMS_FLOAT64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    const size_t spare = most - least_grid_bits(whole.table.rows);
    whole.grid_bits = (int)(most - (one_in(2) ? 0 : random_length(spare)));
    return whole;
}

const rt_context **every_isa_and_threading(void)
{
    const rt_context **contexts = ARRAY(const rt_context *, 2 * RT_ISA_COUNT), **next = contexts;
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
        if (!rt_isa_available(isa))
            continue;
        rt_execution execution = {.isa = isa, .threads = 1};
        *next++ = test_context(execution);
        execution.threads = 2 + (int)random_below(6);
        execution.schedule = (rt_schedule)random_below(RT_SCHEDULE_OPENMP + 1);
        *next++ = test_context(execution);
    }
    return contexts;
}
