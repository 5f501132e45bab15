/* How far cells lie from the exact sums, and what the float controls give up. */
#include "hist/gradients/pair_rule.h"
#include "inputs.h"
#include "reference.h"

#include <reprosum_oracle.h>

/* The histogram of all rows, taken in the order of `list`. */
static const rt_pair *build_root(const pipeline *p, const uint32_t *list)
{
    const rt_histogram_task all = {.count = rt_table_rows(p->table)};
    assert_ok(rt_histograms_build(p->histograms, p->gradients, list, NULL, &all, 1));
    return read_slot(p, 0);
}

/* Raises `worst` to the segment's largest errors, as shares of their bounds. */
static void measure_segment(double worst[2], const pipeline *p, const rt_segment *segment,
                            const rt_pair *cells)
{
    const plain_table *table = &p->problem->table;
    const rt_gradient_summary *summary = rt_gradients_summary(p->gradients);
    size_t *homes = ARRAY(size_t, table->rows);
    double *g = ARRAY(double, table->rows), *h = ARRAY(double, table->rows);
    for (size_t row = 0; row < table->rows; row++)
        homes[row] = cell_of_row(table, segment, row);

    for (size_t c = segment->first_cell; c <= segment->first_cell + segment->bins; c++) {
        size_t m = 0;
        for (size_t row = 0; row < table->rows; row++) {
            if (homes[row] == c) {
                g[m] = p->gradient[row];
                h[m++] = p->hessian[row];
            }
        }
        const double errors[2] = {
            rs_oracle_grid_error(cells[c].gradient, summary->gradient_grid, g, m),
            rs_oracle_grid_error(cells[c].hessian, summary->hessian_grid, h, m)};
        const double bounds[2] = {(double)m / 2, (double)m};
        for (int k = 0; k < 2; k++) {
            assert_that(errors[k] <= bounds[k]);
            worst[k] = m ? fmax(worst[k], errors[k] / bounds[k]) : worst[k];
        }
    }
}

Test(accuracy, every_cell_is_within_its_bound_of_the_exact_sum)
{
    double worst[2] = {0};
    for_each_trial(150) {
        const problem whole = random_problem(random_length(5000), 3);
        pipeline p = started_pipeline(&whole, random_context(), 1);
        const rt_pair *cells = build_root(&p, NULL);
        for (size_t s = 0; s < rt_cuts_segments(p.cuts); s++)
            measure_segment(worst, &p, rt_cuts_segment(p.cuts, s), cells);
        pipeline_free(&p);
    }
    cr_log_info("the worst errors were %.4f of the bound for gradients, and %.4f for hessians",
                worst[0], worst[1]);
}

/* A million terms of 40 magnitudes in two bins, which float atomics add differently every time. */
static problem two_crowded_bins(rt_sum_type sums)
{
    enum { ROWS = 1000000 };
    double *x = ARRAY(double, ROWS), *gradient = ARRAY(double, ROWS), *ones = ARRAY(double, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = i >= ROWS / 2;
        gradient[i] = ldexp(i % 2 ? -1 : 1, (int)(i % 40)) / 3;
        ones[i] = 1;
    }
    plain_column *column = ARRAY(plain_column, 1);
    column->values = x;
    return (problem){
        .table = {ROWS, 1, column, NULL}, .gradient = gradient, .hessian = ones, .sums = sums};
}

Test(accuracy, crowded_bins_are_the_same_in_any_order_and_on_any_threads)
{
    const problem whole = two_crowded_bins(RT_SUMS_EXACT);
    const reference r = reference_of(&whole);
    const uint32_t *shuffled = random_order(whole.table.rows);
    rt_pair expected[3] = {0};
    add_rows(expected, &r, NULL, shuffled, whole.table.rows);
    for (int threads = 1; threads <= 7; threads += 3) {
        pipeline p = started_pipeline(&whole, test_context((rt_execution){.threads = threads}), 1);
        assert_same_cells(build_root(&p, NULL), expected, 3);
        assert_same_cells(build_root(&p, shuffled), expected, 3);
        pipeline_free(&p);
    }
}

Test(accuracy, crowded_bins_differ_by_order_under_the_float_controls)
{
    for (rt_sum_type sums = RT_SUMS_FLOAT64; sums <= RT_SUMS_FLOAT32; sums++) {
        const problem whole = two_crowded_bins(sums);
        pipeline p = started_pipeline(&whole, test_context((rt_execution){.threads = 1}), 1);
        const rt_pair *in_order = build_root(&p, NULL);
        const rt_pair *shuffled = build_root(&p, random_order(whole.table.rows));
        assert_that(in_order[0].gradient != shuffled[0].gradient ||
                    in_order[1].gradient != shuffled[1].gradient);
        pipeline_free(&p);
    }
}

Test(accuracy, the_float_controls_are_right_when_no_addition_rounds)
{
    for_each_trial(40) {
        const size_t rows = random_length(30000);
        problem whole = random_problem(rows, 1 + random_length(20));
        double *g = ARRAY(double, rows), *h = ARRAY(double, rows);
        for (size_t row = 0; row < rows; row++) {
            g[row] = (double)random_below(201) - 100;
            h[row] = (double)random_below(100);
        }
        whole.gradient = g;
        whole.hessian = h;
        whole.grid_bits = 0;
        const reference r = reference_of(&whole);
        rt_pair *expected = ARRAY(rt_pair, r.cuts.cells);
        add_rows(expected, &r, NULL, identity_order(rows), rows);

        whole.sums = one_in(2) ? RT_SUMS_FLOAT64 : RT_SUMS_FLOAT32;
        pipeline p = started_pipeline(&whole, random_context(), 1);
        const rt_pair *cells = build_root(&p, one_in(2) ? random_order(rows) : NULL);
        for (size_t c = 0; c < r.cuts.cells; c++) {
            assert_same_bits(rt_sum_value(whole.sums, cells[c].gradient),
                             ldexp((double)expected[c].gradient, r.gradient.grid.exponent));
            assert_same_bits(rt_sum_value(whole.sums, cells[c].hessian),
                             ldexp((double)expected[c].hessian, r.hessian.grid.exponent));
        }
        pipeline_free(&p);
    }
}
