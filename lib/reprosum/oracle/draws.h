/* Seeded randomness from integer arithmetic alone, and so the same on every machine. */
#ifndef RS_ORACLE_DRAWS_H
#define RS_ORACLE_DRAWS_H

#include "truth.h"

/* SplitMix64. */
static inline uint64_t rs_draw(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

/* In [0, 1). */
static inline double rs_draw_fraction(uint64_t *state)
{
    return (double)(rs_draw(state) >> 11) * 0x1p-53;
}

/* A Fisher-Yates shuffle of packed elements. One seed permutes all arrays of a length alike. */
static inline void rs_shuffle(void *elements, rs_type type, size_t count, uint64_t seed)
{
    const size_t width = rs_size_of(type);
    for (size_t left = count; left > 1; left--) {
        char *last = (char *)elements + (left - 1) * width, held[sizeof(double)];
        char *chosen = (char *)elements + rs_draw(&seed) % left * width;
        memcpy(held, chosen, width);
        memmove(chosen, last, width);
        memcpy(last, held, width);
    }
}

#endif
