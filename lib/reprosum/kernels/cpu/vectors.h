/* Registers of VECTOR_BYTES, in the vector extension that gcc and clang share. */
#ifndef RS_KERNELS_CPU_VECTORS_H
#define RS_KERNELS_CPU_VECTORS_H

#include "reprosum/kernels/kernels.h"

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(double), LINE_BYTES = 64, PREFETCH_BYTES = 4096 };

RS_INLINE doubles load(const void *x)
{
    doubles v;
    memcpy(&v, x, sizeof v);
#ifdef __AVX__
    __asm__("" : "+v"(v)); /* or gcc loads it again for each use */
#endif
    return v;
}

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(FP_FAST_FMA)
#define HAS_FAST_FMA 1

/* a b + c, rounded once. */
RS_INLINE doubles fused(doubles a, doubles b, doubles c)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_pd(a, b, c);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_pd(a, b, c);
#else
    return (doubles){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#endif
}
#else
#define HAS_FAST_FMA 0
#endif

/* A loop that does much with each line runs too few loads ahead to keep memory busy. */
RS_INLINE void prefetch_beyond(const void *x)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the array */
    __builtin_prefetch((const void *)((uintptr_t)x + PREFETCH_BYTES));
}

#endif
