#include "reprosum/exact/adder.h"

enum {
    FEW_TERMS = 12, /* are quicker to deposit one by one */
    SAMPLE_TERMS = 128,
    BLOCKS_PER_PLAN = 32,
    MOST_HEADROOM = 6
};
_Static_assert((BLOCKS_PER_PLAN * RS_RUN) <= 1 << (62 - RS_BUCKET_WIDTH), "no bucket overflows");

void rs_adder_begin(rs_adder *a, rs_exact *sum, const rs_kernels *kernels, int significand_bits)
{
    a->sum = sum;
    a->kernels = kernels;
    a->significand_bits = significand_bits;
    a->blocks_left = 0;
    a->uses_buckets = false;
}

void rs_adder_end(rs_adder *a)
{
    for (int b = 0; a->uses_buckets && b < RS_BUCKETS; b++) {
        int64_t low = 0, high = 0;
        for (int copy = 0; copy < RS_BUCKET_COPIES; copy++) {
            low += a->buckets.low_high[b][copy][0];
            high += a->buckets.low_high[b][copy][1];
        }
        if (low | high) {
            rs_deposit(a->sum, low, RS_BUCKET_LOW_STEP + 32 * b);
            rs_deposit(a->sum, high, RS_BUCKET_LOW_STEP + 32 * b + RS_BUCKET_WIDTH);
        }
    }
    a->uses_buckets = false;
}

/* The fewest slices that hold every bit. Most of their spare bits go below, since the least term
 * varies far more from block to block than the largest does. */
static void plan(rs_adder *a, rs_exponents exponents)
{
    const int top = exponents.most - 1021; /* every term is below 2^top, even once rounded */
    const int bottom =
        rs_clamp(exponents.least - 1022 - a->significand_bits, RS_LEAST_EXPONENT, top);
    const int count = (top - bottom) / RS_WIDEST_SLICE + 1;
    const int spare = count * RS_WIDEST_SLICE - 1 - (top - bottom);
    const int tight_step = top - (RS_WIDEST_SLICE - 1);

    a->blocks_left = BLOCKS_PER_PLAN;
    a->uses_buckets = count > a->kernels->affordable_slices || tight_step > RS_HIGHEST_STEP;
    if (a->uses_buckets)
        memset(&a->buckets, 0, sizeof a->buckets);
    else
        a->slicing = (rs_slicing){rs_clamp(tight_step + rs_clamp(spare / 4, 0, MOST_HEADROOM),
                                           RS_LEAST_EXPONENT + (count - 1) * RS_WIDEST_SLICE,
                                           RS_HIGHEST_STEP),
                                  RS_WIDEST_SLICE, count};
}

static bool follow_plan(rs_adder *a, const double *x, size_t count)
{
    a->blocks_left--;
    if (a->uses_buckets)
        return a->kernels->fill_buckets(&a->buckets, x, count);
    rs_int128 totals[RS_MOST_SLICES];
    if (!a->kernels->slice_exactly(totals, x, count, a->slicing))
        return false;
    for (int k = 0; k < a->slicing.count; k++)
        rs_deposit_wide(a->sum, totals[k], a->slicing.step - k * RS_WIDEST_SLICE);
    return true;
}

static bool deposit_each(rs_exact *sum, const double *x, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(x[i]))
            return false;
        rs_deposit_double(sum, x[i]);
    }
    return true;
}

/* Fails if a term is not finite, or all are 0. */
static bool replan(rs_adder *a, rs_exponents exponents)
{
    if (exponents.most == 0x7FF || exponents.least > exponents.most)
        return false;
    rs_adder_end(a);
    plan(a, exponents);
    return true;
}

bool rs_adder_add(rs_adder *a, const double *x, size_t count)
{
    if (count <= FEW_TERMS)
        return deposit_each(a->sum, x, count);
    if (a->blocks_left == 0 && count > SAMPLE_TERMS)
        replan(a, a->kernels->survey(x, SAMPLE_TERMS));
    if (a->blocks_left > 0 && follow_plan(a, x, count))
        return true;
    const rs_exponents exponents = a->kernels->survey(x, count);
    return replan(a, exponents) ? follow_plan(a, x, count) : exponents.most == 0;
}

void rs_adder_take(rs_adder *a, const double *x, size_t count)
{
    const bool finite = rs_adder_add(a, x, count);
    const bool may_tell = !finite || (rs_exact_kinds(a->sum) & RS_SAW_NOT_ZERO) != RS_SAW_NOT_ZERO;
    rs_exact_note(a->sum, (int64_t)count, may_tell ? rs_kinds_in(x, count, finite) : 0);
}

/* ---- Products ---- */

void rs_multiplier_begin(rs_multiplier *m, rs_exact *sum, const rs_kernels *kernels,
                         int product_bits)
{
    m->has_lows = product_bits > DBL_MANT_DIG;
    rs_adder_begin(&m->highs, sum, kernels, m->has_lows ? DBL_MANT_DIG : product_bits);
    rs_adder_begin(&m->lows, sum, kernels, DBL_MANT_DIG);
}

/* In integers, so for any factors. */
static void deposit_products(rs_exact *sum, const double *x, const double *y, size_t count)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        kinds |= rs_kinds_of_product(x[i], y[i]);
        if (!(kinds & RS_SAW_NOT_FINITE))
            rs_deposit_product(sum, x[i], y[i]);
    }
    rs_exact_note(sum, (int64_t)count, kinds);
}

void rs_multiplier_take(rs_multiplier *m, const double *x, const double *y, size_t count)
{
    alignas(64) double highs[RS_PRODUCT_BLOCK], lows[RS_PRODUCT_BLOCK];
    const rs_kernels *kernels = m->highs.kernels;
    if (!m->has_lows) {
        kernels->multiply(highs, x, y, count, (rs_scale){1, 1}, RS_DOUBLE);
        rs_adder_take(&m->highs, highs, count);
    } else if (kernels->multiply_exactly(highs, lows, x, y, count)) {
        rs_adder_take(&m->highs, highs, count);
        rs_adder_add(&m->lows, lows, count);
    } else {
        deposit_products(m->highs.sum, x, y, count);
    }
}

void rs_multiplier_end(rs_multiplier *m)
{
    rs_adder_end(&m->highs);
    rs_adder_end(&m->lows);
}
