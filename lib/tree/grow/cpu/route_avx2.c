/* rt_route_rows for AVX2. */
#include "tree/grow/cpu/route.h"

#if RT_X86
#include <immintrin.h>
#include <pthread.h>

/* For each set of eight lanes, its members in order. */
static uint8_t members[256][8];

static void list_members(void)
{
    for (unsigned set = 0; set < RT_COUNT_OF(members); set++)
        for (uint8_t lane = 0, count = 0; lane < 8; lane++)
            if (set >> lane & 1)
                members[set][count++] = lane;
}

/* Returns how many of the eight it kept. */
RT_TARGET_AVX2 RT_INLINE size_t store_some(uint32_t *to, __m256i rows, uint8_t set)
{
    const __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)members[set]));
    _mm256_storeu_si256((__m256i *)to, _mm256_permutevar8x32_epi32(rows, lanes));
    return (size_t)_mm_popcnt_u32(set);
}

RT_TARGET_AVX2 static inline size_t divide(uint32_t *left, uint32_t *right, const uint32_t *rows,
                                           const int8_t *goes_left)
{
    const unsigned lefts = (unsigned)_mm_movemask_epi8(_mm_loadu_si128((const __m128i *)goes_left));
    const __m256i low = _mm256_loadu_si256((const __m256i *)rows);
    const __m256i high = _mm256_loadu_si256((const __m256i *)rows + 1);
    right += store_some(right, low, (uint8_t)~lefts);
    store_some(right, high, (uint8_t)(~lefts >> 8));
    const size_t count = store_some(left, low, (uint8_t)lefts);
    return count + store_some(left + count, high, (uint8_t)(lefts >> 8));
}

RT_TARGET_AVX2 size_t rt_route_rows_avx2(uint32_t *right, uint32_t *rows, size_t count,
                                         const rt_route *route)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_members);
    return rt_route_in_strips(right, rows, count, route, divide);
}
#endif
