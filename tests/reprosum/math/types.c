/* The 16-bit types, and the sums in them. */
#include "model.h"
#include "problems.h"

static double decoded(rs_type type, uint16_t bits)
{
    double value = 0;
    assert_done(rs_convert(&value, RS_DOUBLE, rs_array_of(type, &bits, 1)));
    return value;
}

static uint16_t encoded(rs_type type, double value)
{
    uint16_t bits = 0;
    assert_done(rs_convert(&bits, type, rs_doubles(&value, 1)));
    return bits;
}

static double by_definition(rs_type type, unsigned bits)
{
    const int p = precision_of(type), binade = (int)(bits & INT16_MAX) >> (p - 1);
    const int fraction = (int)bits % (1 << (p - 1)), bias = limit_of(type) - 1;
    const double magnitude = binade > 2 * bias ? (fraction ? NAN : INFINITY)
                             : binade ? ldexp(fraction + (1 << (p - 1)), binade - bias - p + 1)
                                      : ldexp(fraction, 2 - bias - p);
    return bits >> 15 && !isnan(magnitude) ? -magnitude : magnitude;
}

Test(types, every_16_bit_number_converts_and_so_do_the_ties_between_them)
{
    for (rs_type type = RS_FLOAT16; type <= RS_BFLOAT16; type++) {
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            const double value = by_definition(type, bits);
            assert_same_bits(decoded(type, (uint16_t)bits), value);
            assert_that(isnan(value) ? isnan(decoded(type, encoded(type, value)))
                                     : encoded(type, value) == bits);
            if (!isfinite(value))
                continue;
            const double next = by_definition(type, bits + 1);
            const double tie =
                value / 2 + (isinf(next) ? copysign(ldexp(1, limit_of(type)), next) : next) / 2;
            assert_that(encoded(type, tie) == bits + bits % 2);
            assert_that(encoded(type, nextafter(tie, value)) == bits);
            assert_that(encoded(type, nextafter(tie, 2 * tie)) == bits + 1);
        }
    }
}

static rs_type short_type(void)
{
    return one_in(2) ? RS_FLOAT16 : RS_BFLOAT16;
}

Test(types, every_method_follows_its_definition_and_keeps_its_bound_in_16_bits)
{
    for_each_trial(3000) {
        const rs_method method = (rs_method)random_below(RS_METHOD_COUNT);
        const bool on_grid = method == RS_GRID || method == RS_GRID_CLASSIC;
        const problem p = problem_in(short_type(), (rs_operation)random_below(RS_DOT + 1),
                                     random_length(on_grid ? 128 : 3000));
        const rs_options options = random_options(method, p.type, p.count);
        const double result = solve(p, executed_anyhow(options));
        cr_assert(verdict_on(p, result, &options).bound_held, "%a: %s", result,
                  described(p, &options));
        if (method == RS_EXACT)
            assert_same_bits(result, true_result(p, &options));
        else if (method != RS_VECTOR)
            assert_solves(p, &options, model_result(p, &options));
    }
}

Test(types, scans_round_each_prefix_to_any_type)
{
    for_each_trial(600) {
        problem p = problem_in(any_type(), RS_SUM, random_length(60));
        rs_options options = random_exact_options();
        options.skip_nan = false;
        double *sums = ARRAY(double, p.count);
        assert_done(rs_scan(sums, laid_out(p.x, p.count, p.type), &options));
        for (; p.count; p.count--)
            assert_same_bits(sums[p.count - 1], true_result(p, &options));
    }
}

Test(types, the_oracle_rounds_as_mpfrs_own_subnormals_do)
{
    static const mpfr_rnd_t directions[] = {MPFR_RNDN, MPFR_RNDD, MPFR_RNDU, MPFR_RNDZ};
    MPFR_DECL_INIT(product, 2 * DBL_MANT_DIG);
    for_each_trial(5000) {
        const rs_type type = any_type();
        const problem p = {RS_DOT, RS_DOUBLE, 1, random_terms(type, 1),
                           random_terms(any_type(), 1)};
        const rs_rounding rounding = (rs_rounding)random_below(4);
        mpfr_set_d(product, p.x[0], MPFR_RNDN);
        mpfr_mul_d(product, product, p.y[0], MPFR_RNDN);
        assert_same_bits(true_value(p, type, rounding),
                         rounded_by_mpfr(product, type, directions[rounding]));
    }
}

Test(types, two_kinds_of_16_bits_meet_in_a_float)
{
    const uint16_t half = encoded(RS_FLOAT16, 2047), brain = encoded(RS_BFLOAT16, 255);
    double product = 0;
    assert_done(rs_dot(&product, rs_array_of(RS_FLOAT16, &half, 1),
                       rs_array_of(RS_BFLOAT16, &brain, 1), NULL));
    assert_same_bits(product, 2047.0 * 255);
}
