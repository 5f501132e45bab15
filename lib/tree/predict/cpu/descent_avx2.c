/* rt_descend_top for AVX2. */
#include "tree/predict/cpu/cpu.h"
#include "tree/predict/cpu/tree_tops.h"

#if RT_X86
#include <immintrin.h>

typedef __m256i bytes;

RT_TARGET_AVX2 RT_INLINE bytes spread(uint32_t word)
{
    return _mm256_set1_epi32((int)word);
}

RT_TARGET_AVX2 RT_INLINE bytes if_above(bytes a, bytes b, bytes then, bytes otherwise)
{
    return _mm256_blendv_epi8(otherwise, then, _mm256_cmpgt_epi8(a, b));
}

RT_TARGET_AVX2 RT_INLINE bytes if_equal(bytes a, bytes b, bytes then, bytes otherwise)
{
    return _mm256_blendv_epi8(otherwise, then, _mm256_cmpeq_epi8(a, b));
}

#define DESCENT rt_descend_top_avx2
#define DESCENT_TARGET RT_TARGET_AVX2
#include "tree/predict/cpu/descent.h"
#endif
