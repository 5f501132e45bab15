/* For terms too widely spread to slice together. Vectors scale each term into its bucket's range
 * and slice it there, which leaves one 128-bit addition a term. */
#ifndef RS_KERNELS_CPU_BUCKETS_H
#define RS_KERNELS_CPU_BUCKETS_H

#include "reprosum/kernels/cpu/vectors.h"

typedef int64_t word_pair __attribute__((vector_size(16), may_alias));

enum { BUCKET_RUN = 128 };

/* A term of bucket b, times 2^(1023 - 32 b), is below 2^32 and a multiple of 2^-52. */
RS_INLINE bool slice_for_buckets(uint64_t *low_high, uint32_t *offsets, const double *x,
                                 size_t count)
{
    const double low_shifter = rs_shifter_for(-52),
                 high_shifter = rs_shifter_for(RS_BUCKET_WIDTH - 52);
    const uint64_t bucket_bits = (uint64_t)(RS_BUCKETS - 1) << 57;
    uint64_t strays = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bucket = rs_bits_of(x[i]) & bucket_bits;
        const double scaled = x[i] * rs_from_bits(rs_bits_of(0x1p1023) - bucket);
        const double high = scaled + high_shifter;
        const double low = scaled - (high - high_shifter) + low_shifter;
        low_high[2 * i] = rs_bits_of(low) - rs_bits_of(low_shifter);
        low_high[2 * i + 1] = rs_bits_of(high) - rs_bits_of(high_shifter);
        offsets[i] = (uint32_t)(bucket >> 57) * (uint32_t)(RS_BUCKET_COPIES * sizeof(word_pair));
        strays |= rs_bits_of(high) ^ rs_bits_of(high_shifter);
    }
    return strays >> 52 == 0;
}

RS_INLINE bool fill_run(rs_buckets *buckets, const double *x, size_t count)
{
    word_pair pairs[BUCKET_RUN];
    uint32_t offsets[BUCKET_RUN];
    if (!slice_for_buckets((uint64_t *)pairs, offsets, x, count))
        return false;
    for (size_t line = 0; line < count; line += LINE_BYTES / sizeof *x) {
        prefetch_beyond(x + line);
#pragma GCC unroll 8
        for (size_t i = 0; i < LINE_BYTES / sizeof *x; i++)
            if (count == BUCKET_RUN || line + i < count)
                ((word_pair *)((char *)buckets + offsets[line + i]))[i % RS_BUCKET_COPIES] +=
                    pairs[line + i];
    }
    return true;
}

static bool fill_buckets(rs_buckets *buckets, const double *x, size_t count)
{
    for (; count >= BUCKET_RUN; x += BUCKET_RUN, count -= BUCKET_RUN)
        if (!fill_run(buckets, x, BUCKET_RUN))
            return false;
    return fill_run(buckets, x, count);
}

#endif
