/* Every draw is a pure function of the seed, the round and what is drawn ("Sampling" in
 * docs/numerics.md). There is no generator state to share, save or get out of step. */
#ifndef RT_TREE_DATA_RANDOM_RULE_H
#define RT_TREE_DATA_RANDOM_RULE_H

#include "reprosum/math/ieee.h"

#include <stdbool.h>

typedef struct rt_identity {
    uint64_t low, high;
} rt_identity;

typedef enum rt_purpose {
    RT_DRAW_ROWS,
    RT_DRAW_FOR_TREE,
    RT_DRAW_FOR_DEPTH,
    RT_DRAW_FOR_NODE,
    RT_DRAW_FOLDS,
    RT_DRAW_HIDDEN,
    RT_DRAW_HELD_OUT
} rt_purpose;

/* The first two words of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). */
RS_INLINE uint64_t rt_philox(uint64_t key, uint64_t low, uint64_t high)
{
    uint32_t k0 = (uint32_t)key, k1 = (uint32_t)(key >> 32);
    uint32_t c0 = (uint32_t)low, c1 = (uint32_t)(low >> 32);
    uint32_t c2 = (uint32_t)high, c3 = (uint32_t)(high >> 32);
    for (int round = 0; round < 10; round++, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
        const uint64_t p = (uint64_t)0xD2511F53 * c0, q = (uint64_t)0xCD9E8D57 * c2;
        c0 = (uint32_t)(q >> 32) ^ c1 ^ k0;
        c1 = (uint32_t)q;
        c2 = (uint32_t)(p >> 32) ^ c3 ^ k1;
        c3 = (uint32_t)p;
    }
    return (uint64_t)c1 << 32 | c0;
}

RS_INLINE uint64_t rt_round_key(uint64_t seed, uint64_t round, rt_purpose purpose)
{
    return rt_philox(seed, round, (uint64_t)purpose);
}

typedef struct rt_row_draw {
    uint64_t key, limit;
} rt_row_draw;

/* For 0 < rate < 1. */
RS_INLINE rt_row_draw rt_row_draw_of(uint64_t seed, uint64_t round, double rate)
{
    const rt_row_draw draw = {rt_round_key(seed, round, RT_DRAW_ROWS), (uint64_t)(rate * 0x1p64)};
    return draw;
}

RS_INLINE bool rt_row_is_drawn(rt_row_draw draw, rt_identity row)
{
    return rt_philox(draw.key, row.low, row.high) < draw.limit;
}

/* Equal rows differ only by their number in `low`, and so are dealt round the folds. */
RS_INLINE uint64_t rt_fold_of(uint64_t seed, rt_identity row, uint64_t folds)
{
    return (rt_philox(rt_round_key(seed, 0, RT_DRAW_FOLDS), row.high, 0) + row.low) % folds;
}

/* One in r * r of the rows of a level that has r, and never fewer than one in 1,024. */
RS_INLINE bool rt_hides_level(uint64_t key, rt_identity row, uint64_t level_rows)
{
    const uint64_t one_in = level_rows < 32 ? level_rows * level_rows : 1024;
    return rt_philox(key, row.low, row.high) % one_in == 0;
}

/* A tree, a depth or a node, by its name, draws the features with the lowest tickets. */
RS_INLINE uint64_t rt_feature_ticket(uint64_t key, uint64_t name, uint64_t feature)
{
    return rt_philox(key, feature, name);
}

/* A root is named by its output, and any other node by its path, not by when it was made. */
RS_INLINE uint64_t rt_child_name(uint64_t parent, bool right)
{
    return rt_philox(parent, right, 0);
}

#endif
