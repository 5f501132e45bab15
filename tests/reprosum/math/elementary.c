#include "runtime/loops.h"
#include "support/numbers.h"

#include <reprosum_oracle.h>

static const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
static const double largest_exp_argument = 0x1.62e42fefa39efp+9;

/* The next two follow docs/numerics.md word for word, and share no constant with the library. */

static double specified_exp(double x)
{
    x = fmin(fmax(x, -750), 710);
    const double k = rint(x * 0x1.71547652b82fep+0);
    const double high = x - k * ln2_high, low = k * ln2_low, r = high - low;
    double factorial = 6227020800, q = 1 / factorial;
    for (int j = 12; j >= 2; j--) {
        factorial /= j + 1;
        q = q * r + 1 / factorial;
    }
    return ldexp(1 + (high + (r * r * q - low)), (int)k);
}

static double specified_log(double x)
{
    int k;
    double m = frexp(x, &k);
    if (m < 0x1.6a09e667f3bcdp-1) {
        m *= 2;
        k--;
    }
    const double f = m - 1, s = f / (2 + f), z = s * s, half = 0.5 * f * f;
    double q = 2.0 / 23;
    for (int j = 21; j >= 3; j -= 2)
        q = q * z + 2.0 / j;
    const double tail = s * (half + z * q) + k * ln2_low;
    return k * ln2_high + (f - (half - tail));
}

/* The error peaks where the reduced argument is largest, so these favour the seams of the range
 * reduction. */

static double exp_argument(void)
{
    switch (random_below(4)) {
    case 0:
        return largest_exp_argument - 1460 * random_uniform();
    case 1:
        return random_in_binades(960, 1027);
    case 2: {
        const double seam = ((double)random_below(2098) - 1074.5) * M_LN2;
        return seam + random_in_binades(one_in(2) ? 970 : 1014, 1017);
    }
    default:
        return -708 - 38 * random_uniform(); /* subnormal results */
    }
}

static double log_argument(void)
{
    switch (random_below(4)) {
    case 0:
        return fmax(fabs(random_in_binades(0, one_in(8) ? 0 : 2046)), 0x1p-1074);
    case 1:
        return 1 + random_in_binades(970, 1021);
    case 2: {
        const double seam = M_SQRT2 + random_in_binades(one_in(2) ? 970 : 1014, 1017);
        return ldexp(seam, (int)random_below(5) - 2);
    }
    default:
        return 0.25 + 4 * random_uniform();
    }
}

static void assert_within_an_ulp(double (*function)(double), double (*ulps_of)(double, double),
                                 double (*argument)(void))
{
    double worst = 0, worst_at = 0;
    for_each_trial(100000) {
        const double x = argument(), ulps = ulps_of(function(x), x);
        cr_assert(ulps < 1, "%g ulps at %a (%s)", ulps, x, replay());
        if (ulps > worst) {
            worst = ulps;
            worst_at = x;
        }
    }
    cr_log_info("the worst error was %.4f ulps, at %a", worst, worst_at);
}

Test(elementary, exp_is_within_an_ulp)
{
    assert_within_an_ulp(rs_exp, rs_oracle_exp_ulps, exp_argument);
}

Test(elementary, log_is_within_an_ulp)
{
    assert_within_an_ulp(rs_log, rs_oracle_log_ulps, log_argument);
}

Test(elementary, both_have_the_specified_bits)
{
    for_each_trial(300000) {
        const double x = exp_argument(), y = log_argument();
        assert_same_bits(rs_exp(x), specified_exp(x));
        assert_same_bits(rs_log(y), specified_log(y));
    }
}

Test(elementary, exp_of_special_values)
{
    assert_same_bits(rs_exp(0.0), 1);
    assert_same_bits(rs_exp(-0.0), 1);
    assert_same_bits(rs_exp(-0x1p-1074), 1);
    assert_that(isfinite(rs_exp(largest_exp_argument)));
    assert_same_bits(rs_exp(nextafter(largest_exp_argument, INFINITY)), INFINITY);
    assert_same_bits(rs_exp(DBL_MAX), INFINITY);
    assert_same_bits(rs_exp(INFINITY), INFINITY);
    assert_same_bits(rs_exp(-745.13), 0x1p-1074);
    assert_same_bits(rs_exp(-745.14), 0);
    assert_same_bits(rs_exp(-DBL_MAX), 0);
    assert_same_bits(rs_exp(-INFINITY), 0);
    assert_that(isnan(rs_exp(NAN)) && isnan(rs_exp(-NAN)));
}

Test(elementary, log_of_special_values)
{
    assert_same_bits(rs_log(1), 0);
    assert_same_bits(rs_log(0.0), -INFINITY);
    assert_same_bits(rs_log(-0.0), -INFINITY);
    assert_same_bits(rs_log(INFINITY), INFINITY);
    assert_that(isnan(rs_log(-0x1p-1074)) && isnan(rs_log(-1)) && isnan(rs_log(-INFINITY)));
    assert_that(isnan(rs_log(NAN)) && isnan(rs_log(-NAN)));
}

/* A build that fuses multiply-adds would change specified_exp and specified_log too, but not
 * these. The last two of each list are not correctly rounded, and differ under fusion. */
Test(elementary, pinned_bits)
{
    static const double exps[][2] = {
        {0x1p+0, 0x1.5bf0a8b14576ap+1},       {-0x1p+0, 0x1.78b56362cef38p-2},
        {0x1.5ep+9, 0x1.d945df4f8ec8ep+1009}, {-0x1.68p+9, 0x0.0000993b4dc95p-1022},
        {0x1.7dp-2, 0x1.73635e290bcf8p+0},    {0x1.aep-2, 0x1.85977af98b512p+0},
    };
    static const double logs[][2] = {
        {0x1p+1, 0x1.62e42fefa39efp-1},
        {0x1.4p+3, 0x1.26bb1bbb55516p+1},
        {0x0.0000000000001p-1022, -0x1.74385446d71c3p+9},
        {0x1.fffffffffffffp+1023, 0x1.62e42fefa39efp+9},
        {0x1.5b8p-3, -0x1.c61b51193a21ep+0},
        {0x1.3a4p-1, -0x1.f3d9dd82ab0aep-2},
    };
    for (size_t i = 0; i < RT_COUNT_OF(exps); i++)
        assert_same_bits(rs_exp(exps[i][0]), exps[i][1]);
    for (size_t i = 0; i < RT_COUNT_OF(logs); i++)
        assert_same_bits(rs_log(logs[i][0]), logs[i][1]);
}
