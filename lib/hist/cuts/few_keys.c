#include "hist/cuts/few_keys.h"

size_t rt_count_few_keys(rt_keys list, size_t count, bool weighted)
{
    /* An open hash table, in which a weight of 0 marks a free slot. */
    enum { SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS };
    _Static_assert(SLOTS >= 4 * RT_FEW_KEYS, "searches must be short");
    if (count < SLOTS)
        return 0;
    int64_t keys[SLOTS], weights[SLOTS] = {0};
    for (size_t i = 0, distinct = 0; i < count; i++) {
        const uint64_t bits = (uint64_t)list.keys[i];
        size_t slot = (bits ^ bits >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SLOT_BITS);
        while (weights[slot] && keys[slot] != list.keys[i])
            slot = (slot + 1) % SLOTS;
        if (!weights[slot]) {
            if (++distinct > RT_FEW_KEYS)
                return 0;
            keys[slot] = list.keys[i];
        }
        weights[slot] += weighted ? list.weights[i] : 1;
    }
    size_t distinct = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (weights[slot]) {
            list.keys[distinct] = keys[slot];
            list.weights[distinct++] = weights[slot];
        }
    }
    return distinct;
}
