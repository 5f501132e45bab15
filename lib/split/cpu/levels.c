/* Putting a node's levels in order. A radix sort on their keys as floats leaves only those that
 * agree to 24 bits to be compared. */
#include "split/cpu/cpu.h"

#include <stdlib.h>

static int by_precedence(const void *a, const void *b)
{
    return rt_level_precedes(*(const rt_ranked_level *)a, *(const rt_ranked_level *)b) ? -1 : 1;
}

void rt_order_levels(const rt_splitter *s, size_t node, size_t segment, size_t thread)
{
    const rt_cells cells = rt_segment_cells(s->histograms, s->nodes[node].slot, segment);
    rt_scan_thread own = rt_space_of(s)->threads[thread];
    uint16_t *order = rt_segment_order(s, node, segment);
    size_t seen = 0;
    for (uint32_t level = 0; level < cells.count; level++) {
        own.keys.weights[seen] = level;
        order[cells.count - 1 - (level - seen)] = (uint16_t)level;
        seen += !rt_pair_is_empty(cells.at[level]);
    }
    for (size_t i = 0; i < seen; i++) {
        const uint32_t level = (uint32_t)own.keys.weights[i];
        const double key = rt_rank_level(s->summary.sums, s->penalties, cells.at[level], level).key;
        own.keys.keys[i] = rt_key_of((float)key);
    }
    rt_sort_keys(&own.keys, &own.spare_keys, seen, true);

    for (size_t first = 0, end = 1; first < seen; first = end++) {
        order[first] = (uint16_t)own.keys.weights[first];
        while (end < seen && own.keys.keys[end] == own.keys.keys[first])
            end++;
        if (end - first == 1)
            continue;
        bool sorted = true;
        for (size_t i = first; i < end; i++) {
            const uint32_t level = (uint32_t)own.keys.weights[i];
            own.ranked[i] = rt_rank_level(s->summary.sums, s->penalties, cells.at[level], level);
            sorted &= i == first || rt_level_precedes(own.ranked[i - 1], own.ranked[i]);
        }
        if (!sorted)
            qsort(own.ranked + first, end - first, sizeof *own.ranked, by_precedence);
        for (size_t i = first; i < end; i++)
            order[i] = (uint16_t)own.ranked[i].level;
    }
}
