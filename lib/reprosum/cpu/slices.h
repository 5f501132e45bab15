/* Pre-rounding, applied again to what it leaves. Every subtraction here is exact. */
#ifndef RS_CPU_SLICES_H
#define RS_CPU_SLICES_H

#include "reprosum/cpu/vectors.h"

typedef struct slicer {
    double shifters[RS_MOST_SLICES];
    words totals[RS_MOST_SLICES];
    uint64_t overflow;       /* adding this flips the sign bit of a term that is too large */
    words too_large, unused; /* in the sign bit; in the other bits */
} slicer;

RS_INLINE void slice_vector(slicer *s, int slices, bool exactly, doubles rest)
{
    s->too_large |= ((words)rest + s->overflow) ^ (words)rest;
#pragma GCC unroll 8
    for (int k = 0; k < slices; k++) {
        const doubles shifted = rest + s->shifters[k], rounded = shifted - s->shifters[k];
        s->totals[k] += (words)shifted;
        if (k + 1 < slices)
            rest -= rounded;
        else if (exactly)
            s->unused |= (words)rest ^ (words)rounded;
    }
}

RS_INLINE bool slice_into(int slices, bool exactly, int64_t *totals, const double *x, size_t count,
                          rs_slicing slicing)
{
    enum { LINE = LINE_BYTES / sizeof(double) };
    const double limit = rs_power_of_two(slicing.step + 52) * rs_power_of_two(slicing.width - 53);
    slicer s;
    s.overflow = RS_SIGN_BIT - rs_bits_of(limit);
    s.too_large = s.unused = (words){0};
    for (int k = 0; k < slices; k++) {
        s.shifters[k] = shifter_for(slicing.step - k * slicing.width);
        s.totals[k] = (words){0};
    }

    size_t done = 0;
#pragma GCC unroll 2
    for (; done + LINE <= count; done += LINE) {
        prefetch_beyond(x + done);
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE; i += LANES)
            slice_vector(&s, slices, exactly, load(x + done + i));
    }
    for (; done < count; done += LANES) {
        doubles last = {0};
        for (size_t lane = 0; lane < LANES; lane++)
            last[lane] = done + lane < count ? x[done + lane] : 0;
        slice_vector(&s, slices, exactly, last);
    }

    for (int k = 0; k < slices; k++) {
        uint64_t total = -(done * rs_bits_of(s.shifters[k])); /* all of this is modulo 2^64 */
        for (size_t lane = 0; lane < LANES; lane++)
            total += s.totals[k][lane];
        totals[k] = (int64_t)total;
    }
    const words faults = s.too_large >> 63 | s.unused << 1;
    uint64_t any_fault = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        any_fault |= faults[lane];
    return !any_fault;
}

/* With the number of slices constant, their totals stay in registers. */
#define SLICE_INTO(slices, exactly) slice_into(slices, exactly, totals, x, count, slicing)

static bool slice(int64_t *totals, const double *x, size_t count, rs_slicing slicing)
{
    _Static_assert(RS_MIN_FOLDS == 2 && RS_MAX_FOLDS == 6, "a case for each number of folds");
    return slicing.count == 2   ? SLICE_INTO(2, false)
           : slicing.count == 3 ? SLICE_INTO(3, false)
           : slicing.count == 4 ? SLICE_INTO(4, false)
           : slicing.count == 5 ? SLICE_INTO(5, false)
                                : SLICE_INTO(6, false);
}

static bool slice_exactly(int64_t *totals, const double *x, size_t count, rs_slicing slicing)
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
