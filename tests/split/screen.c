/* The screen lets every candidate through at its own gain, and few at much more. */
#include "split/cpu/cpu.h"
#include "support/numbers.h"

typedef struct trial {
    rt_pair cells[RT_SCAN_RUN], carry, total;
    size_t count;
    rt_penalties penalties;
    rt_bounds bounds;
} trial;

/* Sums of any size up to the grid's limit, with gradients that may share a large offset. */
static trial hostile_trial(void)
{
    trial t = {.count = 1 + random_below(RT_SCAN_RUN), .bounds = {-INFINITY, INFINITY}};
    const double g = ldexp(1, 52 - (int)random_length(52)),
                 h = ldexp(1, 53 - (int)random_length(53));
    const double offset = one_in(2) ? 2 * random_uniform() - 1 : 0;
    const double noise = offset ? ldexp(1, -(int)random_length(50)) : 1;
    for (size_t i = 0; i < t.count + 2; i++) {
        const double size = one_in(5) ? 0 : one_in(9) ? 1e-6 : random_uniform();
        const rt_pair cell = {(int64_t)(g * (offset * size + noise * (random_uniform() - 0.5))),
                              (int64_t)(h * size)};
        t.total = rt_pair_add(RT_SUMS_EXACT, t.total, cell);
        if (i <= t.count)
            *(i < t.count ? &t.cells[i] : &t.carry) = cell;
    }
    t.penalties = (rt_penalties){.lambda = one_in(3) ? 0 : h * fabs(random_wide(40)),
                                 .alpha = one_in(2) ? 0 : g * fabs(random_wide(10)),
                                 .least_hessian = one_in(2) ? DBL_MIN : h * fabs(random_wide(6))};
    if (one_in(3)) {
        const double middle = g / h * random_wide(4), reach = g / h * fabs(random_wide(8));
        t.bounds = (rt_bounds){middle - reach, middle + reach};
    }
    return t;
}

/* Checks each candidate, and counts those that pass at `factor` times their gain. */
static size_t count_passing(size_t *allowed, const trial *t, rt_isa isa, double factor)
{
    const rt_penalties p = t->penalties;
    const double g = (double)t->total.gradient, h = (double)t->total.hessian;
    const rt_held_step own = rt_hold(p, t->bounds, g, h);
    const rt_screen screen = rt_screen_of(RT_SUMS_EXACT, p, t->total, own.loss);
    if (!screen.works)
        return 0;
    float bounds[RT_SCAN_RUN], greatest = 0;
    const float top = rt_split_kernels_for(test_context((rt_execution){.isa = isa}))
                          .bound_gains(bounds, &screen, t->cells, t->count, t->carry);
    size_t passing = 0;
    rt_pair left = t->carry;
    for (size_t i = 0; i < t->count; i++) {
        left = rt_pair_add(RT_SUMS_EXACT, left, t->cells[i]);
        const rt_pair right = rt_pair_subtract(RT_SUMS_EXACT, t->total, left);
        const double gain =
            rt_held_gain(p, rt_parent_of(p, g, h), t->bounds, 0, own, (double)left.gradient,
                         (double)left.hessian, (double)right.gradient, (double)right.hessian);
        assert_that(gain == 0 || bounds[i] >= rt_least_bound(&screen, gain));
        *allowed += gain > 0;
        passing += gain > 0 && bounds[i] >= rt_least_bound(&screen, factor * gain);
        greatest = fmaxf(greatest, bounds[i]);
    }
    assert_same_bits(top, greatest);
    return passing;
}

Test(screen, passes_every_candidate_at_its_own_gain)
{
    size_t allowed = 0;
    for_each_trial(4000) {
        const trial t = hostile_trial();
        for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++)
            if (rt_isa_available(isa))
                count_passing(&allowed, &t, isa, 1);
    }
    assert_that(allowed > 10 * trials(4000));
}

Test(screen, stops_ordinary_candidates_at_a_little_more)
{
    size_t allowed = 0, passing = 0;
    for_each_trial(50) {
        trial t = {.count = RT_SCAN_RUN,
                   .penalties = {.lambda = 0x1p45, .least_hessian = 0x1p45},
                   .bounds = {-INFINITY, INFINITY}};
        for (size_t i = 0; i < t.count; i++) {
            t.cells[i] = (rt_pair){(int64_t)(0x1p48 * random_normal()),
                                   (int64_t)(0x1p50 * random_uniform())};
            t.total = rt_pair_add(RT_SUMS_EXACT, t.total, t.cells[i]);
        }
        passing += count_passing(&allowed, &t, rt_context_execution(random_context())->isa, 1.01);
    }
    assert_that(passing < allowed / 20);
}
