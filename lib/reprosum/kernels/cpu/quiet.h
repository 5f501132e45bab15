/* AVX-512 can add without raising the inexact flag. If every addition that is meant to round does
 * that, a clear flag proves that all the others were exact, at no cost for each term. */
#ifndef RS_KERNELS_CPU_QUIET_H
#define RS_KERNELS_CPU_QUIET_H

#include "reprosum/kernels/cpu/vectors.h"

#if VECTOR_BYTES == 64
enum { HAS_QUIET_ADDITION = true };

RS_INLINE doubles add_quietly(doubles x, double y)
{
    return _mm512_add_round_pd(x, _mm512_set1_pd(y), _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

/* The clobbers put the arithmetic, which runs from loads to stores, between these two. */
RS_INLINE void forget_rounding(void)
{
    unsigned status = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(status) : : "memory");
    if (status & _MM_EXCEPT_INEXACT) {
        status &= ~_MM_EXCEPT_INEXACT;
        __asm__ volatile("ldmxcsr %0" : : "m"(status) : "memory");
    }
}

RS_INLINE bool rounded_on_the_way_to(const void *results)
{
    unsigned status = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(status) : "r"(results) : "memory");
    return status & _MM_EXCEPT_INEXACT;
}
#else
enum { HAS_QUIET_ADDITION = false };

RS_INLINE doubles add_quietly(doubles x, double y)
{
    return x + y;
}

RS_INLINE void forget_rounding(void)
{
}

RS_INLINE bool rounded_on_the_way_to(const void *results)
{
    (void)results;
    return false;
}
#endif

#endif
