/* One CPU rank thins columns, packs histograms and counts rows only in doubt. Two shards keep whole
 * histograms, and a second set for counts. Both must give one model. */
#include "runtime/loops.h"
#include "support/numbers.h"
#include "table/columns/thin.h"
#include "training.h"

enum { ROWS = 2500, FEATURES = 120 };

/* Rare numbers, indicators, small integers and a few full columns. */
static rt_table *mostly_zeros(void)
{
    double *x = ARRAY(double, ROWS *FEATURES), *y = ARRAY(double, ROWS), *w = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        double *own = x + row * FEATURES, score = random_normal();
        for (size_t f = 0; f < 90; f++)
            if (one_in(f < 70 ? 11 : 4 * f))
                own[f] = f % 4 == 0 && one_in(5) ? NAN : random_normal();
        own[90 + random_below(20)] = 1;
        for (size_t f = 110; f < FEATURES; f++)
            own[f] = f % 3 ? (double)random_below(f - 107) : random_normal();
        for (size_t f = 0; f < FEATURES; f += 3)
            score += isnan(own[f]) ? 2 : own[f];
        y[row] = score > 0.5;
        w[row] = exp(2 * random_normal());
    }
    return table_of(ROWS, FEATURES, x, y, one_in(3) ? w : NULL);
}

Test(shortcuts, change_no_bit_of_a_model)
{
    const char *const more[] = {"",
                                "max-depth=0 max-leaves=20",
                                "colsample-bytree=0.7",
                                "subsample=0.7 colsample-bynode=0.6",
                                "tree-method=exact",
                                "reg-alpha=0.5 max-delta-step=0.3",
                                "min-child-weight=0 reg-lambda=0"};
    size_t turn = 0;
    for_each_trial(2 * RT_COUNT_OF(more)) {
        const rt_table *table = mostly_zeros();
        const rt_settings *settings =
            settings_of("objective=%s rounds=4 learning-rate=0.7 min-child-samples=%zu %s",
                        one_in(2) ? "binary" : "regression", 1 + random_length(60),
                        more[turn++ % RT_COUNT_OF(more)]);
        rt_table *halves[] = {stretch_of(table, 0, ROWS / 2),
                              stretch_of(table, ROWS / 2, ROWS / 2)};
        rt_execution execution = *rt_context_execution(random_context());
        execution.histogram_bytes = one_in(4);
        assert_same_print(print_of(trained(test_context(execution), table, settings)),
                          print_of_shards(random_context(), halves, 2, settings));
    }
}

Test(shortcuts, thinning_keeps_every_cell)
{
    const rt_table *dense = mostly_zeros();
    RT_SCOPED rt_arena arena = {0};
    rt_table thin = *dense;
    thin.features =
        memcpy(ARRAY(rt_column, FEATURES), dense->features, FEATURES * sizeof(rt_column));
    assert_ok(rt_thin_features(&thin, &arena, random_context()));
    size_t sparse = 0;
    for (size_t f = 0; f < FEATURES; f++) {
        sparse += thin.features[f].sparse;
        for (size_t row = 0; row < ROWS; row++)
            assert_same_bits(rt_cell_at(&thin.features[f], row),
                             rt_cell_at(&dense->features[f], row));
    }
    assert_that(sparse > 90 && sparse <= 110);
}
