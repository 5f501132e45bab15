#include "reference.h"

#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide;

reference_steps round_to_steps(const double *x, size_t count, int bits, rt_grid_bound bound,
                               bool keep_positive)
{
    reference_steps r = {.steps = ARRAY(int64_t, count)};
    const rs_options options = {.size = sizeof options,
                                .bound = bound == RT_GRID_BOUND_LARGEST ? RS_BOUND_LARGEST
                                                                        : RS_BOUND_SIGNS,
                                .grid_bits = bits ? bits : RS_MAX_GRID_BITS,
                                .threads = 1};
    assert_that(rs_grid_for(&r.grid, rs_doubles(x, count), &options) == RS_OK);
    const int shift = 61 - 2 * r.grid.bits;
    int64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double unrounded = ldexp(x[i], -r.grid.exponent);
        r.steps[i] = llrint(unrounded);
        r.steps[i] += keep_positive && x[i] > 0 && r.steps[i] == 0;
        r.total += r.steps[i];
        r.faint += x[i] != 0 && fabs(unrounded) < 1;
        squares += llrint(ldexp(unrounded * unrounded, shift));
    }
    r.squares = ldexp((double)squares, -shift);
    return r;
}

/* ---- Cuts ---- */

typedef struct distinct_value {
    double value;
    int64_t weight;
    bool heavy, ends_bin;
} distinct_value;

static int by_value(const void *a, const void *b)
{
    const double x = ((const distinct_value *)a)->value, y = ((const distinct_value *)b)->value;
    return (x > y) - (x < y);
}

static size_t list_distinct(distinct_value *list, const double *values, const int64_t *weights,
                            size_t rows)
{
    size_t present = 0, count = 0;
    for (size_t row = 0; row < rows; row++)
        if (!isnan(values[row]))
            list[present++] = (distinct_value){.value = values[row] == 0 ? 0 : values[row],
                                               .weight = weights ? weights[row] : 1};
    qsort(list, present, sizeof *list, by_value);
    for (size_t i = 0; i < present; i++) {
        if (count && list[count - 1].value == list[i].value)
            list[count - 1].weight += list[i].weight;
        else
            list[count++] = list[i];
    }
    return count;
}

static void mark_bin_ends(distinct_value *list, size_t count, int64_t bins)
{
    int64_t light = 0;
    for (int64_t newly_heavy = 1; newly_heavy; bins -= newly_heavy) {
        light = newly_heavy = 0;
        for (size_t i = 0; i < count; i++)
            light += list[i].heavy ? 0 : list[i].weight;
        for (size_t i = 0; i < count; i++) {
            if (!list[i].heavy && (wide)list[i].weight * bins >= light) {
                list[i].heavy = list[i].ends_bin = true;
                newly_heavy++;
            }
        }
    }
    int64_t through = 0, j = 1;
    for (size_t i = 0; i < count; i++) {
        if (list[i].heavy)
            continue;
        through += list[i].weight;
        for (; j <= bins && (wide)through * bins >= (wide)j * light; j++)
            list[i].ends_bin = true;
    }
}

static void cut_numeric(rt_segment *segment, const double *values, const int64_t *weights,
                        size_t rows, int max_bin)
{
    distinct_value *list = ARRAY(distinct_value, rows);
    const size_t count = list_distinct(list, values, weights, rows);
    if (max_bin != EVERY_VALUE)
        mark_bin_ends(list, count, max_bin - (segment->has_missing && max_bin > 2));

    double *thresholds = ARRAY(double, count);
    for (size_t i = 0; i + 1 < count; i++) {
        const double a = list[i].value, b = list[i + 1].value, t = a / 2 + b / 2;
        if (list[i].ends_bin || max_bin == EVERY_VALUE)
            thresholds[segment->bins++] = a <= t && t < b ? t : a;
    }
    if (count)
        thresholds[segment->bins++] = INFINITY;
    segment->thresholds = thresholds;
    if (max_bin != EVERY_VALUE)
        return;
    double *bin_values = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        bin_values[i] = list[i].value;
    segment->values = bin_values;
}

reference_cuts cut_by_sorting(const plain_table *table, int max_bin)
{
    const int64_t *weights =
        table->weights
            ? round_to_steps(table->weights, table->rows, 62, RT_GRID_BOUND_SIGNS, true).steps
            : NULL;
    reference_cuts cuts = {.segments = ARRAY(rt_segment, table->features)};
    for (size_t f = 0; f < table->features; f++) {
        const plain_column *column = &table->columns[f];
        rt_segment segment = {.feature = f,
                              .first_cell = cuts.cells,
                              .bins = column->levels,
                              .categorical = column->levels != 0};
        for (size_t row = 0; row < table->rows; row++)
            segment.has_missing |= isnan(column->values[row]) != 0;
        if (!segment.categorical)
            cut_numeric(&segment, column->values, weights, table->rows, max_bin ? max_bin : 256);
        if (segment.bins + segment.has_missing >= 2) {
            cuts.segments[cuts.count++] = segment;
            cuts.cells += segment.bins + 1;
        }
    }
    return cuts;
}

