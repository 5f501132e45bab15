/* Hashes of cells, which rows and columns add up in any order. */
#ifndef RT_TREE_INPUTS_CELL_HASH_H
#define RT_TREE_INPUTS_CELL_HASH_H

#include "reprosum/math/ieee.h"

#include <math.h>

/* The output function of SplitMix64. */
RS_INLINE uint64_t rt_mix(uint64_t x)
{
    x += UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

/* Equal for equal values, and for all that are missing. */
RS_INLINE uint64_t rt_cell_bits(double value)
{
    return isnan(value) ? RS_NAN_BITS : rs_bits_of(value + 0.0);
}

/* The usual value hashes to 0, so a sparse column costs only its entries. `key` is well mixed. */
RS_INLINE uint64_t rt_hash_cell(uint64_t key, double value, double usual)
{
    return value == usual ? 0 : rt_mix(key ^ rt_cell_bits(value));
}

/* The least and greatest bits among some cells. The first is complemented, so that both reduce by a
 * maximum. */
typedef struct rt_spread {
    int64_t not_least, greatest;
} rt_spread;

RS_INLINE rt_spread rt_no_spread(void)
{
    const rt_spread none = {INT64_MIN, INT64_MIN};
    return none;
}

RS_INLINE rt_spread rt_widen(rt_spread s, double value)
{
    const int64_t bits = (int64_t)rt_cell_bits(value);
    const rt_spread wider = {~bits > s.not_least ? ~bits : s.not_least,
                             bits > s.greatest ? bits : s.greatest};
    return wider;
}

#endif
