/* A table goes down tree tops and tiles, and a lone row just walks. They must agree. */
#include "support/numbers.h"
#include "training.h"
#include "tree/predict/cpu/tree_tops.h"

enum { SAMPLED_ROWS = 150 };

static void assert_rows_agree_with_their_table(const rt_model *model, const rt_table *table)
{
    const size_t rows = rt_table_rows(table), outputs = rt_model_outputs(model);
    const size_t trees = rt_model_trees(model);
    const rt_context *contexts[RT_ISA_COUNT] = {0};
    double *margins[RT_ISA_COUNT], *own_margins = ARRAY(double, outputs);
    uint32_t *leaves[RT_ISA_COUNT], *own_leaves = ARRAY(uint32_t, trees);
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
        if (!rt_isa_available(isa))
            continue;
        contexts[isa] = test_context((rt_execution){.isa = isa, .threads = 2});
        margins[isa] = ARRAY(double, rows *outputs);
        leaves[isa] = ARRAY(uint32_t, rows * trees);
        assert_ok(rt_predict(margins[isa], contexts[isa], model, table, RT_PREDICT_MARGIN));
        assert_ok(rt_predict_leaves(leaves[isa], contexts[isa], model, table));
    }
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        const size_t row = i ? random_below(rows) : rows - 1;
        const rt_table *alone = stretch_of(table, row, 1);
        const rt_context *context = contexts[RT_ISA_PORTABLE];
        assert_ok(rt_predict(own_margins, context, model, alone, RT_PREDICT_MARGIN));
        assert_ok(rt_predict_leaves(own_leaves, context, model, alone));
        for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
            for (size_t k = 0; contexts[isa] && k < outputs; k++)
                assert_same_bits(margins[isa][row * outputs + k], own_margins[k]);
            assert_that(!contexts[isa] ||
                        !memcmp(leaves[isa] + row * trees, own_leaves, trees * sizeof *own_leaves));
        }
    }
}

/* Returns the number of rulers, which is 0 if the table would be walked. */
static size_t rulers_for(const rt_model *model, const rt_table *table)
{
    RT_SCOPED rt_arena arena = {0};
    rt_tree_tops tops;
    assert_ok(rt_tree_tops_prepare(&tops, &arena, test_context((rt_execution){0}), model,
                                   (rt_range){0, rt_model_trees(model)}, rt_table_rows(table)));
    return tops.of_tree ? tops.ruler_count : 0;
}

static rt_table *table_with_odd_values(size_t rows, size_t features)
{
    const double odd[] = {NAN, NAN, NAN, INFINITY, -INFINITY, 0.0, -0.0};
    double *x = ARRAY(double, rows *features), *y = ARRAY(double, rows);
    for (size_t cell = 0; cell < rows * features; cell++)
        x[cell] = one_in(6) ? odd[random_below(RT_COUNT_OF(odd))] : random_normal();
    for (size_t row = 0; row < rows; row++)
        y[row] = random_normal() + (x[row * features] > 0) + 2 * !!isnan(x[row * features + 1]);
    return table_of(rows, features, x, y, NULL);
}

Test(prediction, tops_agree_with_walking_at_every_depth)
{
    const rt_table *table = table_with_odd_values(4001, 5);
    for (int depth = 1; depth <= 12; depth++) {
        const rt_model *model =
            trained(random_context(), table,
                    settings_of("objective=regression rounds=8 max-depth=%d", depth));
        assert_that(rulers_for(model, table) > 0);
        assert_rows_agree_with_their_table(model, table);
    }
}

Test(prediction, tops_agree_with_walking_on_uneven_trees_and_many_thresholds)
{
    enum { FEATURES = 2 };
    const rt_table *table = table_with_odd_values(6000, FEATURES);
    for (int leaves = 255; leaves <= 258; leaves++) {
        const rt_model *model =
            trained(random_context(), table,
                    settings_of("objective=regression rounds=6 max-depth=0 max-leaves=%d "
                                "max-bin=4096 learning-rate=0.5",
                                leaves));
        assert_that(rulers_for(model, table) > FEATURES);
        assert_rows_agree_with_their_table(model, table);
    }
}

Test(prediction, a_lone_row_gets_what_it_does_in_any_table)
{
    for_each_trial(12) {
        const problem p = random_problem();
        assert_rows_agree_with_their_table(trained(random_context(), p.table, p.settings), p.table);
    }
}

Test(prediction, kept_tops_follow_the_rounds_that_are_used)
{
    const rt_table *table = table_with_odd_values(2000, 4);
    rt_model *model =
        trained(random_context(), table, settings_of("objective=regression rounds=9"));
    for (size_t turn = 0; turn < 4; turn++) {
        assert_ok(rt_model_use_rounds(model, turn % 2 ? 9 : 4));
        assert_that(rulers_for(model, table) > 0 && model->prepared->content);
        assert_rows_agree_with_their_table(model, table);
    }
}

Test(prediction, small_batches_add_up_to_tops)
{
    const rt_table *table = table_with_odd_values(2000, 4), *batch = stretch_of(table, 0, 40);
    const rt_model *model =
        trained(random_context(), table, settings_of("objective=regression rounds=9"));
    assert_that(rulers_for(model, batch) == 0);
    for (size_t call = 0; call < 10; call++)
        rulers_for(model, batch);
    assert_that(rulers_for(model, batch) > 0);
    assert_rows_agree_with_their_table(model, batch);
}
