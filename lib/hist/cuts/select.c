#include "hist/cuts/select.h"

#include "hist/cuts/quantiles.h"
#include "hist/sorting/bucket_map.h"
#include "runtime/device/isa.h"

enum {
    SAMPLE = 1024,
    BLOCK = 512,
    BUCKETS_PER_BIN = 64,
    LEAST_BUCKETS_PER_BIN = 16,
    KEYS_PER_BUCKET = 4,
    KEPT_ONE_IN = 2 /* at most, which leaves room to sort them */
};

typedef struct selection {
    rt_keys list, spare;
    size_t count;
    bool weighted;
    const rt_selector *selector;
    rt_bucket_map map;
    size_t buckets, kept;
} selection;

static size_t buckets_for(size_t count, size_t bins)
{
    const size_t buckets = rt_min(count / KEYS_PER_BUCKET, BUCKETS_PER_BIN * bins);
    return count >= 2 * SAMPLE && buckets >= LEAST_BUCKETS_PER_BIN * bins ? buckets : 0;
}

rt_selector rt_selector_for(rt_arena *arena, size_t longest, size_t bins)
{
    rt_selector selector = {.buckets = buckets_for(longest, bins)};
    if (!selector.buckets)
        return selector;
    selector.weights = RT_NEW(arena, int64_t, selector.buckets);
    selector.kept = RT_NEW(arena, bool, selector.buckets);
    return selector;
}

/* Returns false if so many keys of a sample are equal that one is all but sure to be heavy. */
static bool choose_map(selection *s, int64_t bins)
{
    rt_keys sample = s->spare, spare = {s->spare.keys + SAMPLE, NULL};
    for (size_t i = 0; i < SAMPLE; i++) { /* not evenly spaced, as the rows may have a period */
        const rt_range part = rt_part_of(s->count, SAMPLE, i);
        sample.keys[i] = s->list.keys[part.first + (i * i * 2654435761U >> 16) % part.count];
    }
    rt_sort_keys(&sample, &spare, SAMPLE, false);

    const size_t too_many = 2 * SAMPLE / (size_t)bins + 8;
    double values[SAMPLE];
    for (size_t i = 0; i < SAMPLE; i++) {
        if (i >= too_many && sample.keys[i] == sample.keys[i - too_many])
            return false;
        values[i] = rt_value_of(sample.keys[i]);
    }
    s->map = rt_bucket_map_over(values, SAMPLE, s->buckets);
    return true;
}

RT_INLINE void find_buckets(uint32_t *buckets, const selection *s, rt_range block)
{
    const rt_bucket_map map = s->map;
    for (size_t i = 0; i < block.count; i++)
        buckets[i] = rt_bucket_of(map, rt_value_of(s->list.keys[block.first + i]));
}

RT_INLINE void weigh_buckets(void *selection_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const selection s = *(selection *)selection_;
    int64_t *weights = memset(s.selector->weights, 0, s.buckets * sizeof *weights);
    for (size_t b = 0; b < rt_ceil_div(s.count, BLOCK); b++) {
        const rt_range block = rt_block_of(s.count, BLOCK, b);
        uint32_t buckets[BLOCK];
        find_buckets(buckets, &s, block);
        for (size_t i = 0; i < block.count; i++)
            weights[buckets[i]] += s.weighted ? s.list.weights[block.first + i] : 1;
    }
}
RT_TASK_PER_ISA(weigh_buckets);

/* Keeps each bucket that holds a quantile, the next that holds anything, and the first such. A kept
 * bucket's weight becomes that of the buckets left out after it. Returns the weight of all. */
static int64_t mark_buckets(const selection *s, int64_t bins)
{
    int64_t *weights = s->selector->weights, total = 0, through = 0, quantile = 1;
    for (size_t bucket = 0; bucket < s->buckets; bucket++)
        total += weights[bucket];
    int64_t target = rt_even_share(quantile, total, bins);
    bool follows_a_quantile = true;
    for (size_t bucket = 0, last_kept = 0; bucket < s->buckets; bucket++) {
        const int64_t weight = weights[bucket];
        through += weight;
        const bool holds_a_quantile = through >= target;
        while (through >= target)
            target = ++quantile <= bins ? rt_even_share(quantile, total, bins) : INT64_MAX;
        const bool kept = weight && (holds_a_quantile || follows_a_quantile);
        follows_a_quantile = weight ? holds_a_quantile : follows_a_quantile;
        s->selector->kept[bucket] = kept;
        weights[bucket] = 0;
        last_kept = kept ? bucket : last_kept;
        weights[last_kept] += kept ? 0 : weight;
    }
    return total;
}

/* Stops once there are too many. */
RT_INLINE void collect_keys(void *selection_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const selection s = *(selection *)selection_;
    const bool *is_kept = s.selector->kept;
    const rt_keys into = s.spare;
    uint32_t chosen[BLOCK] = {0};
    size_t kept = 0;
    for (size_t b = 0; b < rt_ceil_div(s.count, BLOCK) && kept <= s.count / KEPT_ONE_IN; b++) {
        const rt_range block = rt_block_of(s.count, BLOCK, b);
        uint32_t buckets[BLOCK];
        find_buckets(buckets, &s, block);
        size_t found = 0;
        for (size_t i = 0; i < block.count; i++) {
            chosen[found] = (uint32_t)i;
            found += is_kept[buckets[i]];
        }
        for (size_t i = 0; i < found; i++, kept++) {
            into.keys[kept] = s.list.keys[block.first + chosen[i]];
            if (s.weighted)
                into.weights[kept] = s.list.weights[block.first + chosen[i]];
        }
    }
    ((selection *)selection_)->kept = kept;
}
RT_TASK_PER_ISA(collect_keys);

static bool has_heavy_value(const selection *s, rt_keys sorted, int64_t heavy_from)
{
    int64_t weight = 0;
    for (size_t i = 0; i < s->kept && weight < heavy_from; i++) {
        weight = i && sorted.keys[i] == sorted.keys[i - 1] ? weight : 0;
        weight += s->weighted ? sorted.weights[i] : 1;
    }
    return weight >= heavy_from;
}

/* The last key of each bucket takes the weight that was left out after it. */
static void replace_list(const selection *s, rt_keys sorted)
{
    for (size_t i = s->kept; i-- > 0;) {
        int64_t *left_out =
            &s->selector->weights[rt_bucket_of(s->map, rt_value_of(sorted.keys[i]))];
        s->list.keys[i] = sorted.keys[i];
        s->list.weights[i] = (s->weighted ? sorted.weights[i] : 1) + *left_out;
        *left_out = 0;
    }
}

size_t rt_select_quantiles(rt_keys list, rt_keys spare, size_t count, bool weighted, int64_t bins,
                           const rt_selector *selector, rt_isa isa)
{
    selection s = {
        list,     spare,    count,
        weighted, selector, .buckets = rt_min(buckets_for(count, (size_t)bins), selector->buckets)};
    if (!s.buckets || !choose_map(&s, bins))
        return 0;
    weigh_buckets_for[isa](&s, 0, 0);
    const int64_t total = mark_buckets(&s, bins);
    collect_keys_for[isa](&s, 0, 0);
    if (s.kept > count / KEPT_ONE_IN)
        return 0;

    /* A heavy value covers a quantile, so it was kept. */
    rt_keys sorted = spare, rest = {spare.keys + s.kept, spare.weights + s.kept};
    rt_sort_keys(&sorted, &rest, s.kept, weighted);
    if (has_heavy_value(&s, sorted, rt_even_share(1, total, bins)))
        return 0;
    replace_list(&s, sorted);
    return s.kept;
}