void assert_same_cuts(const rt_cuts *cuts, reference_cuts expected)
{
    assert_that(rt_cuts_segments(cuts) == expected.count);
    for (size_t s = 0; s < expected.count; s++) {
        const rt_segment *got = rt_cuts_segment(cuts, s), *want = &expected.segments[s];
        assert_that(got->size == sizeof *got);
        assert_that(got->feature == want->feature && got->first_cell == want->first_cell);
        assert_that(got->categorical == want->categorical && got->has_missing == want->has_missing);
        cr_assert_eq(got->bins, want->bins, "feature %zu has %zu bins, not %zu (%s)", want->feature,
                     got->bins, want->bins, replay());
        for (size_t bin = 0; !want->categorical && bin < want->bins; bin++)
            assert_same_bits(got->thresholds[bin], want->thresholds[bin]);
        assert_that(!got->values == !want->values);
        for (size_t bin = 0; want->values && bin < want->bins; bin++)
            assert_same_bits(got->values[bin], want->values[bin]);
    }
    assert_that(rt_cuts_cells(cuts) == expected.cells);
}

/* ---- Histograms ---- */

size_t cell_of_row(const plain_table *table, const rt_segment *segment, size_t row)
{
    const double value = table->columns[segment->feature].values[row];
    if (isnan(value))
        return segment->first_cell + segment->bins;
    if (segment->categorical)
        return segment->first_cell + (size_t)value;
    size_t low = 0, high = segment->bins - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (segment->thresholds[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return segment->first_cell + low;
}

reference reference_of(const problem *whole)
{
    const size_t rows = whole->table.rows;
    const int max_bin = whole->every_value ? EVERY_VALUE : whole->max_bin;
    return (reference){&whole->table, whole->sums, cut_by_sorting(&whole->table, max_bin),
                       round_to_steps(whole->gradient, rows, whole->grid_bits, whole->bound, false),
                       round_to_steps(whole->hessian, rows, whole->grid_bits, whole->bound, true)};
}

static int64_t as_sum(rt_sum_type type, int64_t steps)
{
    if (type == RT_SUMS_EXACT)
        return steps;
    if (llabs(steps) > INT64_C(1) << (type == RT_SUMS_FLOAT64 ? DBL_MANT_DIG : FLT_MANT_DIG))
        cr_assert_fail("a sum of %" PRId64 " steps is past its type (%s)", steps, replay());
    int64_t bits = 0;
    if (type == RT_SUMS_FLOAT64) {
        memcpy(&bits, &(double){(double)steps}, sizeof(double));
    } else {
        memcpy(&bits, &(float){(float)steps}, sizeof(float));
    }
    return bits;
}

rt_pair *as_sums(const reference *r, const rt_pair *cells, size_t count)
{
    rt_pair *sums = ARRAY(rt_pair, count);
    for (size_t c = 0; c < count; c++)
        sums[c] = (rt_pair){as_sum(r->sums, cells[c].gradient), as_sum(r->sums, cells[c].hessian)};
    return sums;
}

void assert_same_summary(const rt_gradient_summary *got, const reference *expected)
{
    const reference_steps *g = &expected->gradient, *h = &expected->hessian;
    assert_that(got->size == sizeof *got);
    assert_that(got->sums == expected->sums && got->rows == expected->table->rows);
    assert_that(got->gradient_grid.exponent == g->grid.exponent);
    assert_that(got->hessian_grid.exponent == h->grid.exponent);
    assert_that(got->gradient_grid.bits == g->grid.bits && got->hessian_grid.bits == h->grid.bits);
    assert_same_cells(&got->total, as_sums(expected, &(rt_pair){g->total, h->total}, 1), 1);
    assert_that(got->faint_gradients == g->faint && got->faint_hessians == h->faint);
    if (got->sums == RT_SUMS_EXACT)
        assert_same_bits(got->noise, h->total ? g->squares / (double)h->total : 0);
}

void add_rows(rt_pair *cells, const reference *r, const bool *mask, const uint32_t *rows,
              size_t count)
{
    for (size_t s = 0; s < r->cuts.count; s++) {
        for (size_t i = 0; i < count && (!mask || mask[s]); i++) {
            rt_pair *cell = &cells[cell_of_row(r->table, &r->cuts.segments[s], rows[i])];
            cell->gradient += r->gradient.steps[rows[i]];
            cell->hessian += r->hessian.steps[rows[i]];
        }
    }
}

void assert_same_cells(const rt_pair *got, const rt_pair *expected, size_t count)
{
    for (size_t c = 0; c < count; c++)
        if (got[c].gradient != expected[c].gradient || got[c].hessian != expected[c].hessian)
            cr_assert_fail("cell %zu of %zu is (%" PRId64 ", %" PRId64 "), not (%" PRId64
                           ", %" PRId64 ") (%s)",
                           c, count, got[c].gradient, got[c].hessian, expected[c].gradient,
                           expected[c].hessian, replay());
}
