/* One exact pass over the terms. */
#include "truth.h"

enum {
    BATCH = 128, /* mpfr_sum takes a term several times as fast as mpfr_add does */
    TERM_BITS = 2 * DBL_MANT_DIG,
    TERM_LIMBS = (TERM_BITS + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS
};

typedef struct term {
    mpfr_t value;
    mp_limb_t limbs[TERM_LIMBS];
} term;

static void init_term(term *t, mpfr_prec_t bits)
{
    mpfr_custom_init(t->limbs, bits);
    mpfr_custom_init_set(t->value, MPFR_ZERO_KIND, 0, bits, t->limbs);
}

static bool is_skipped(const rs_oracle *oracle, size_t i)
{
    return oracle->skips_nan && (isnan(rs_element(&oracle->x, i)) ||
                                 (oracle->y.count && isnan(rs_element(&oracle->y, i))));
}

/* These return 0 unless they rounded, as MPFR's functions do. */

static int read_term(term *t, const rs_oracle *oracle, size_t i)
{
    const double x = rs_element(&oracle->x, i);
    if (oracle->operation != RS_DOT && oracle->operation != RS_NORM) {
        init_term(t, DBL_MANT_DIG);
        return mpfr_set_d(t->value, oracle->operation == RS_ABS_SUM ? fabs(x) : x, MPFR_RNDN);
    }
    term left, right;
    init_term(t, TERM_BITS);
    init_term(&left, DBL_MANT_DIG);
    init_term(&right, DBL_MANT_DIG);
    mpfr_set_d(left.value, x, MPFR_RNDN);
    if (oracle->operation == RS_NORM)
        return mpfr_sqr(t->value, left.value, MPFR_RNDN);
    mpfr_set_d(right.value, rs_element(&oracle->y, i), MPFR_RNDN);
    return mpfr_mul(t->value, left.value, right.value, MPFR_RNDN);
}

/* Meanwhile `sum` gathers only the zeros and the terms that are not finite. */
static int add_batch(rs_oracle *oracle, size_t first, size_t count)
{
    term terms[BATCH];
    mpfr_ptr totals[2] = {oracle->positive, oracle->negative};
    mpfr_ptr by_sign[2][1 + BATCH] = {{totals[0]}, {totals[1]}};
    size_t lengths[2] = {1, 1};
    int rounded = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_skipped(oracle, first + i))
            continue;
        oracle->rows++;
        rounded |= read_term(&terms[i], oracle, first + i);
        mpfr_ptr t = terms[i].value;
        const bool negative = mpfr_signbit(t);
        oracle->only_positive_zeros &= mpfr_zero_p(t) && !negative;
        if (!mpfr_regular_p(t)) {
            mpfr_add(oracle->sum, oracle->sum, t, MPFR_RNDN);
            continue;
        }
        mpfr_abs(t, t, MPFR_RNDN);
        by_sign[negative][lengths[negative]++] = t;
        if (mpfr_cmp(t, oracle->largest) > 0)
            rounded |= mpfr_set(oracle->largest, t, MPFR_RNDN);
    }
    MPFR_DECL_INIT(total, RS_TRUTH_BITS);
    for (int sign = 0; sign < 2; sign++) {
        rounded |= mpfr_sum(total, by_sign[sign], lengths[sign], MPFR_RNDN);
        rounded |= mpfr_set(totals[sign], total, MPFR_RNDN);
    }
    return rounded;
}

bool rs_totals_init(rs_oracle *oracle, rs_operation operation, rs_array x, rs_array y,
                    bool skips_nan)
{
    *oracle = (rs_oracle){.operation = operation,
                          .x = x,
                          .y = y,
                          .skips_nan = skips_nan,
                          .only_positive_zeros = true};
    mpfr_inits2(RS_TRUTH_BITS, oracle->positive, oracle->negative, oracle->sum, (mpfr_ptr)NULL);
    mpfr_init2(oracle->largest, TERM_BITS);
    mpfr_set_zero(oracle->positive, 1);
    mpfr_set_zero(oracle->negative, 1);
    mpfr_set_zero(oracle->largest, 1);
    mpfr_set_zero(oracle->sum, -1); /* -0 is the identity of addition */

    int rounded = 0;
    for (size_t first = 0; first < x.count; first += BATCH)
        rounded |= add_batch(oracle, first, x.count - first < BATCH ? x.count - first : BATCH);
    if (!oracle->rows)
        mpfr_set_zero(oracle->sum, 1);
    if (!mpfr_zero_p(oracle->largest)) {
        rounded |= mpfr_add(oracle->sum, oracle->sum, oracle->positive, MPFR_RNDN);
        rounded |= mpfr_sub(oracle->sum, oracle->sum, oracle->negative, MPFR_RNDN);
    }
    return !rounded;
}

void rs_totals_clear(rs_oracle *oracle)
{
    mpfr_clears(oracle->positive, oracle->negative, oracle->largest, oracle->sum, (mpfr_ptr)NULL);
}
