/* Evaluation where each rank has the sums of only its own segments.
 *
 * Each finds the best split among those. Three small reductions then follow the order of splits:
 * the highest gain, the lowest segment that has it, and that split's details from its one owner.
 * Their size does not grow with the ranks, and they leave every rank with the same split. */
#include "runtime/collective/collective.h"
#include "split/splitter.h"

typedef struct details {
    int64_t bin, next_bin, missing_left;
    rt_pair left;
} details;

enum { WORD_BITS = 64, DETAIL_WORDS = sizeof(details) / sizeof(int64_t) };

struct rt_division {
    rt_split_node *nodes;
    bool *masks;
    int64_t *gains, *segments;
    uint64_t *words; /* for each split, its details and then a bit for each of its levels */
};

static rt_status evaluate_own_segments(rt_split *splits, rt_splitter *s)
{
    struct rt_division *d = s->division;
    const rt_range own = s->histograms->own_segments;
    const size_t segments = s->cuts->segment_count;
    if (!own.count)
        return memset(splits, 0, s->node_count * sizeof *splits), RT_OK;
    RT_TRY(RT_RESERVE(&s->arena, d->nodes, s->node_count));
    RT_TRY(RT_RESERVE(&s->arena, d->masks, s->node_count * segments));
    const rt_split_node *nodes = s->nodes;
    for (size_t n = 0; n < s->node_count; n++) {
        bool *mask = d->masks + n * segments; /* false for ever outside its own */
        const bool repeats = n > 0 && nodes[n].mask == nodes[n - 1].mask;
        for (size_t i = own.first; !repeats && i < own.first + own.count; i++)
            mask[i] = rt_may_split(&nodes[n], i);
        d->nodes[n] = nodes[n];
        d->nodes[n].mask = repeats ? d->nodes[n - 1].mask : mask;
    }
    s->nodes = d->nodes;
    return rt_split_kernels_for(s->histograms->context).evaluate(splits, s);
}

/* Gains are not negative, so they order as their bits do. */
static rt_status find_winners(const rt_split *own, rt_splitter *s)
{
    const rt_context *context = s->histograms->context;
    struct rt_division *d = s->division;
    RT_TRY(RT_RESERVE(&s->arena, d->gains, s->node_count));
    RT_TRY(RT_RESERVE(&s->arena, d->segments, s->node_count));
    for (size_t n = 0; n < s->node_count; n++)
        d->gains[n] = (int64_t)rs_bits_of(own[n].gain);
    RT_TRY(rt_all_reduce(context, d->gains, s->node_count, RT_MAX_INT64));
    for (size_t n = 0; n < s->node_count; n++)
        d->segments[n] =
            d->gains[n] == (int64_t)rs_bits_of(own[n].gain) ? own[n].segment : INT64_MAX;
    return rt_all_reduce(context, d->segments, s->node_count, RT_MIN_INT64);
}

static size_t levels_of_winner(const rt_splitter *s, size_t node)
{
    const rt_segment *segment = &s->cuts->segments[s->division->segments[node]];
    return segment->categorical ? segment->bins : 0;
}

static size_t words_of_winner(const rt_splitter *s, size_t node)
{
    return s->division->gains[node]
               ? DETAIL_WORDS + rt_ceil_div(levels_of_winner(s, node), WORD_BITS)
               : 0;
}

static void write_winner(uint64_t *words, const rt_splitter *s, size_t node, const rt_split *split)
{
    const details d = {split->bin, s->next_bins[node], split->missing_left, split->left};
    memcpy(words, &d, sizeof d);
    for (size_t level = 0; level < levels_of_winner(s, node); level++)
        words[DETAIL_WORDS + level / WORD_BITS] |= (uint64_t)rt_split_levels(s, node)[level]
                                                   << level % WORD_BITS;
}

static rt_split read_winner(rt_splitter *s, size_t node, const uint64_t *words)
{
    details d;
    memcpy(&d, words, sizeof d);
    s->next_bins[node] = (uint32_t)d.next_bin;
    for (size_t level = 0; level < levels_of_winner(s, node); level++)
        s->apart[node * s->most_levels + level] =
            words[DETAIL_WORDS + level / WORD_BITS] >> level % WORD_BITS & 1;
    return (rt_split){rs_from_bits((uint64_t)s->division->gains[node]),
                      (uint32_t)s->division->segments[node], (uint32_t)d.bin, d.missing_left,
                      d.left};
}

/* All but the owner add zeros. */
static rt_status share_winners(rt_split *splits, rt_splitter *s)
{
    struct rt_division *d = s->division;
    size_t count = 0;
    for (size_t n = 0; n < s->node_count; n++)
        count += words_of_winner(s, n);
    RT_TRY(RT_RESERVE(&s->arena, d->words, count));
    memset(d->words, 0, count * sizeof *d->words);
    for (size_t n = 0, at = 0; n < s->node_count; at += words_of_winner(s, n++))
        if (splits[n].gain > 0 && splits[n].segment == d->segments[n])
            write_winner(d->words + at, s, n, &splits[n]);
    RT_TRY(rt_all_reduce(s->histograms->context, d->words, count, RT_SUM_INT64));
    for (size_t n = 0, at = 0; n < s->node_count; at += words_of_winner(s, n++))
        splits[n] = d->gains[n] ? read_winner(s, n, d->words + at) : (rt_split){0};
    return RT_OK;
}

rt_status rt_evaluate_divided(rt_split *splits, rt_splitter *s)
{
    RT_TRY(RT_RESERVE(&s->arena, s->division, 1));
    RT_TRY(evaluate_own_segments(splits, s));
    RT_TRY(find_winners(splits, s));
    return share_winners(splits, s);
}
