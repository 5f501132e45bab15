#include "bounds.h"

/* The terms that a method adds, which are the true ones unless it rounds products first. */
typedef struct problem {
    const rs_oracle *oracle;
    const rs_options *options;
    rs_format format;
    size_t n;
    upper u;
    long least;                     /* no step is finer than 2^least */
    upper slip, underflow;          /* a term t is off by at most slip * |t| + underflow */
    upper drift;                    /* and so all of them by this much */
    upper sum, magnitudes, largest; /* |S|, A and L of the terms as added */
} problem;

/* From the total magnitude of `count` true terms to that of the terms as added. */
static upper as_added(const problem *p, upper total, size_t count)
{
    return plus(total, plus(times(p->slip, total), times(whole(count), p->underflow)));
}

static problem problem_of(const rs_oracle *oracle, const rs_options *options, rs_type type)
{
    problem p = {.oracle = oracle, .options = options, .format = rs_format_of(type)};
    p.n = oracle->x.count;
    p.u = two_to(-p.format.precision);

    /* A norm works in units in which the largest square lies in [1, 4). */
    long unit = 0;
    if (oracle->operation == RS_NORM && !mpfr_zero_p(oracle->largest))
        unit = (mpfr_get_exp(oracle->largest) - 1) & -2L;
    p.least = RS_LEAST_EXPONENT + unit;
    if (oracle->operation == RS_NORM || oracle->operation == RS_DOT) {
        p.slip = p.u;
        p.underflow = two_to(p.format.least - 1 + unit);
    }

    const upper magnitudes = plus(magnitude_of(oracle->positive), magnitude_of(oracle->negative));
    p.drift = plus(times(p.slip, magnitudes), times(whole(p.n), p.underflow));
    p.sum = plus(magnitude_of(oracle->sum), p.drift);
    p.magnitudes = plus(magnitudes, p.drift);
    p.largest = as_added(&p, magnitude_of(oracle->largest), 1);
    return p;
}

static mpfr_srcptr heavier_side(const rs_oracle *oracle)
{
    return mpfr_greater_p(oracle->positive, oracle->negative) ? oracle->positive : oracle->negative;
}

static upper gamma_of(const problem *p, size_t k)
{
    MPFR_DECL_INIT(rest, 64);
    const size_t whole_range = (size_t)1 << p->format.precision;
    if (k >= whole_range)
        return constant(INFINITY);
    mpfr_set_ui(rest, whole_range - k, MPFR_RNDD);
    return over(whole(k), rest);
}

/* The method's own exponent where the terms are exact, and otherwise no less than it. */
static long grid_exponent(const problem *p)
{
    MPFR_DECL_INIT(bound, RS_TRUTH_BITS);
    MPFR_DECL_INIT(capacity, 64);
    MPFR_DECL_INIT(share, DBL_MANT_DIG);
    if (p->options->bound == RS_BOUND_SIGNS)
        mpfr_set(bound, heavier_side(p->oracle), MPFR_RNDU);
    else if (p->options->bound == RS_BOUND_ABSOLUTE)
        mpfr_add(bound, p->oracle->positive, p->oracle->negative, MPFR_RNDU);
    else
        mpfr_mul_ui(bound, p->oracle->largest, p->n, MPFR_RNDU);
    mpfr_set_ui(capacity, (1UL << p->options->grid_bits) - p->n, MPFR_RNDD);
    mpfr_div(share, bound, capacity, MPFR_RNDU);

    /* n <= capacity, so a step's share of the underflow is at most one term's. */
    const upper step = as_added(p, magnitude_of(share), 1);
    return step.fraction == 0 || ceiling_log2(step) < p->least ? p->least : ceiling_log2(step);
}

/* D: from the sum of the terms as added to a reproducible method's exact total. */
static upper error_of_total(const problem *p)
{
    if (p->options->method == RS_BINNED)
        return times(whole(p->n), times(p->largest, two_to(-40L * (p->options->folds - 1))));
    return times(whole(p->n), two_to(grid_exponent(p) - (p->options->method == RS_GRID)));
}

