/* rt_descend_top for AVX-512. */
#include "tree/predict/cpu/cpu.h"
#include "tree/predict/cpu/tree_tops.h"

#if RT_X86
#include <immintrin.h>

typedef __m512i bytes;

RT_TARGET_AVX512 RT_INLINE bytes spread(uint32_t word)
{
    return _mm512_set1_epi32((int)word);
}

RT_TARGET_AVX512 RT_INLINE bytes if_above(bytes a, bytes b, bytes then, bytes otherwise)
{
    return _mm512_mask_blend_epi8(_mm512_cmpgt_epi8_mask(a, b), otherwise, then);
}

RT_TARGET_AVX512 RT_INLINE bytes if_equal(bytes a, bytes b, bytes then, bytes otherwise)
{
    return _mm512_mask_blend_epi8(_mm512_cmpeq_epi8_mask(a, b), otherwise, then);
}

#define DESCENT rt_descend_top_avx512
#define DESCENT_TARGET RT_TARGET_AVX512
#include "tree/predict/cpu/descent.h"
#endif
