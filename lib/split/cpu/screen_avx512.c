/* rt_bound_gains for AVX-512. */
#include "split/cpu/cpu.h"

#if RT_X86
#include <immintrin.h>

/* Four running sums after `carry`, which is in every lane and moves on. `halves` has a bit for each
 * half of a cell that may be read; the others are taken as 0. */
RT_TARGET_AVX512 RT_INLINE __m512i sum_four(__m512i *carry, const rt_pair *cells, uint32_t halves)
{
    const __m512i zero = _mm512_setzero_si512(), before = *carry;
    __m512i sums = _mm512_maskz_loadu_epi64((__mmask8)halves, cells);
    sums += _mm512_alignr_epi64(sums, zero, 6);
    sums += _mm512_alignr_epi64(sums, zero, 4);
    *carry += _mm512_shuffle_i64x2(sums, sums, _MM_SHUFFLE(3, 3, 3, 3));
    return before + sums;
}

RT_TARGET_AVX512 RT_INLINE __m512 bound_sixteen(const rt_screen *s, __m512i *carry,
                                                const rt_pair *cells, uint32_t halves)
{
    const __m512i tops = _mm512_setr_epi32(1, 5, 9, 13, 17, 21, 25, 29, /* of gradients */
                                           3, 7, 11, 15, 19, 23, 27, 31);
    __m512i eight[2];
    for (size_t i = 0; i < 2; i++, halves >>= 16) {
        const __m512i early = sum_four(carry, cells + 8 * i, halves);
        const __m512i late = sum_four(carry, cells + 8 * i + 4, halves >> 8);
        eight[i] = _mm512_permutex2var_epi32(early, tops, late);
    }
    const __m512i g = _mm512_shuffle_i64x2(eight[0], eight[1], _MM_SHUFFLE(1, 0, 1, 0));
    const __m512i h = _mm512_shuffle_i64x2(eight[0], eight[1], _MM_SHUFFLE(3, 2, 3, 2));

    const __m512i rest = _mm512_sub_epi32(_mm512_set1_epi32(s->hessian), h);
    const __m512 left = _mm512_cvtepi32_ps(h);
    const __m512 right = _mm512_cvtepi32_ps(_mm512_max_epi32(rest, _mm512_setzero_si512()));
    const __m512 a = left + s->lambda, b = right + s->lambda;
    const __m512 excess = _mm512_abs_ps(_mm512_cvtepi32_ps(g) - s->mean * a) + s->error;
    const __mmask16 allowed = _mm512_cmp_ps_mask(_mm512_min_ps(left, right),
                                                 _mm512_set1_ps(s->least_hessian), _CMP_GE_OQ);
    return _mm512_maskz_div_ps(allowed, excess * excess, a * b);
}

RT_TARGET_AVX512 float rt_bound_gains_avx512(float *bounds, const rt_screen *screen,
                                             const rt_pair *cells, size_t count, rt_pair carry)
{
    const rt_screen s = *screen;
    __m512i sum = _mm512_set4_epi64(carry.hessian, carry.gradient, carry.hessian, carry.gradient);
    __m512 top = _mm512_setzero_ps();
    for (size_t i = 0; i < count; i += 16) {
        const __m512 sixteen =
            count - i >= 16 ? bound_sixteen(&s, &sum, cells + i, UINT32_MAX)
                            : bound_sixteen(&s, &sum, cells + i, (1U << 2 * (count - i)) - 1);
        _mm512_storeu_ps(bounds + i, sixteen);
        top = _mm512_max_ps(top, sixteen);
    }
    return _mm512_reduce_max_ps(top);
}
#endif
