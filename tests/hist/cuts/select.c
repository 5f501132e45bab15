#include "hist/cuts/select.h"

#include "hist/cuts/quantiles.h"
#include "support/numbers.h"

typedef struct column {
    rt_keys list;
    size_t count;
    bool weighted;
} column;

static rt_keys new_keys(size_t count)
{
    return (rt_keys){ARRAY(int64_t, count), ARRAY(int64_t, count)};
}

static column random_column(size_t count, bool weighted)
{
    const column c = {new_keys(count), count, weighted};
    const size_t kind = random_below(4);
    for (size_t i = 0; i < count; i++) {
        const double x = random_normal();
        const double shapes[] = {x, exp(2 * x), round(x * 3000), i % 500 ? x : -1e30};
        c.list.keys[i] = rt_key_of(shapes[kind]);
        c.list.weights[i] = weighted ? 1 + (int64_t)random_below(1000) : 1;
    }
    return c;
}

static rt_keys copy_of(column c)
{
    const rt_keys copy = new_keys(c.count);
    memcpy(copy.keys, c.list.keys, c.count * sizeof(int64_t));
    memcpy(copy.weights, c.list.weights, c.count * sizeof(int64_t));
    return copy;
}

static size_t select_from(rt_keys list, column c, int64_t bins)
{
    RT_SCOPED rt_arena arena = {0};
    const rt_selector selector = rt_selector_for(&arena, c.count, (size_t)bins);
    assert_ok(rt_arena_status(&arena));
    return rt_select_quantiles(list, new_keys(c.count), c.count, c.weighted, bins, &selector,
                               rt_context_execution(random_context())->isa);
}

static const rt_quantile *even_quantiles(rt_keys sorted, size_t count, int64_t bins)
{
    for (size_t i = 1; i < count; i++)
        sorted.weights[i] += sorted.weights[i - 1];
    const rt_sorted list = {sorted.keys, sorted.weights, count, .total = sorted.weights[count - 1]};
    rt_quantile *quantiles = ARRAY(rt_quantile, (size_t)bins);
    for (int64_t j = 0; j < bins; j++)
        quantiles[j] =
            (rt_quantile){.list = &list, .target = rt_even_share(j + 1, list.total, bins)};
    assert_ok(rt_find_quantiles(quantiles, (size_t)bins, random_context()));
    return quantiles;
}

Test(select, keeps_few_keys_and_every_even_quantile)
{
    for_each_trial(40) {
        const column c = random_column(30000 + random_below(40000), one_in(2));
        const int64_t bins = 16 + (int64_t)random_below(241);
        rt_keys selected = copy_of(c), sorted = copy_of(c), spare = new_keys(c.count);
        const size_t kept = select_from(selected, c, bins);
        assert_that(kept > 0 && kept <= c.count / 2);
        rt_sort_keys(&sorted, &spare, c.count, true);

        const rt_quantile *got = even_quantiles(selected, kept, bins);
        const rt_quantile *expected = even_quantiles(sorted, c.count, bins);
        for (int64_t j = 0; j < bins; j++)
            assert_that(got[j].key == expected[j].key && got[j].next_key == expected[j].next_key &&
                        got[j].below == expected[j].below && got[j].weight == expected[j].weight);
    }
}

Test(select, leaves_a_list_alone_from_the_weight_at_which_a_value_is_heavy)
{
    enum { COUNT = 32768, BINS = 256, HEAVY = COUNT / BINS };
    for_each_trial(8) {
        const column c = random_column(COUNT, false);
        for (size_t i = 1; i < HEAVY; i++)
            c.list.keys[i * BINS + 1] = rt_key_of(0.375);
        assert_that(select_from(copy_of(c), c, BINS) > 0);

        c.list.keys[1] = rt_key_of(0.375);
        const rt_keys list = copy_of(c);
        assert_that(select_from(list, c, BINS) == 0);
        assert_that(memcmp(list.keys, c.list.keys, COUNT * sizeof(int64_t)) == 0);
    }
}
