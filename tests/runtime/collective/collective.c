#include "support/collective_checks.h"
#include "support/support.h"

Test(collective, every_operation_works_alone_and_on_shards)
{
    for_each_trial(15) {
        uint64_t seed = random_bits();
        assert_ok(check_collective(random_context(), &seed));
        for (int shards = 1; shards <= MOST_SHARDS; shards++)
            assert_ok(rt_run_shards(random_context(), shards, check_collective, &seed));
    }
}

static rt_status count_calls(const rt_context *context, void *unused)
{
    (void)unused;
    int64_t words[6] = {0};
    RT_TRY(rt_all_reduce(context, words, 5, RT_SUM_FLOAT32));
    RT_TRY(rt_reduce_scatter(context, words, 2, (size_t[]){1, 0, 2}, RT_MAX_INT64));
    RT_TRY(rt_all_gather_equal(words, context, "ab", 2));
    const rt_traffic *t = rt_context_traffic(context);
    REQUIRE(t->all_reduce.count == 1 && t->all_reduce.bytes == 20);
    REQUIRE(t->reduce_scatter.bytes == 48 && t->all_gather.bytes == 6 && !t->exchange.count);
    return RT_OK;
}

Test(collective, counts_what_each_rank_gives_it)
{
    assert_ok(rt_run_shards(random_context(), 3, count_calls, NULL));
}
