/* Ill-conditioned terms, after Ogita, Rump and Oishi. Half are random, with exponents spread over
 * log2(condition) binades. Each of the rest steers the sum to where it should be, give or take a
 * random amount that shrinks to nothing. Then all are shuffled. */
#include "draws.h"

/* Few terms may miss. Later attempts leave fewer of them to chance, and the last ones take powers
 * of two as first factors, so that products can cancel entirely. */
enum { ATTEMPTS = 64, ATTEMPTS_PER_HALVING = 4, ATTEMPTS_WITH_FULL_FACTORS = 48 };

typedef struct request {
    void *factors, *values; /* a term is their product, and a sum has no factors */
    rs_type type;
    size_t count;
    double condition;
} request;

typedef struct attempt {
    const request *asked;
    int number;
    uint64_t state;
    bool writes;
    mpfr_ptr sum, magnitudes;
} attempt;

static void store(void *elements, rs_type type, size_t i, double x)
{
    rs_store(type, (char *)elements + i * rs_size_of(type), x);
}

/* From 2^exponent to twice that, with all the bits of the type. */
static void draw_magnitude(mpfr_ptr x, attempt *a, long exponent)
{
    const int precision = rs_format_of(a->asked->type).precision;
    const uint64_t significand = (rs_draw(&a->state) | RS_SIGN_BIT) >> (64 - precision);
    mpfr_set_ui_2exp(x, significand, exponent - precision + 1, MPFR_RNDN);
}

/* Negative just often enough that many such terms have the condition asked for. */
static void draw_term(mpfr_ptr x, attempt *a, long exponent)
{
    draw_magnitude(x, a, exponent);
    if (2 * rs_draw_fraction(&a->state) < 1 - 1 / a->asked->condition)
        mpfr_neg(x, x, MPFR_RNDN);
}

/* Makes term i as near to `wanted` as the type allows, and overwrites `wanted`. */
static void place(attempt *a, size_t i, mpfr_ptr wanted)
{
    const request *asked = a->asked;
    MPFR_DECL_INIT(drawn, DBL_MANT_DIG);
    double factor = 1;
    if (asked->factors && mpfr_regular_p(wanted)) {
        const long exponent = mpfr_get_exp(wanted) / 2;
        draw_magnitude(drawn, a, exponent);
        if (a->number >= ATTEMPTS_WITH_FULL_FACTORS)
            mpfr_set_ui_2exp(drawn, 1, exponent, MPFR_RNDN);
        factor = rs_rounded_to(drawn, asked->type, MPFR_RNDN) * (rs_draw(&a->state) % 2 ? 1 : -1);
        mpfr_div_d(wanted, wanted, factor, MPFR_RNDN);
    }
    const double value = rs_rounded_to(wanted, asked->type, MPFR_RNDN);
    if (a->writes)
        store(asked->values, asked->type, i, value);
    if (a->writes && asked->factors)
        store(asked->factors, asked->type, i, factor);

    mpfr_set_d(wanted, value, MPFR_RNDN);
    mpfr_mul_d(wanted, wanted, factor, MPFR_RNDN);
    mpfr_add(a->sum, a->sum, wanted, MPFR_RNDN);
    mpfr_abs(wanted, wanted, MPFR_RNDN);
    mpfr_add(a->magnitudes, a->magnitudes, wanted, MPFR_RNDN);
}

/* A negative term t gives the condition c if (A - t) / (S + t) = c. */
static void steer(mpfr_ptr t, const attempt *a)
{
    mpfr_mul_d(t, a->sum, a->asked->condition, MPFR_RNDN);
    mpfr_sub(t, a->magnitudes, t, MPFR_RNDN);
    mpfr_div_d(t, t, a->asked->condition + 1, MPFR_RNDN);
}

/* Whether this attempt comes within a factor of 2 of the condition. */
static bool run_attempt(const request *asked, int number, uint64_t seed, bool writes)
{
    MPFR_DECL_INIT(sum, RS_TRUTH_BITS);
    MPFR_DECL_INIT(magnitudes, RS_TRUTH_BITS);
    MPFR_DECL_INIT(term, 128);
    MPFR_DECL_INIT(noise, DBL_MANT_DIG);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(magnitudes, 1);
    attempt a = {asked, number, seed, writes, sum, magnitudes};

    const rs_format format = rs_format_of(asked->type);
    const long spread = ilogb(asked->condition) + 1;
    const long room = format.limit - 4 - ilogb((double)asked->count) / 2; /* for a random walk */
    const long bottom = (spread / 2 < room ? spread / 2 : room) - spread;
    const size_t by_chance = 1 + ((asked->count - 1) / 2 >> number / ATTEMPTS_PER_HALVING);

    for (size_t i = 0; i < by_chance; i++) {
        draw_term(term, &a, bottom + (i ? (long)(rs_draw(&a.state) % (spread + 1)) : spread));
        place(&a, i, term);
    }
    for (size_t i = by_chance; i < asked->count; i++) {
        /* The terms still to come cancel about `precision` bits each. */
        const double to_come = (double)(asked->count - 1 - i);
        const double slope = (double)spread / (double)(asked->count - by_chance);
        draw_term(noise, &a, bottom + (long)(to_come * fmin(slope, format.precision - 4)));
        steer(term, &a);
        if (to_come > 0 || mpfr_zero_p(term))
            mpfr_add(term, term, noise, MPFR_RNDN);
        place(&a, i, term);
    }

    mpfr_div(term, magnitudes, sum, MPFR_RNDN);
    mpfr_div_d(term, term, asked->condition, MPFR_RNDN);
    mpfr_abs(term, term, MPFR_RNDN);
    return mpfr_regular_p(term) && mpfr_cmp_d(term, 0.5) >= 0 && mpfr_cmp_d(term, 2) <= 0;
}

static rs_status generate(const request *asked, uint64_t seed)
{
    RS_ORACLE_ENVIRONMENT();
    if (!asked->values || !asked->count || !rs_type_name(asked->type) ||
        !isfinite(asked->condition) || asked->condition < 1)
        return RS_ERROR_ARGUMENT;
    for (int number = 0; number < ATTEMPTS; number++) {
        const uint64_t terms_seed = rs_draw(&seed), order = rs_draw(&seed);
        /* A dry run first, because a failure must write nothing. */
        if (run_attempt(asked, number, terms_seed, false)) {
            run_attempt(asked, number, terms_seed, true);
            rs_shuffle(asked->values, asked->type, asked->count, order);
            if (asked->factors)
                rs_shuffle(asked->factors, asked->type, asked->count, order);
            return RS_OK;
        }
    }
    return RS_ERROR_ARGUMENT;
}

rs_status rs_generate_sum(void *x, rs_type type, size_t count, double condition, uint64_t seed)
{
    return generate(&(request){NULL, x, type, count, condition}, seed);
}

rs_status rs_generate_dot(void *x, void *y, rs_type type, size_t count, double condition,
                          uint64_t seed)
{
    return x ? generate(&(request){x, y, type, count, condition}, seed) : RS_ERROR_ARGUMENT;
}
