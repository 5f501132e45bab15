/* The passes before and after the BLAS, and the table that each instruction set's file makes. */
#include "reprosum/math/running_rule.h"
#include "reprosum/matrix/cpu/dots.h"

/* Clearing the lowest bit takes away that much, unless it is the exponent's. */
static double survey(double *grain, const double *x, size_t count)
{
    uint64_t least = rs_bits_of(*grain) - 1; /* less one, so that 0 wraps round to the top */
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = rs_bits_of(x[i]) & ~RS_SIGN_BIT;
        const uint64_t cleared = bits & RS_FRACTION_MASK ? bits & (bits - 1) : 0;
        const uint64_t lowest = rs_bits_of(rs_from_bits(bits) - rs_from_bits(cleared)) - 1;
        least = lowest < least ? lowest : least;
    }
    *grain = rs_from_bits(least + 1);
    return magnitude(x, x, count);
}

static void slice(double *leading, double *rest, const double *x, size_t count, double shifter)
{
    for (size_t i = 0; i < count; i++) {
        const double whole = x[i], rounded = whole + shifter - shifter;
        leading[i] = rounded;
        rest[i] = whole - rounded;
    }
}

static void accumulate(double *highs, double *lows, const double *terms, size_t count)
{
    for (size_t i = 0; !highs && i < count; i++)
        lows[i] += terms[i];
    for (size_t i = 0; highs && i < count; i++) {
        double error = 0;
        highs[i] = rs_two_sum(&error, highs[i], terms[i]);
        lows[i] += error;
    }
}

/* In three loops, each of which vectorises. */
RS_INLINE void certify_as(rs_type type, rs_estimated_row r, char *restrict results,
                          bool *restrict doubts)
{
    double *restrict lows = r.lows;
    for (size_t j = 0; j < r.count; j++) {
        const rs_line column = {r.columns.norms[j], r.columns.rests[j], r.columns.grains[j], false};
        const rs_estimate estimate = {type == RS_DOUBLE ? r.highs[j] : lows[j],
                                      type == RS_DOUBLE ? lows[j] : 0,
                                      rs_error_of_blas(r.growth, r.row, column)};
        lows[j] = rs_certified(type, estimate);
    }
    for (size_t j = 0; j < r.count; j++)
        doubts[j] = lows[j] != lows[j];
    for (size_t j = 0; j < r.count; j++)
        rs_store(type, results + j * rs_size_of(type), lows[j]);
}

static void certify(const rs_estimated_row *row, rs_type type)
{
    RS_WITH_TYPE(certify_as, type, *row, row->results, row->doubts);
}

/* NOLINTNEXTLINE(misc-definitions-in-headers): each includer names another table */
const rs_matrix_kernels KERNELS = {
    .survey = survey,
    .slice = slice,
    .accumulate = accumulate,
    .certify = certify,
    .magnitude = magnitude,
#if HAS_FAST_FMA
    .dot = dot,
#endif
};
