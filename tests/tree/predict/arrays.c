/* Arrays predict what their tables do, by whichever way they go. */
#include "support/numbers.h"
#include "training.h"
#include "tree/model/model.h"

#include <string.h>

enum { ROWS = 400, FEATURES = 9 };

/* The first rows of a row-major array, sparse by row or by column. */
static rt_array compressed(const double *x, size_t rows, bool by_column)
{
    const size_t lines = by_column ? FEATURES : rows, length = by_column ? rows : FEATURES;
    float *cells = ARRAY(float, rows *FEATURES);
    uint32_t *indices = ARRAY(uint32_t, rows * FEATURES);
    int64_t *starts = ARRAY(int64_t, lines + 1), count = 0;
    for (size_t line = 0; line < lines; starts[++line] = count) {
        for (uint32_t i = 0; i < length; i++) {
            cells[count] = (float)(by_column ? x[i * FEATURES + line] : x[line * FEATURES + i]);
            indices[count] = i;
            count += cells[count] != 0 || one_in(9);
        }
    }
    return (rt_array){sizeof(rt_array), rows,
                      FEATURES,         .type = RT_FLOAT32,
                      .cells = cells,   .by_column = by_column,
                      .starts = starts, .indices = indices};
}

Test(arrays, predict_what_their_tables_do)
{
    for_each_trial(20) {
        const double odd[] = {NAN, INFINITY, -INFINITY, 0, 0, 0, 0, -0.0};
        double *x = ARRAY(double, ROWS *FEATURES), *y = ARRAY(double, ROWS);
        for (size_t cell = 0; cell < ROWS * FEATURES; cell++)
            x[cell] = one_in(2) ? odd[random_below(8)] : (float)random_normal();
        for (size_t row = 0; row < ROWS; row++)
            y[row] = (x[row * FEATURES] > 0) + (one_in(2) || isnan(x[row * FEATURES + 1]));
        const rt_table *table = table_of(ROWS, FEATURES, x, y, NULL);
        const rt_model *model =
            trained(random_context(), table,
                    settings_of("objective=%s rounds=%zu", one_in(2) ? "multiclass" : "regression",
                                random_below(20)));
        const rt_prediction kind = one_in(2) ? RT_PREDICT_MARGIN : RT_PREDICT_RESPONSE;
        const double *expected = predicted(model, table, kind);
        const size_t rows = one_in(2) ? ROWS : random_below(7),
                     count = rows * rt_model_outputs(model);
        const rt_array forms[] = {{sizeof(rt_array), rows, FEATURES, .cells = x,
                                   .row_stride = FEATURES * sizeof *x, .column_stride = sizeof *x},
                                  compressed(x, rows, false),
                                  compressed(x, rows, true)};
        for (size_t form = 0; form < 3; form++) {
            double *got = ARRAY(double, count);
            assert_ok(rt_predict_array(got, random_context(), model, &forms[form], kind));
            assert_that(!memcmp(got, expected, count * sizeof *got));
        }
    }
}

/* Wide arrays go by row, and complete rows by a shorter rule. The trees are long chains. */
Test(arrays, that_are_wide_predict_what_their_tables_do)
{
    enum { WIDE = 300 };
    for_each_trial(4) {
        double *x = ARRAY(double, ROWS *WIDE), *y = ARRAY(double, ROWS);
        for (size_t cell = 0; cell < ROWS * WIDE; cell++)
            x[cell] = one_in(WIDE) ? NAN : one_in(30) ? random_normal() : 0;
        for (size_t row = 0; row < ROWS; row++)
            y[row] = random_normal();
        const rt_table *table = table_of(ROWS, WIDE, x, y, NULL);
        const rt_model *model = trained(random_context(), table,
                                        settings_of("objective=regression rounds=9 max-depth=16"));
        size_t nodes = 0;
        for (size_t t = 0; t < rt_model_trees(model); t++)
            nodes += model->trees[t].count;
        assert_that(nodes >= WIDE);
        const rt_array array = {sizeof array,
                                ROWS,
                                WIDE,
                                .cells = x,
                                .row_stride = WIDE * sizeof *x,
                                .column_stride = sizeof *x};
        double *got = ARRAY(double, ROWS);
        assert_ok(rt_predict_array(got, random_context(), model, &array, RT_PREDICT_MARGIN));
        const double *expected = predicted(model, table, RT_PREDICT_MARGIN);
        for (size_t row = 0; row < ROWS; row++)
            assert_same_bits(got[row], expected[row]);
    }
}

Test(arrays, are_refused_if_their_indices_are_unsound)
{
    const double cells[] = {1, 2};
    const struct {
        int64_t starts[2];
        uint32_t indices[2];
    } unsound[] = {
        {{0, 2}, {1, 1}}, {{0, 2}, {2, 1}}, {{0, 2}, {0, 3}}, {{1, 0}, {0, 1}}, {{-1, 1}, {0, 1}}};
    for (size_t i = 0; i < sizeof unsound / sizeof *unsound; i++) {
        const rt_array array = {sizeof array,
                                1,
                                3,
                                .cells = cells,
                                .starts = unsound[i].starts,
                                .indices = unsound[i].indices};
        rt_table *table = NULL;
        assert_fails(rt_table_from_array(&table, &array), RT_ERROR_ARGUMENT, "row 0 of a sparse");
    }
}
