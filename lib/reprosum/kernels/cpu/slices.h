/* Pre-rounding, applied again to what it leaves. Every subtraction here is exact. */
#ifndef RS_KERNELS_CPU_SLICES_H
#define RS_KERNELS_CPU_SLICES_H

#include "reprosum/kernels/cpu/quiet.h"

enum { STRIDE = 2 * LINE_BYTES / sizeof(double) };

typedef struct slicer {
    double shifters[RS_MOST_SLICES];
    words totals[RS_MOST_SLICES];
    uint64_t overflow; /* adding this flips the sign bit of a term that is too large */
    words too_large, left_over;
} slicer;

/* Two vectors at a time, which halves the chains of dependent additions. */
RS_INLINE void slice_pair(slicer *s, int slices, bool exactly, doubles a, doubles b)
{
    if (!exactly)
        s->too_large |=
            (((words)a + s->overflow) ^ (words)a) | (((words)b + s->overflow) ^ (words)b);
#pragma GCC unroll 8
    for (int k = 0; k < slices; k++) {
        const double shifter = s->shifters[k];
        const bool last = k == slices - 1;
        const doubles a_shifted = last ? a + shifter : add_quietly(a, shifter);
        const doubles b_shifted = last ? b + shifter : add_quietly(b, shifter);
        s->totals[k] += (words)a_shifted + (words)b_shifted;
        /* For slices of full width, a term is too large if it changes the shifter's exponent. */
        if (exactly && k == 0)
            s->too_large |=
                ((words)a_shifted ^ rs_bits_of(shifter)) | ((words)b_shifted ^ rs_bits_of(shifter));
        if (last && (!exactly || HAS_QUIET_ADDITION))
            return;
        a -= a_shifted - shifter;
        b -= b_shifted - shifter;
    }
    s->left_over |= (words)a | (words)b;
}

RS_INLINE void slice_stride(slicer *s, int slices, bool exactly, const double *x)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < STRIDE; i += 2 * LANES)
        slice_pair(s, slices, exactly, load(x + i), load(x + i + LANES));
}

RS_INLINE bool slice_into(int slices, bool exactly, rs_int128 *totals, const double *x,
                          size_t count, rs_slicing slicing)
{
    const double limit = rs_power_of_two(slicing.step + 52) * rs_power_of_two(slicing.width - 53);
    slicer s;
    s.overflow = RS_SIGN_BIT - rs_bits_of(limit);
    s.too_large = s.left_over = (words){0};
    for (int k = 0; k < slices; k++) {
        s.shifters[k] = rs_shifter_for(slicing.step - k * slicing.width);
        s.totals[k] = (words){0};
    }

    if (exactly)
        forget_rounding();
    size_t done = 0;
    for (; done + STRIDE <= count; done += STRIDE) {
        prefetch_beyond(x + done);
        prefetch_beyond(x + done + STRIDE / 2);
        slice_stride(&s, slices, exactly, x + done);
    }
    if (done < count) {
        double padded[STRIDE];
        for (size_t i = 0; i < STRIDE; i++)
            padded[i] = done + i < count ? x[done + i] : 0;
        slice_stride(&s, slices, exactly, padded);
        done += STRIDE;
    }

    for (int k = 0; k < slices; k++) {
        const words steps = s.totals[k] - done / LANES * rs_bits_of(s.shifters[k]); /* mod 2^64 */
        totals[k] = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            totals[k] += (int64_t)steps[lane];
    }
    const words faults = s.too_large >> (exactly ? 52 : 63) | s.left_over << 1;
    uint64_t any_fault = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        any_fault |= faults[lane];
    return !any_fault && !(exactly && rounded_on_the_way_to(totals));
}

/* With the number of slices constant, their totals stay in registers. */
#define SLICE_INTO(slices, exactly) slice_into(slices, exactly, totals, x, count, slicing)

static bool slice(rs_int128 *totals, const double *x, size_t count, rs_slicing slicing)
{
    _Static_assert(RS_MIN_FOLDS == 2 && RS_MAX_FOLDS == 6, "a case for each number of folds");
    return slicing.count == 2   ? SLICE_INTO(2, false)
           : slicing.count == 3 ? SLICE_INTO(3, false)
           : slicing.count == 4 ? SLICE_INTO(4, false)
           : slicing.count == 5 ? SLICE_INTO(5, false)
                                : SLICE_INTO(6, false);
}

static bool slice_exactly(rs_int128 *totals, const double *x, size_t count, rs_slicing slicing)
{
    if (slicing.count > AFFORDABLE_SLICES)
        return false;
    return slicing.count <= 1   ? SLICE_INTO(1, true)
           : slicing.count == 2 ? SLICE_INTO(2, true)
           : slicing.count == 3 ? SLICE_INTO(3, true)
           : slicing.count == 4 ? SLICE_INTO(4, true)
           : slicing.count == 5 ? SLICE_INTO(5, true)
           : slicing.count == 6 ? SLICE_INTO(6, true)
           : slicing.count == 7 ? SLICE_INTO(7, true)
                                : SLICE_INTO(8, true);
}

/* The high words suffice, and every instruction set compares those quickly. */
static rs_exponents survey(const double *x, size_t count)
{
    int32_t least = INT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t magnitude = rs_bits_of(x[i]) & ~RS_SIGN_BIT;
        const int32_t high = (int32_t)(magnitude >> 32);
        const int32_t below = (int32_t)((magnitude - 1) >> 32 & INT32_MAX); /* 0 wraps round */
        most = high > most ? high : most;
        least = below < least ? below : least;
    }
    return (rs_exponents){least >> 20, most >> 20};
}

#endif
