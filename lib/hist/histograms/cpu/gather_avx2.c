/* rt_gather_slice for AVX2. */
#include "hist/histograms/cpu/cpu.h"

#if RT_X86
#include <immintrin.h>

/* Eight rows at a time: a 4 x 4 transposition of quads in each half of four registers. */
RT_TARGET_AVX2 void rt_gather_slice_avx2(uint32_t *quads, size_t quad_stride, const uint8_t *slice,
                                         size_t row_bytes, const uint32_t *rows, size_t count)
{
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i row[4];
        for (size_t k = 0; k < 4; k++)
            row[k] = _mm256_loadu2_m128i((const __m128i *)(slice + rows[i + k + 4] * row_bytes),
                                         (const __m128i *)(slice + rows[i + k] * row_bytes));
        const __m256i low01 = _mm256_unpacklo_epi32(row[0], row[1]);
        const __m256i low23 = _mm256_unpacklo_epi32(row[2], row[3]);
        const __m256i high01 = _mm256_unpackhi_epi32(row[0], row[1]);
        const __m256i high23 = _mm256_unpackhi_epi32(row[2], row[3]);
        const __m256i quad[4] = {
            _mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
            _mm256_unpacklo_epi64(high01, high23), _mm256_unpackhi_epi64(high01, high23)};
        for (size_t q = 0; q < 4; q++)
            _mm256_storeu_si256((__m256i *)(quads + q * quad_stride + i), quad[q]);
    }
    _mm256_zeroupper();
    rt_gather_slice_portable(quads + i, quad_stride, slice, row_bytes, rows + i, count - i);
}
#endif