static upper error_of_part(const problem *p)
{
    const upper growth = gamma_of(p, p->n - 1);
    switch (p->options->method) {
    case RS_PAIRWISE:
        return times(gamma_of(p, (size_t)ceiling_log2(whole(p->n))), p->magnitudes);
    case RS_KAHAN:
        if (p->n > (size_t)1 << (p->format.precision - 4))
            return constant(INFINITY);
        const upper second_order = times(whole(10 * p->n), p->u);
        return times(times(plus(constant(3), second_order), p->u), p->magnitudes);
    case RS_NEUMAIER:
        return plus(times(p->u, p->options->threads > 1 ? p->magnitudes : p->sum),
                    times(times(growth, growth), p->magnitudes));
    default:
        return times(growth, p->magnitudes);
    }
}

/* E: from the sum of the terms as added to a control's rounded sum. */
static upper error_of_control(const problem *p)
{
    const size_t joins = p->options->threads ? (size_t)p->options->threads - 1 : 0;
    const upper parts = error_of_part(p);
    return plus(parts, times(gamma_of(p, joins), plus(p->magnitudes, parts)));
}

/* A partial sum is at most the heavier side plus its own error. In the running sum of `neumaier`
 * that error is a plain sum's, which is below both γ(n)·A and A. */
static bool partial_sums_may_overflow(const problem *p, upper error)
{
    const bool short_enough = p->n < (size_t)1 << (p->format.precision - 1);
    const upper plain = times(short_enough ? gamma_of(p, p->n) : constant(1), p->magnitudes);
    const upper side = as_added(p, magnitude_of(heavier_side(p->oracle)), p->n);
    return !isfinite(error.fraction) ||
           ceiling_log2(plus(side, plus(plain, error))) > p->format.limit;
}

/* Rounding a value that is within `error` of the truth, and may be subnormal. */
static upper rounded_again(const problem *p, upper error)
{
    const upper value = plus(magnitude_of(p->oracle->truth), error);
    return plus(error, plus(times(p->u, value), two_to(p->format.least - 1)));
}

static upper error_of_mean(const problem *p, upper error)
{
    MPFR_DECL_INIT(n, 64);
    mpfr_set_ui(n, p->n, MPFR_RNDD);
    return rounded_again(p, over(error, n));
}

/* A relative error r in a sum is at most r·(1 + r)/2 in its root. */
static upper error_of_norm(const problem *p, upper error)
{
    const upper r = over(error, p->oracle->sum);
    const upper relative = times(times(r, plus(constant(1), r)), two_to(-1));
    return rounded_again(p, times(magnitude_of(p->oracle->truth), relative));
}

rs_promise rs_promise_of(const rs_oracle *oracle, const rs_options *options, rs_type type)
{
    if (mpfr_zero_p(oracle->largest))
        return (rs_promise){constant(0), false};
    const problem p = problem_of(oracle, options, type);
    const bool is_control = !rs_method_is_reproducible(options->method);
    const upper adding = is_control ? error_of_control(&p) : error_of_total(&p);

    rs_promise promise = {.bound = plus(adding, p.drift)};
    promise.may_overflow = isinf(rs_rounded_to(oracle->largest, type, MPFR_RNDN)) ||
                           (is_control && partial_sums_may_overflow(&p, adding));
    if (oracle->operation == RS_NORM)
        return (rs_promise){error_of_norm(&p, promise.bound), false}; /* it scales its terms */
    if (oracle->operation == RS_MEAN)
        promise.bound = error_of_mean(&p, promise.bound);
    else if (options->method == RS_BINNED ||
             (!is_control && options->grid_bits > p.format.precision))
        promise.bound = plus(promise.bound, times(p.u, plus(p.sum, adding)));
    return promise;
}
