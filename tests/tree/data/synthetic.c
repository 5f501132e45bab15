#include "training.h"

#include <math.h>

Test(synthetic, rows_do_not_depend_on_the_stretch_that_holds_them)
{
    const rt_synthesis whole = {.rows = 1000, .mixed = true, .weight_spread = 2, .seed = 5};
    rt_synthesis start = whole, rest = whole;
    start.rows = rest.first_row = 333;
    rest.rows = whole.rows - start.rows;
    const rt_settings *settings = settings_of("rounds=3 subsample=0.5");
    assert_same_print(print_of_shards(random_context(),
                                      (rt_table *[]){synthetic(start), synthetic(rest)}, 2,
                                      settings),
                      print_of(trained(random_context(), synthetic(whole), settings)));
}

/* Each moment is allowed five of its standard errors. */
Test(synthetic, features_are_standard_normal_and_uncorrelated)
{
    enum { ROWS = 100000 };
    const rt_table *table = synthetic((rt_synthesis){.rows = ROWS, .features = 2});
    double *a = ARRAY(double, ROWS), *b = ARRAY(double, ROWS);
    rt_column_read(a, rt_table_feature(table, 0), 0, ROWS);
    rt_column_read(b, rt_table_feature(table, 1), 0, ROWS);
    double mean = 0, square = 0, fourth = 0, product = 0;
    for (size_t i = 0; i < ROWS; i++) {
        mean += a[i] / ROWS;
        square += a[i] * a[i] / ROWS;
        fourth += pow(a[i], 4) / ROWS;
        product += a[i] * b[i] / ROWS;
    }
    const double allowed = 5 / sqrt(ROWS);
    cr_assert(fabs(mean) < allowed && fabs(product) < allowed);
    cr_assert(fabs(square - 1) < sqrt(2) * allowed && fabs(fourth - 3) < sqrt(96) * allowed);
}
