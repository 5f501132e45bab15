/* Columns that share codes: that they do, and that each keeps its own cells and counts. */
#include "hist/bins/matrix.h"
#include "inputs.h"
#include "script.h"
#include "support/float_modes.h"

enum { ROWS = 17000 }; /* enough for a bundle of 256 codes */

/* The indicators of some categories. If `valued`, they hold a few values, or are missing. */
static size_t add_indicators(plain_column *columns, size_t categories, size_t levels, bool valued)
{
    const double odd[] = {1, -2, 5, NAN};
    for (size_t c = 0; c < categories; c++) {
        double *values = ARRAY(double, levels *ROWS);
        for (size_t row = 0; row < ROWS; row++)
            values[random_below(levels) * ROWS + row] = odd[valued ? random_below(4) : 0];
        for (size_t level = 0; level < levels; level++)
            columns[level * categories + c] = (plain_column){values + level * ROWS, 0};
    }
    return categories * levels;
}

static problem random_mixture(void)
{
    problem whole = random_gradients(ROWS);
    plain_column *columns = ARRAY(plain_column, 200);
    size_t count = add_indicators(columns, random_below(4), 5 + random_below(35), one_in(2));
    for (size_t left = 1 + random_below(30); left > 0; left--)
        columns[count++] =
            random_discrete_column(ROWS, 2 + random_length(one_in(6) ? 400 : 10), one_in(3));
    shuffle(columns, count, sizeof *columns);
    whole.table = (plain_table){ROWS, count, columns, NULL};
    return one_in(3) ? with_prerounded_floats(whole) : whole;
}

Test(bundles, give_the_histograms_of_a_plain_loop)
{
    for_each_trial(12) {
        const problem whole = random_mixture();
        assert_plays(random_script(&whole, 1, 3), random_context(), DEFAULT_FLOAT_MODE);
    }
}

Test(bundles, count_rows_as_a_plain_loop_does)
{
    for_each_trial(6) {
        problem whole = random_mixture();
        whole.table = one_in(2) ? thinned(whole.table) : whole.table;
        pipeline p = started_pipeline(&whole, random_context(), 1);
        uint32_t *rows = ARRAY(uint32_t, ROWS);
        size_t count = 0;
        for (uint32_t row = 0, odds = 1 + (uint32_t)random_length(500); row < ROWS; row++)
            if (one_in(odds))
                rows[count++] = row;
        for (size_t s = 0; s < rt_cuts_segments(p.cuts); s++) {
            const rt_segment *segment = rt_cuts_segment(p.cuts, s);
            int64_t *counts = ARRAY(int64_t, segment->bins + 1);
            rt_count_by_bin(counts, p.matrix, s, rows, count);
            for (size_t i = 0; i < count; i++)
                counts[cell_of_row(&whole.table, segment, rows[i]) - segment->first_cell]--;
            for (size_t bin = 0; bin <= segment->bins; bin++)
                assert_that(counts[bin] == 0);
        }
        pipeline_free(&p);
    }
}

static size_t bundles_of(const rt_table *table)
{
    const rt_context *context = random_context();
    rt_cuts *cuts = NULL;
    rt_matrix *matrix = NULL;
    assert_ok(rt_cuts_compute(&cuts, context, table, NULL));
    assert_ok(rt_matrix_create(&matrix, context, table, cuts));
    const size_t count = matrix->panel_count ? SIZE_MAX : matrix->bundle_count;
    rt_matrix_free(matrix);
    rt_cuts_free(cuts);
    return count;
}

Test(bundles, take_the_indicators_of_a_category_or_eight_flags_in_a_byte)
{
    enum { CATEGORIES = 3, LEVELS = 40, FLAGS = 16 };
    uint32_t *indices = ARRAY(uint32_t, CATEGORIES * ROWS);
    int64_t *starts = ARRAY(int64_t, ROWS + 1);
    double *ones = ARRAY(double, CATEGORIES *ROWS), *flags = ARRAY(double, FLAGS *ROWS);
    for (size_t e = 0; e < CATEGORIES * ROWS; e++) {
        indices[e] = (uint32_t)(e % CATEGORIES * LEVELS + random_below(LEVELS));
        ones[e] = 1;
        starts[e / CATEGORIES + 1] = (int64_t)e + 1;
    }
    for (size_t cell = 0; cell < FLAGS * ROWS; cell++)
        flags[cell] = one_in(2);
    const rt_array arrays[] = {{sizeof(rt_array), ROWS, CATEGORIES * LEVELS, .cells = ones,
                                .starts = starts, .indices = indices},
                               {sizeof(rt_array), ROWS, FLAGS, .cells = flags,
                                .row_stride = FLAGS * sizeof *flags,
                                .column_stride = sizeof *flags}};
    const size_t expected[] = {CATEGORIES, FLAGS / 8};
    for (size_t i = 0; i < RT_COUNT_OF(arrays); i++) {
        rt_table *table = NULL;
        assert_ok(rt_table_from_array(&table, &arrays[i]));
        assert_that(bundles_of(table) == expected[i]);
        rt_table_free(table);
    }
}
