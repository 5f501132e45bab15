/* The gain rule against the textbook formula in MPFR. */
#include "split/gain_rule.h"
#include "support/numbers.h"

#include <mpfr.h>

/* Each score is below 2^125 and every bound above 2^-300, so at this width MPFR's own rounding
 * does not count. */
enum { BITS = 512 };

typedef struct division {
    rt_penalties penalties;
    rt_pair left, right, total;
} division;

static void add_score(mpfr_t sum, int sign, rt_penalties p, rt_pair node)
{
    MPFR_DECL_INIT(score, BITS);
    MPFR_DECL_INIT(weight, BITS);
    mpfr_set_si(score, node.gradient < 0 ? -node.gradient : node.gradient, MPFR_RNDN);
    mpfr_sub_d(score, score, p.alpha, MPFR_RNDN);
    if (mpfr_sgn(score) <= 0)
        return;
    mpfr_set_si(weight, node.hessian, MPFR_RNDN);
    mpfr_add_d(weight, weight, p.lambda, MPFR_RNDN);
    mpfr_sqr(score, score, MPFR_RNDN);
    mpfr_div(score, score, weight, MPFR_RNDN);
    mpfr_mul_si(score, score, sign, MPFR_RNDN);
    mpfr_add(sum, sum, score, MPFR_RNDN);
}

/* The rule gives 0 for a split that gains nothing, so the truth is floored at 0 too. */
static double error_of(double gain, const division *d)
{
    MPFR_DECL_INIT(truth, BITS);
    mpfr_set_zero(truth, 1);
    add_score(truth, 1, d->penalties, d->left);
    add_score(truth, 1, d->penalties, d->right);
    add_score(truth, -1, d->penalties, d->total);
    if (mpfr_sgn(truth) < 0)
        return gain;
    mpfr_sub_d(truth, truth, gain, MPFR_RNDA);
    return fabs(mpfr_get_d(truth, MPFR_RNDA));
}

/* In the terms of docs/numerics.md, with u = 2^-53, M = |GL| b + |GR| a, S = |GL| + |GR| + |G|:
 *
 *  - shrink(G) is off by 2u|G| and a and b by 2u of themselves, so d is off by 6uM. With e = 7uM,
 *    which covers second-order terms, the d computed here gives d^2 to within 2|d|e + e^2.
 *  - Dividing by ab costs 7u of the spread. The shrinkage costs 9u G^2 lambda/(H + lambda), and
 *    alpha's term 9uCS with C = min(3 alpha, S), as its factors are off by 4uC and 4uS.
 *  - The two additions and the last factor cost 6u of each term. 16u covers all of these.
 *
 * The term in d shrinks with the difference of the means. The textbook form errs by
 * u G^2/H however small that is. */
static double error_bound(const division *v)
{
    const double u = 0x1p-53, lambda = v->penalties.lambda, alpha = v->penalties.alpha;
    const double gl = (double)v->left.gradient, gr = (double)v->right.gradient;
    const double g = (double)v->total.gradient, h = (double)v->total.hessian;
    const double a = (double)v->left.hessian + lambda, b = (double)v->right.hessian + lambda;
    const double d = fabs(rt_shrink(gl, alpha) * b - rt_shrink(gr, alpha) * a);
    const double e = 7 * u * (fabs(gl) * b + fabs(gr) * a);
    const double s = alpha > 0 ? fabs(gl) + fabs(gr) + fabs(g) : 0;
    const double terms = d * d / (a * b) + g * g * lambda / (h + lambda) + fmin(3 * alpha, s) * s;
    return ((2 * d * e + e * e) / (a * b) + 16 * u * terms) / (h + 2 * lambda) + 0x1p-300;
}

/* From 1 to 2^61, so that two make a sum that a grid can hold. */
static int64_t random_steps(void)
{
    const size_t shift = 3 + random_length(60);
    return 1 + (int64_t)(random_bits() >> shift);
}

static division random_division(void)
{
    division d = {.penalties.least_hessian = DBL_MIN};
    d.left.hessian = random_steps();
    d.right.hessian = random_steps();
    d.left.gradient = random_steps();
    d.right.gradient = random_steps();
    if (one_in(2)) { /* nearly equal means */
        const double mean = random_uniform();
        const int shift = (int)random_below(62);
        d.left.gradient = (int64_t)(mean * (double)d.left.hessian);
        d.right.gradient = (int64_t)(mean * (double)d.right.hessian) - (random_steps() >> shift);
    } else {
        d.left.gradient *= one_in(2) ? 1 : -1;
        d.right.gradient *= one_in(2) ? 1 : -1;
    }
    d.total = rt_pair_add(RT_SUMS_EXACT, d.left, d.right);
    d.penalties.lambda = one_in(2) ? 0 : fabs(random_wide(70));
    d.penalties.alpha = one_in(3) ? fabs(random_wide(62)) : 0;
    return d;
}

static double gain_of(const division *d, rt_pair left, rt_pair right)
{
    const rt_parent parent =
        rt_parent_of(d->penalties, (double)d->total.gradient, (double)d->total.hessian);
    return rt_gain(d->penalties, d->penalties.alpha > 0, parent, (double)left.gradient,
                   (double)left.hessian, (double)right.gradient, (double)right.hessian);
}

Test(gain, is_within_its_bound_of_the_textbook_formula)
{
    double worst = 0;
    for_each_trial(100000) {
        const division d = random_division();
        const double share = error_of(gain_of(&d, d.left, d.right), &d) / error_bound(&d);
        assert_that(share <= 1);
        worst = fmax(worst, share);
    }
    cr_log_info("the worst error was %.4f of the bound", worst);
}

Test(gain, is_the_same_with_the_sides_swapped)
{
    for_each_trial(100000) {
        const division d = random_division();
        assert_same_bits(gain_of(&d, d.right, d.left), gain_of(&d, d.left, d.right));
    }
}
