/* What is known of a product's entry, and when that settles its rounding ("The proof" in
 * docs/statistics.md). */
#ifndef RS_MATRIX_BOUND_RULE_H
#define RS_MATRIX_BOUND_RULE_H

#include "reprosum/math/types.h"

/* The true value is within `error` of high + low. If any is NaN, nothing is known. */
typedef struct rs_estimate {
    double high, low, error;
} rs_estimate;

/* The nearest number of the type, or NaN if the estimate leaves that open. So does an exact 0,
 * whose sign it cannot know.
 *
 * Rounding is monotonic, so if both ends of a range round alike, all of it does. The margin also
 * covers the rounding of `low` ± itself, and for a narrow type, that of the sum on its way there.
 */
RS_INLINE double rs_certified(rs_type type, rs_estimate e)
{
    const double rounded = fabs(e.low) + (type == RS_DOUBLE ? 0 : fabs(e.high));
    const double inexact = e.error + (type == RS_DOUBLE ? 0 : fabs(e.low));
    const double margin = inexact == 0 ? 0 : e.error * (1 + 0x1p-40) + rounded * 0x1p-50;
    const double below = rs_narrow(type, e.high + (e.low - margin));
    const double above = rs_narrow(type, e.high + (e.low + margin));
    const double agreed = rs_bits_of(below) == rs_bits_of(above) ? below : rs_nan();
    const double bounded = margin <= DBL_MAX ? agreed : rs_nan();
    return margin + fabs(e.high + e.low) != 0 ? bounded : rs_nan();
}

/* A *line* is a row of the left factor or a column of the right. The BLAS is given its *leading
 * part*, whose products it adds exactly, and the rest. Without slices, one side is all leading part
 * and the other all rest. */
typedef struct rs_line {
    double norm;  /* at least that of the line and of either part; infinite if out of range */
    double rest;  /* at least the norm of the rest; 0 only if that is */
    double grain; /* every element is a multiple of this power of two; infinite if all are 0 */
    bool has_nan;
} rs_line;

/* Whether all sums of multiples of a and b's products, up to this size, are doubles. */
RS_INLINE bool rs_cannot_round(double size, double a_grain, double b_grain)
{
    const double grain = a_grain * b_grain;
    return size * 0x1p-53 <= (grain >= 0x1p-1000 ? (grain < 0x1p970 ? grain : 0x1p970) : -1);
}

/* A sum of k products in any order and rounding is off by at most k 2^-52 / (1 - k 2^-52) times the
 * sum of their magnitudes, and that is at most the product of the norms. `growth` is the former. */
RS_INLINE double rs_error_of_blas(double growth, rs_line a, rs_line b)
{
    const double error = growth * (a.norm * b.rest + a.rest * b.norm);
    return rs_cannot_round(2 * a.norm * b.norm, a.grain, b.grain) ? 0 : error;
}

#endif
