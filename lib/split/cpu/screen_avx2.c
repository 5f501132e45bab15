/* rt_bound_gains for AVX2. */
#include "split/cpu/cpu.h"

#if RT_X86
#include <immintrin.h>

/* The top halves of eight running sums after `sum`, which moves on. Cells from `count` on are taken
 * as 0. */
RT_TARGET_AVX2 RT_INLINE void sum_eight(__m256i *g, __m256i *h, __m128i *sum, const rt_pair *cells,
                                        size_t count)
{
    __m128i sums[8];
    for (size_t i = 0; i < 8; i++) {
        const __m128i cell = _mm_loadu_si128((const __m128i *)&cells[rt_min(i, count - 1)]);
        const __m128i kept = _mm_cmpgt_epi32(_mm_set1_epi32((int)count), _mm_set1_epi32((int)i));
        sums[i] = *sum = _mm_add_epi64(*sum, _mm_and_si128(cell, kept));
    }
    __m256 two[4];
    for (size_t i = 0; i < 4; i++)
        two[i] = _mm256_castsi256_ps(_mm256_set_m128i(sums[i + 4], sums[i]));
    const __m256 early = _mm256_shuffle_ps(two[0], two[1], _MM_SHUFFLE(3, 1, 3, 1));
    const __m256 late = _mm256_shuffle_ps(two[2], two[3], _MM_SHUFFLE(3, 1, 3, 1));
    *g = _mm256_castps_si256(_mm256_shuffle_ps(early, late, _MM_SHUFFLE(2, 0, 2, 0)));
    *h = _mm256_castps_si256(_mm256_shuffle_ps(early, late, _MM_SHUFFLE(3, 1, 3, 1)));
}

RT_TARGET_AVX2 RT_INLINE __m256 bound_eight(const rt_screen *s, __m256i g, __m256i h)
{
    const __m256i rest = _mm256_sub_epi32(_mm256_set1_epi32(s->hessian), h);
    const __m256 left = _mm256_cvtepi32_ps(h);
    const __m256 right = _mm256_cvtepi32_ps(_mm256_max_epi32(rest, _mm256_setzero_si256()));
    const __m256 a = left + s->lambda, b = right + s->lambda;
    const __m256 excess =
        _mm256_andnot_ps(_mm256_set1_ps(-0.0F), _mm256_cvtepi32_ps(g) - s->mean * a) + s->error;
    const __m256 allowed =
        _mm256_cmp_ps(_mm256_min_ps(left, right), _mm256_set1_ps(s->least_hessian), _CMP_GE_OQ);
    return _mm256_and_ps(excess * excess / (a * b), allowed);
}

RT_TARGET_AVX2 float rt_bound_gains_avx2(float *bounds, const rt_screen *screen,
                                         const rt_pair *cells, size_t count, rt_pair carry)
{
    const rt_screen s = *screen;
    __m128i sum = _mm_set_epi64x(carry.hessian, carry.gradient);
    __m256i g[RT_SCAN_RUN / 8], h[RT_SCAN_RUN / 8];
    for (size_t i = 0; i < count / 8; i++)
        sum_eight(&g[i], &h[i], &sum, cells + 8 * i, 8);
    if (count % 8)
        sum_eight(&g[count / 8], &h[count / 8], &sum, cells + count / 8 * 8, count % 8);

    __m256 top = _mm256_setzero_ps();
    for (size_t i = 0; i < rt_ceil_div(count, 8); i++) {
        const __m256 eight = bound_eight(&s, g[i], h[i]);
        _mm256_storeu_ps(bounds + 8 * i, eight);
        top = _mm256_max_ps(top, eight);
    }
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(top), _mm256_extractf128_ps(top, 1));
    four = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(four, _mm_movehdup_ps(four)));
}
#endif
