/* Listing a stretch's candidates, for AVX-512. */
#include "split/cpu/cpu.h"

#if RT_X86
#include <immintrin.h>

/* The running sums of eight terms, from the last lane of `before`. */
RT_TARGET_AVX512 RT_INLINE __m512i running_sums(__m512i terms, __m512i before)
{
    const __m512i zero = _mm512_setzero_si512();
    terms = _mm512_add_epi64(terms, _mm512_alignr_epi64(terms, zero, 7));
    terms = _mm512_add_epi64(terms, _mm512_alignr_epi64(terms, zero, 6));
    terms = _mm512_add_epi64(terms, _mm512_alignr_epi64(terms, zero, 4));
    return _mm512_add_epi64(terms, _mm512_permutexvar_epi64(_mm512_set1_epi64(7), before));
}

/* Packs the cells that are not empty, eight at a time, and then sums only those. */
RT_TARGET_AVX512 rt_pair rt_list_exact_avx512(rt_candidates *list, const rt_pair *cells,
                                              rt_range places, rt_pair sum)
{
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    size_t count = 0;
    for (size_t i = 0; i < places.count; i += 8) {
        const size_t first = places.first + i;
        __m512i low, high;
        if (places.count - i >= 8) { /* some processors prefetch nothing for a masked load */
            low = _mm512_loadu_si512(cells + first);
            high = _mm512_loadu_si512(cells + first + 4);
        } else {
            const unsigned live = (unsigned)(places.count - i), words = _bzhi_u32(~0U, 2 * live);
            low = _mm512_maskz_loadu_epi64((__mmask8)words, cells + first);
            high =
                _mm512_maskz_loadu_epi64((__mmask8)(words >> 8), cells + first + rt_min(live, 4));
        }
        const __m512i g = _mm512_permutex2var_epi64(low, even, high);
        const __m512i h = _mm512_permutex2var_epi64(low, odd, high);
        const __m512i either = _mm512_or_si512(g, h);
        const __mmask8 filled = _mm512_test_epi64_mask(either, either);
        const __m256i place = _mm256_add_epi32(_mm256_set1_epi32((int)first),
                                               _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        _mm512_storeu_si512(list->gradient + count, _mm512_maskz_compress_epi64(filled, g));
        _mm512_storeu_si512(list->hessian + count, _mm512_maskz_compress_epi64(filled, h));
        _mm256_storeu_si256((__m256i *)(list->place + count),
                            _mm256_maskz_compress_epi32(filled, place));
        count += (size_t)_mm_popcnt_u32(filled);
    }
    list->count = count;

    __m512i g = _mm512_set1_epi64(sum.gradient), h = _mm512_set1_epi64(sum.hessian);
    for (size_t i = 0; i < count; i += 8) {
        g = running_sums(_mm512_loadu_si512(list->gradient + i), g);
        h = running_sums(_mm512_loadu_si512(list->hessian + i), h);
        _mm512_storeu_si512(list->gradient + i, g);
        _mm512_storeu_si512(list->hessian + i, h);
    }
    return count ? (rt_pair){list->gradient[count - 1], list->hessian[count - 1]} : sum;
}
#endif
