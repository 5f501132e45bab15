/* A node is halved again and again, and each child leaves its parent as it is built. */
#include "hist/gradients/pair_rule.h"
#include "hist/histograms/histograms.h"
#include "inputs.h"
#include "reference.h"

enum { ROWS = 3000, FEATURES = 150, SLOTS = 6 };

/* Columns of every density up to a fifth, with values of both signs, repeats and missing ones. */
static problem sparse_problem(void)
{
    problem whole = random_gradients(ROWS);
    plain_column *columns = ARRAY(plain_column, FEATURES);
    for (size_t f = 0; f < FEATURES; f++) {
        double *values = ARRAY(double, ROWS);
        const size_t odds = f % 30 ? 5 + random_length(f % 2 ? 5 : ROWS) : 1;
        for (size_t row = 0; row < ROWS; row++)
            if (one_in(odds))
                values[row] = f % 3 == 0 && one_in(9) ? NAN : round(300 * random_normal());
        columns[f].values = values;
    }
    whole.table = (plain_table){ROWS, FEATURES, columns, NULL};
    return one_in(3) ? with_prerounded_floats(whole) : whole;
}

/* A slot has a segment's true cells, unless it was right to drop them. Returns how many it did. */
static size_t check_slot(const pipeline *p, const reference *r, const rt_histogram_batch *batch,
                         rt_histogram_task node, size_t least_entries)
{
    rt_pair *steps = ARRAY(rt_pair, r->cuts.cells);
    add_rows(steps, r, batch->mask, batch->rows + node.first, node.count);
    const rt_pair *expected = as_sums(r, steps, r->cuts.cells), *got = read_slot(p, node.slot);
    size_t dropped = 0;
    for (size_t s = 0; s < r->cuts.count; s++) {
        const size_t first = r->cuts.segments[s].first_cell, cells = r->cuts.segments[s].bins + 1;
        const rt_bin_column *column = &p->matrix->columns[s];
        int64_t of_entries = 0;
        for (size_t bin = 0; bin < cells; bin++)
            of_entries += bin == column->zero_bin ? 0 : steps[first + bin].hessian;
        const bool useless =
            (double)of_entries < batch->least_hessian || column->count < least_entries;
        const bool kept = rt_segment_cells(p->histograms, node.slot, s).at;
        assert_that(kept != (p->matrix->packed && column->sparse && useless));
        if (kept)
            assert_same_cells(got + first, expected + first, cells);
        dropped += !kept;
    }
    return dropped;
}

Test(packed, slots_hold_the_true_cells_of_every_segment_that_may_split)
{
    size_t dropped = 0, packed = 0;
    for_each_trial(20) {
        const problem whole = sparse_problem();
        const reference r = reference_of(&whole);
        const rt_context *context = random_context();
        const rt_packing packing = {!one_in(4), random_below(10)};
        pipeline p = started_pipeline(&whole, context, 1);
        rt_histograms_free(p.histograms);
        rt_matrix_free(p.matrix);
        assert_ok(rt_matrix_create_with(&p.matrix, context, p.table, p.cuts, packing));
        assert_ok(rt_histograms_create(&p.histograms, context, p.matrix, SLOTS));
        packed += p.matrix->packed;

        bool *mask = one_in(2) ? ARRAY(bool, r.cuts.count) : NULL;
        for (size_t s = 0; mask && s < r.cuts.count; s++)
            mask[s] = !one_in(3);
        rt_histogram_task nodes[SLOTS] = {{0, 0, ROWS}};
        rt_histogram_batch batch = {p.gradients, random_order(ROWS), mask, nodes, .count = 1};
        batch.least_hessian = fmax((double)r.hessian.total / ROWS * (double)random_below(8), 1);
        assert_ok(rt_histograms_build_batch(p.histograms, &batch));
        for (size_t slot = 1; slot < SLOTS; slot++) {
            const size_t parent = random_below(slot), rows = random_length(nodes[parent].count);
            nodes[parent].count -= rows;
            nodes[slot] =
                (rt_histogram_task){slot, nodes[parent].first + nodes[parent].count, rows};
            rt_histogram_batch child = batch;
            child.tasks = &nodes[slot];
            child.parents = &parent;
            assert_ok(rt_histograms_build_batch(p.histograms, &child));
        }
        for (size_t slot = 0; slot < SLOTS; slot++)
            dropped += check_slot(&p, &r, &batch, nodes[slot], packing.least_entries);
        pipeline_free(&p);
    }
    assert_that(packed > 0 && dropped > 0);
}
