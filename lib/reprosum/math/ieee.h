/* What the rule headers assume of the compiler, and the bits of a double. */
#ifndef RS_MATH_IEEE_H
#define RS_MATH_IEEE_H

#include <float.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||             \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "reproducible arithmetic needs IEEE 754 semantics: build without -ffast-math and its parts"
#endif
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 /* 16 differs only for _Float16 */
#error "reproducible arithmetic needs each operation rounded to its own type"
#endif

/* Marks a rule: arithmetic that is written once, and compiled into each kernel that needs it.
 * Rules assume round-to-nearest, subnormals, and no contraction into fused multiply-adds. One that
 * is long and seldom needed is outlined. */
#ifdef __CUDACC__
#define RS_INLINE __host__ __device__ __forceinline__
#define RS_OUTLINED static __host__ __device__ __attribute__((noinline, unused))
#else
#define RS_INLINE static inline __attribute__((always_inline))
#define RS_OUTLINED static __attribute__((noinline, unused))
#endif

#define RS_SIGN_BIT (UINT64_C(1) << 63)
#define RS_FRACTION_MASK ((UINT64_C(1) << 52) - 1)
#define RS_INFINITY_BITS (UINT64_C(0x7FF) << 52)
#define RS_NAN_BITS (UINT64_C(0xFFF) << 51)

enum { RS_LEAST_EXPONENT = -1074 }; /* every finite double is a multiple of 2^this */

RS_INLINE uint64_t rs_bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

RS_INLINE double rs_from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The processor's, even without optimisation. That of MinGW's library rounds twice. */
RS_INLINE double rs_sqrt(double x)
{
    return __builtin_sqrt(x);
}

/* The one NaN that any result may be. */
RS_INLINE double rs_nan(void)
{
    return rs_from_bits(RS_NAN_BITS);
}

/* For a word that is not 0. */
RS_INLINE int rs_leading_zeros(uint64_t word)
{
#ifdef __CUDA_ARCH__
    return __clzll((long long)word);
#else
    return __builtin_clzll(word);
#endif
}

/* For -1022 <= exponent <= 1023. */
RS_INLINE double rs_power_of_two(int64_t exponent)
{
    return rs_from_bits((uint64_t)(exponent + 1023) << 52);
}

#endif
