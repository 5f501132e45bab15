#include "inputs.h"
#include "reference.h"
#include "runtime/loops.h"

static rt_status start(const problem *whole)
{
    pipeline p = pipeline_of_rows(whole, identity_order(whole->table.rows), whole->table.rows);
    const rt_status status = pipeline_start(&p, random_context(), 1);
    pipeline_free(&p);
    return status;
}

Test(gradients, worked_example)
{
    /* On 4 bits, 4 rows leave 12 steps: 11.25 needs steps of 1, and 4.01 steps of 1/2. */
    const problem whole = {.table.rows = 4,
                           .gradient = (const double[]){8.5, 2.5, 0.25, -3.5},
                           .hessian = (const double[]){3, 1, 0.01, 0},
                           .grid_bits = 4};
    pipeline p = started_pipeline(&whole, random_context(), 1);
    const rt_gradient_summary *summary = rt_gradients_summary(p.gradients);
    assert_that(summary->gradient_grid.exponent == 0 && summary->hessian_grid.exponent == -1);
    assert_that(summary->total.gradient == 8 + 2 + 0 - 4);
    assert_that(summary->total.hessian == 6 + 2 + 1 + 0);
    assert_that(summary->faint_gradients == 1 && summary->faint_hessians == 1);
    pipeline_free(&p);
}

Test(gradients, the_largest_term_bounds_a_coarser_grid)
{
    /* 4 x 8.5 needs steps of 4 to fit in 12 of them, and 4 x 3 steps of 1. */
    const problem whole = {.table.rows = 4,
                           .gradient = (const double[]){-8.5, 2.5, 0.25, 3.5},
                           .hessian = (const double[]){3, 1, 0.01, 0},
                           .grid_bits = 4,
                           .bound = RT_GRID_BOUND_LARGEST};
    pipeline p = started_pipeline(&whole, random_context(), 1);
    const rt_gradient_summary *summary = rt_gradients_summary(p.gradients);
    assert_that(summary->gradient_grid.exponent == 2 && summary->hessian_grid.exponent == 0);
    assert_that(summary->total.gradient == -2 + 1 + 0 + 1 && summary->total.hessian == 3 + 1 + 1);
    pipeline_free(&p);
}

Test(gradients, prerounded_doubles_round_terms_that_fill_the_significand)
{
    static const double terms[] = {0x1p51 - 0.5, 0x1p51 + 0.5, 0x1p51 + 1, 0x1p52 - 1.5,
                                   0x1p52 + 1};
    for (size_t i = 0; i < 2 * RT_COUNT_OF(terms); i++) {
        const double sign = i % 2 ? -1 : 1;
        const problem whole = {.table.rows = 2,
                               .gradient = (const double[]){sign * terms[i / 2], -sign * 0x1p52},
                               .hessian = (const double[]){1, 1},
                               .grid_bits = 53,
                               .sums = RT_SUMS_FLOAT64,
                               .prerounded = true};
        const reference expected = reference_of(&whole);
        assert_that(expected.gradient.grid.exponent == 0);
        pipeline p = started_pipeline(&whole, random_context(), 1);
        assert_same_summary(rt_gradients_summary(p.gradients), &expected);
        pipeline_free(&p);
    }
}

Test(gradients, a_prerounded_grid_fills_the_significand_and_may_not_pass_it)
{
    problem whole = random_gradients(9);
    whole.prerounded = true;
    for (whole.sums = RT_SUMS_FLOAT64; whole.sums <= RT_SUMS_FLOAT32; whole.sums++) {
        const int bits = whole.sums == RT_SUMS_FLOAT64 ? 53 : 24;
        whole.grid_bits = 0;
        pipeline p = started_pipeline(&whole, random_context(), 1);
        assert_that(rt_gradients_summary(p.gradients)->gradient_grid.bits == bits);
        pipeline_free(&p);
        whole.grid_bits = bits + 1;
        assert_fails(start(&whole), RT_ERROR_ARGUMENT, bits == 53 ? "at most 53" : "at most 24");
    }
}

Test(gradients, have_the_specified_summary_on_every_isa_and_thread_count)
{
    for_each_trial(150) {
        const problem whole = random_gradients(random_length(70000));
        const reference expected = reference_of(&whole);
        for (const rt_context **context = every_isa_and_threading(); *context; context++) {
            pipeline p = started_pipeline(&whole, *context, 1);
            assert_same_summary(rt_gradients_summary(p.gradients), &expected);
            pipeline_free(&p);
        }
    }
}

Test(gradients, forget_the_previous_round)
{
    for_each_trial(50) {
        const problem first = random_gradients(random_length(5000));
        problem second = random_gradients(first.table.rows);
        second.grid_bits = first.grid_bits;
        const reference expected = reference_of(&second);
        pipeline p = started_pipeline(&first, random_context(), 1);
        assert_ok(rt_gradients_set(p.gradients, second.gradient, second.hessian));
        assert_same_summary(rt_gradients_summary(p.gradients), &expected);
        pipeline_free(&p);
    }
}

Test(gradients, one_term_that_is_not_finite_is_refused)
{
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY};
    for_each_trial(100) {
        const size_t rows = 1 + random_length(40000), row = random_below(rows);
        problem whole = random_gradients(rows);
        whole.sums = (rt_sum_type)random_below(RT_SUMS_FLOAT32 + 1);
        whole = one_in(4) ? with_prerounded_floats(whole) : whole;
        whole.bound = one_in(2) ? RT_GRID_BOUND_LARGEST : RT_GRID_BOUND_SIGNS;
        double *terms = ARRAY(double, rows);
        terms[row] = specials[random_below(RT_COUNT_OF(specials))];
        *(one_in(2) ? &whole.gradient : &whole.hessian) = terms;
        assert_fails(start(&whole), RT_ERROR_DATA, "not finite");
    }
}

Test(gradients, a_negative_hessian_is_refused_but_negative_zero_is_not)
{
    double hessian[] = {1, -0.0, 1};
    const problem whole = {.table.rows = 3, .gradient = ARRAY(double, 3), .hessian = hessian};
    assert_ok(start(&whole));
    hessian[1] = -0x1p-1074;
    assert_fails(start(&whole), RT_ERROR_DATA, "negative");
}

Test(gradients, a_grid_too_small_for_the_rows_names_the_width_that_would_do)
{
    problem whole = random_gradients(9);
    whole.grid_bits = 4;
    assert_fails(start(&whole), RT_ERROR_ARGUMENT, "at least 5");
    whole.table.rows = 8;
    assert_ok(start(&whole));
    whole.grid_bits = 3;
    assert_fails(start(&whole), RT_ERROR_ARGUMENT, "at least 4");
    whole.grid_bits = RS_MAX_GRID_BITS + 1;
    assert_fails(start(&whole), RT_ERROR_ARGUMENT, "grid bits");
}
