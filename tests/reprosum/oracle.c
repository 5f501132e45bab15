/* The oracle's measures of error, on cases that can be checked by eye. */
#include "support/numbers.h"

#include <reprosum_oracle.h>

Test(oracle, measures_grid_error_in_steps_rounded_up)
{
    const rs_grid quarters = {.exponent = -2, .bits = 62};
    assert_same_bits(rs_oracle_grid_error(5, quarters, DOUBLES(1, 0.25)), 0);
    assert_same_bits(rs_oracle_grid_error(7, quarters, DOUBLES(1, 0.125)), 2.5);
    assert_same_bits(rs_oracle_grid_error(3, quarters, DOUBLES(1, 0x1p-300)), 1 + 0x1p-52);
    assert_same_bits(rs_oracle_grid_error((INT64_C(1) << 62) - 1, quarters, DOUBLES(0x1p60)), 1);
    assert_same_bits(rs_oracle_grid_error(-3, quarters, NULL, 0), 3);
}

Test(oracle, measures_functions_in_ulps_of_the_true_value)
{
    assert_same_bits(rs_oracle_exp_ulps(1, 0), 0);
    assert_same_bits(rs_oracle_exp_ulps(1 + 0x1p-51, 0), 2);
    assert_same_bits(rs_oracle_exp_ulps(1 - 0x1p-53, 0), 0.5);
    assert_same_bits(rs_oracle_log_ulps(0x1p-1074, 1), 1);
    assert_that(rs_oracle_exp_ulps(M_E, 1) < 0.5 && rs_oracle_log_ulps(M_LN2, 2) < 0.5);
    assert_that(rs_oracle_log_ulps(nextafter(M_LN2, 0), 2) > 1);
    assert_that(rs_oracle_exp_ulps(0x1p-1073, -800) > 1);
}
