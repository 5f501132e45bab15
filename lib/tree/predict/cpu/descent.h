/* An rt_descend_top called DESCENT, with the attributes DESCENT_TARGET. The file that includes
 * this defines the vector type `bytes`, and three functions of it:
 *
 *     spread(word)                     the word's four bytes, over and over
 *     if_above(a, b, then, otherwise)  a > b ? then : otherwise, for each signed byte
 *     if_equal(a, b, then, otherwise)  likewise
 */

/* The choice between two exits, or between two choices, that a fork's split makes. */
#define CHOOSE(split, left, right) if_above(ranks[split][v], last_left[split], right, left)

DESCENT_TARGET void DESCENT(uint8_t *places_, const rt_tree_top *top, const int8_t *lines)
{
    bytes *places = memset(places_, 0, RT_MAX_TILE_ROWS);
    for (size_t f = 0; f < top->fork_count; f++) {
        const rt_fork *fork = &top->forks[f];
        const bytes *ranks[RT_FORK_SPLITS];
        bytes last_left[RT_FORK_SPLITS], exits[RT_FORK_EXITS];
        for (size_t s = 0; s < RT_FORK_SPLITS; s++) {
            ranks[s] = (const bytes *)(lines + (size_t)fork->lines[s] * RT_MAX_TILE_ROWS);
            last_left[s] = spread(fork->last_left[s]);
        }
        for (size_t e = 0; e < RT_FORK_EXITS; e++)
            exits[e] = spread(fork->exits[e]);

#pragma GCC unroll 4
        for (size_t v = 0; v < RT_MAX_TILE_ROWS / sizeof(bytes); v++) {
            const bytes left =
                CHOOSE(1, CHOOSE(3, exits[0], exits[1]), CHOOSE(4, exits[2], exits[3]));
            const bytes right =
                CHOOSE(2, CHOOSE(5, exits[4], exits[5]), CHOOSE(6, exits[6], exits[7]));
            places[v] = if_equal(places[v], exits[0], CHOOSE(0, left, right), places[v]);
        }
    }
}
