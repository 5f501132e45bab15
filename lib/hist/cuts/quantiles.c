#include "hist/cuts/quantiles.h"

#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"

#include <string.h>

enum { QUANTILES_PER_ITEM = 256 };

/* The answer's key is among keys[low..high) of some rank. */
typedef struct window {
    size_t low, high;
} window;

typedef struct search {
    const rt_context *context;
    rt_quantile *quantiles;
    size_t count;
    window *windows;
    /* Two words for each quantile that are reduced over the ranks. */
    int64_t (*extremes)[2]; /* the least and, negated, the greatest key */
    int64_t (*weights)[2];
    size_t *open; /* the quantiles that each step takes */
    size_t open_count;
    int64_t *packed;
    void (*step)(const struct search *, size_t);
} search;

/* The first index in the window whose item exceeds `limit`. */
static size_t first_above(const int64_t *items, window w, int64_t limit)
{
    while (w.low < w.high) {
        const size_t middle = w.low + (w.high - w.low) / 2;
        if (items[middle] <= limit)
            w.low = middle + 1;
        else
            w.high = middle;
    }
    return w.low;
}

static void offer_window(const search *s, size_t i)
{
    const window w = s->windows[i];
    const int64_t *keys = s->quantiles[i].list->keys;
    s->extremes[i][0] = w.low < w.high ? keys[w.low] : INT64_MAX;
    s->extremes[i][1] = w.low < w.high ? -keys[w.high - 1] : INT64_MAX;
}

/* Each rank offers the same quantile of its own share. At the greatest offer every rank has
 * reached its part of the target, and below the least none has, so the answer lies between them.
 * With one rank, that settles it. */
static void offer_own_quantile(const search *s, size_t i)
{
    __extension__ typedef unsigned __int128 wide;
    const rt_sorted *list = s->quantiles[i].list;
    s->windows[i] = (window){0, 0};
    if (list->count) {
        const wide scaled =
            (wide)s->quantiles[i].target * (wide)rt_weight_before(list, list->count);
        const int64_t short_of = (int64_t)((scaled - 1) / (wide)list->total);
        const size_t index = list->through
                                 ? first_above(list->through, (window){0, list->count}, short_of)
                                 : (size_t)short_of;
        s->windows[i] = (window){index, index + 1};
    }
    offer_window(s, i);
}

static void open_window(const search *s, size_t i)
{
    const rt_sorted *list = s->quantiles[i].list;
    const size_t low = first_above(list->keys, (window){0, list->count}, s->extremes[i][0] - 1);
    s->windows[i] =
        (window){low, first_above(list->keys, (window){low, list->count}, -s->extremes[i][1])};
}

/* The local end of the lower half of the range of keys that are left. */
static size_t halfway(const search *s, size_t i)
{
    const uint64_t least = (uint64_t)s->extremes[i][0], greatest = (uint64_t)-s->extremes[i][1];
    return first_above(s->quantiles[i].list->keys, s->windows[i],
                       (int64_t)(least + (greatest - least) / 2));
}

static void weigh_lower_half(const search *s, size_t i)
{
    s->weights[i][0] = rt_weight_before(s->quantiles[i].list, halfway(s, i));
}

static void keep_one_half(const search *s, size_t i)
{
    if (s->weights[i][0] >= s->quantiles[i].target)
        s->windows[i].high = halfway(s, i);
    else
        s->windows[i].low = halfway(s, i);
    offer_window(s, i);
}

static void offer_surroundings(const search *s, size_t i)
{
    const rt_sorted *list = s->quantiles[i].list;
    const window w = s->windows[i];
    s->weights[i][0] = rt_weight_before(list, w.low);
    s->weights[i][1] = rt_weight_before(list, w.high) - s->weights[i][0];
    s->extremes[i][1] = w.high < list->count ? list->keys[w.high] : INT64_MAX;
}

static void step_block(void *job, size_t item, size_t thread)
{
    (void)thread;
    const search *s = job;
    const rt_range block = rt_block_of(s->open_count, QUANTILES_PER_ITEM, item);
    for (size_t i = block.first; i < block.first + block.count; i++)
        s->step(s, s->open[i]);
}

static void step_all(search *s, void (*step)(const search *, size_t))
{
    s->step = step;
    rt_parallel_for(s->context, rt_ceil_div(s->open_count, QUANTILES_PER_ITEM), step_block, s);
}

/* Reduces the first `words` of each open quantile's pair. */
static rt_status reduce(const search *s, int64_t (*pairs)[2], size_t words, rt_reduction op)
{
    if (rt_ranks(s->context) == 1)
        return RT_OK;
    for (size_t i = 0; i < s->open_count; i++)
        memcpy(s->packed + i * words, pairs[s->open[i]], words * sizeof **pairs);
    RT_TRY(rt_all_reduce(s->context, s->packed, s->open_count * words, op));
    for (size_t i = 0; i < s->open_count; i++)
        memcpy(pairs[s->open[i]], s->packed + i * words, words * sizeof **pairs);
    return RT_OK;
}

static rt_status agree_on_extremes(const search *s)
{
    return reduce(s, s->extremes, 2, RT_MIN_INT64);
}

static void open_all(search *s)
{
    for (s->open_count = 0; s->open_count < s->count; s->open_count++)
        s->open[s->open_count] = s->open_count;
}

/* Returns whether any are left. */
static bool drop_settled(search *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->open_count; i++)
        if (s->extremes[s->open[i]][0] != -s->extremes[s->open[i]][1])
            s->open[kept++] = s->open[i];
    s->open_count = kept;
    return kept > 0;
}

rt_status rt_find_quantiles(rt_quantile *quantiles, size_t count, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    search s = {.context = context,
                .quantiles = quantiles,
                .count = count,
                .windows = RT_NEW(&scratch, window, count),
                .extremes = rt_arena_array(&scratch, count, sizeof *s.extremes),
                .weights = rt_arena_array(&scratch, count, sizeof *s.weights),
                .open = RT_NEW(&scratch, size_t, count),
                .packed = RT_NEW(&scratch, int64_t, 2 * count)};
    RT_TRY(rt_arena_status(&scratch));

    open_all(&s);
    step_all(&s, offer_own_quantile);
    RT_TRY(agree_on_extremes(&s));
    step_all(&s, open_window);
    while (drop_settled(&s)) { /* at most 64 times */
        step_all(&s, weigh_lower_half);
        RT_TRY(reduce(&s, s.weights, 1, RT_SUM_INT64));
        step_all(&s, keep_one_half);
        RT_TRY(agree_on_extremes(&s));
    }
    open_all(&s);
    step_all(&s, offer_surroundings);
    RT_TRY(agree_on_extremes(&s));
    RT_TRY(reduce(&s, s.weights, 2, RT_SUM_INT64));

    for (size_t i = 0; i < count; i++) {
        quantiles[i].key = s.extremes[i][0];
        quantiles[i].next_key = s.extremes[i][1];
        quantiles[i].below = s.weights[i][0];
        quantiles[i].weight = s.weights[i][1];
    }
    return RT_OK;
}
