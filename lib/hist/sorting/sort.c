/* A least-significant-digit radix sort over only those bits in which the keys differ. */
#include "hist/sorting/sort.h"

enum { MAX_DIGIT_BITS = 12, MIN_DIGIT_BITS = 4 };

static inline size_t digit_of(int64_t key, int shift, size_t mask)
{
    return (((uint64_t)key ^ RS_SIGN_BIT) >> shift) & mask;
}

static void distribute(rt_keys to, rt_keys from, size_t count, bool weighted, int shift, int bits)
{
    const size_t mask = ((size_t)1 << bits) - 1;
    uint32_t next[1 << MAX_DIGIT_BITS];
    memset(next, 0, (mask + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[digit_of(from.keys[i], shift, mask)]++;
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        const uint32_t length = next[digit];
        next[digit] = start;
        start += length;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t place = next[digit_of(from.keys[i], shift, mask)]++;
        to.keys[place] = from.keys[i];
        if (weighted)
            to.weights[place] = from.weights[i];
    }
}

void rt_sort_keys(rt_keys *list, rt_keys *spare, size_t count, bool weighted)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= (uint64_t)(list->keys[i] ^ list->keys[0]);
    if (!varying)
        return;

    int widest = MIN_DIGIT_BITS;
    while (widest < MAX_DIGIT_BITS && count >> widest > 1)
        widest++;
    const int low = __builtin_ctzll(varying), span = 64 - __builtin_clzll(varying) - low;
    const int passes = (span + widest - 1) / widest, bits = (span + passes - 1) / passes;
    for (int shift = low; shift < low + span; shift += bits) {
        distribute(*spare, *list, count, weighted, shift, bits);
        const rt_keys sorted = *spare;
        *spare = *list;
        *list = sorted;
    }
}
