/* The caller's rounding mode and flush-to-zero flags change no result, and are left as found. */
#include "support/float_modes.h"

#include "support/numbers.h"

#include <reprosum.h>
#include <string.h>

enum { MOST_TERMS = 200 };

typedef struct results {
    double sum, positive, negative, exp[MOST_TERMS], log[MOST_TERMS];
    int64_t exponent, steps[MOST_TERMS];
} results;

static const results *results_in_mode(int mode, const double *x, const double *powers, size_t count)
{
    results *r = ARRAY(results, 1);
    rs_exact sum = {0};
    rs_bound bound = {0};
    rs_grid grid = {0};

    set_float_mode(mode);
    rs_exact_add(&sum, x, count, 1);
    rs_bound_add(&bound, x, count, 1);
    r->sum = rs_exact_value(&sum);
    r->positive = rs_exact_value(&bound.positive);
    r->negative = rs_exact_value(&bound.negative);
    const bool rounded = rs_grid_choose(&grid, &bound, 40) == RS_OK &&
                         rs_grid_round(r->steps, grid, x, count) == RS_OK;
    for (size_t i = 0; i < count; i++) {
        r->exp[i] = rs_exp(powers[i]);
        r->log[i] = rs_log(x[i]);
    }
    leave_float_mode(mode);

    assert_that(rounded);
    r->exponent = grid.exponent;
    return r;
}

Test(float_modes, change_nothing_and_are_restored)
{
    for_each_trial(300) {
        const size_t count = random_length(MOST_TERMS);
        const double *x = hostile_terms(count);
        double powers[MOST_TERMS];
        for (size_t i = 0; i < MOST_TERMS; i++)
            powers[i] = 710 - 1460 * random_uniform();
        const void *expected = results_in_mode(DEFAULT_FLOAT_MODE, x, powers, count);
        for (int mode = 1; mode < FLOAT_MODES; mode++) {
            const void *got = results_in_mode(mode, x, powers, count);
            assert_that(memcmp(got, expected, sizeof(results)) == 0);
        }
    }
}
