/* rt_route_rows for AVX-512. */
#include "tree/grow/cpu/route.h"

#if RT_X86
#include <immintrin.h>

/* Compressing in a register and then storing is far faster, on AMD processors, than compressing to
 * memory. */
RT_TARGET_AVX512 static inline size_t divide(uint32_t *left, uint32_t *right, const uint32_t *rows,
                                             const int8_t *goes_left)
{
    const __mmask16 lefts = _mm_movepi8_mask(_mm_loadu_si128((const __m128i *)goes_left));
    const __m512i row = _mm512_loadu_si512(rows);
    _mm512_storeu_si512(left, _mm512_maskz_compress_epi32(lefts, row));
    _mm512_storeu_si512(right, _mm512_maskz_compress_epi32((__mmask16)~lefts, row));
    return (size_t)_mm_popcnt_u32(lefts);
}

RT_TARGET_AVX512 size_t rt_route_rows_avx512(uint32_t *right, uint32_t *rows, size_t count,
                                             const rt_route *route)
{
    return rt_route_in_strips(right, rows, count, route, divide);
}
#endif
