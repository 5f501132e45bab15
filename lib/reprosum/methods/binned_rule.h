/* The bins of docs/summation.md. */
#ifndef RS_METHODS_BINNED_RULE_H
#define RS_METHODS_BINNED_RULE_H

#include "reprosum/math/running_rule.h"

enum { RS_BIN_BITS = 40, RS_HIGHEST_BIN = 52 };

RS_INLINE int rs_bin_step(int bin)
{
    return RS_LEAST_EXPONENT + RS_BIN_BITS * bin;
}

/* The least bin whose slices, of up to 2^39 steps, can take a term with this biased exponent. */
RS_INLINE int rs_bin_for(int exponent)
{
    return (exponent - 1022 - RS_LEAST_EXPONENT) / RS_BIN_BITS;
}

/* The highest bin has no shifter, so its terms are scaled down by this many bits, and sliced as
 * those of the bin below are. A term that then underflows is far below every bin. */
RS_INLINE int rs_bin_scaling(int top_bin)
{
    return rs_bin_step(top_bin) > RS_HIGHEST_STEP ? RS_BIN_BITS : 0;
}

RS_INLINE rs_binned rs_binned_empty(int folds)
{
    return (rs_binned){.folds = folds, .top_bin = folds - 1};
}

/* Of the bin `fold` places below the top one. A slice is at most 2^39 steps, so it cannot overflow.
 */
RS_INLINE rs_int128 rs_bin_total(const rs_binned *sum, int fold)
{
    return (rs_int128)((rs_uint128)sum->totals[fold][1] << 64 | sum->totals[fold][0]);
}

RS_INLINE void rs_add_to_bin(rs_binned *sum, int fold, rs_int128 steps)
{
    const rs_uint128 total = (rs_uint128)rs_bin_total(sum, fold) + (rs_uint128)steps;
    sum->totals[fold][0] = (uint64_t)total;
    sum->totals[fold][1] = (uint64_t)(total >> 64);
}

/* Drops bins from the bottom, and adds empty ones on top. */
RS_INLINE void rs_binned_raise(rs_binned *sum, int top_bin)
{
    const int rise = top_bin - sum->top_bin;
    if (rise <= 0)
        return;
    for (int fold = sum->folds - 1; fold >= 0; fold--)
        for (int word = 0; word < 2; word++)
            sum->totals[fold][word] = fold >= rise ? sum->totals[fold - rise][word] : 0;
    sum->top_bin = top_bin;
}

RS_INLINE void rs_binned_merge_rule(rs_binned *sum, rs_binned other)
{
    rs_binned_raise(sum, other.top_bin);
    rs_binned_raise(&other, sum->top_bin);
    for (int fold = 0; fold < sum->folds; fold++)
        rs_add_to_bin(sum, fold, rs_bin_total(&other, fold));
    sum->terms += other.terms;
    sum->seen |= other.seen;
}

RS_OUTLINED const rs_exact *rs_binned_total(rs_exact *scratch, const rs_binned *sum)
{
    memset(scratch, 0, sizeof *scratch);
    for (int fold = 0; fold < sum->folds; fold++)
        rs_deposit_wide(scratch, rs_bin_total(sum, fold), rs_bin_step(sum->top_bin - fold));
    rs_exact_note(scratch, sum->terms, (unsigned)sum->seen);
    return scratch;
}

RS_INLINE rs_intake rs_binned_intake(const rs_binned *sum)
{
    const int step = rs_bin_step(sum->top_bin - (sum->folds - 1));
    const int limit = rs_bin_step(sum->top_bin + 1) - 1;
    return rs_intake_of(step, step, limit < DBL_MAX_EXP ? rs_power_of_two(limit) : INFINITY);
}

#endif
