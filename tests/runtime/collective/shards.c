/* Starting shards, and ending them when one goes wrong. */
#include "runtime/collective/collective.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SHARDS = 7, OPERATIONS = 4 };

typedef struct sighting {
    rt_execution execution;
    int ranks;
} sighting;

static rt_status note_execution(const rt_context *context, void *seen)
{
    const rt_execution *execution = rt_context_execution(context);
    ((sighting *)seen)[rt_rank(context)] = (sighting){*execution, execution->collective->ranks};
    return RT_OK;
}

Test(shards, each_has_the_parents_choices_and_a_share_of_its_threads)
{
    const rt_context *parent = test_context((rt_execution){
        .threads = 6, .isa = RT_ISA_PORTABLE, .evaluator = RT_EVALUATOR_PER_SEGMENT});
    static const int shares[MOST_SHARDS] = {6, 3, 2, 1, 1, 1, 1};
    for (int shards = 1; shards <= MOST_SHARDS; shards++) {
        sighting seen[MOST_SHARDS] = {0};
        assert_ok(rt_run_shards(parent, shards, note_execution, seen));
        for (int r = 0; r < shards; r++) {
            const rt_execution *e = &seen[r].execution;
            assert_that(seen[r].ranks == shards && e->threads == shares[shards - 1]);
            assert_that(e->isa == RT_ISA_PORTABLE && e->evaluator == RT_EVALUATOR_PER_SEGMENT);
        }
    }
}

Test(shards, refuse_a_count_out_of_range)
{
    assert_fails(rt_run_shards(random_context(), 0, note_execution, NULL), RT_ERROR_ARGUMENT,
                 "shards");
    assert_fails(rt_run_shards(random_context(), RT_MAX_THREADS + 1, note_execution, NULL),
                 RT_ERROR_ARGUMENT, "shards");
}

typedef struct desertion {
    size_t rank, after_calls;
    rt_status status;
    struct witness {
        size_t calls;
        rt_status first, later;
        char message[RT_MESSAGE_BYTES];
    } witnesses[MOST_SHARDS];
} desertion;

static rt_status call_collective(const rt_context *context, size_t operation)
{
    const rt_collective *c = &context->collective;
    const size_t ones[MOST_SHARDS] = {1, 1, 1, 1, 1, 1, 1};
    int64_t out[MOST_SHARDS] = {0}, in[MOST_SHARDS];
    switch (operation % OPERATIONS) {
    case 0:
        return c->all_reduce(c->self, out, MOST_SHARDS, RT_SUM_INT64);
    case 1:
        return c->reduce_scatter(c->self, out, 1, ones, RT_SUM_INT64);
    case 2:
        return c->all_gather(c->self, in, out, ones);
    default:
        return c->exchange(c->self, in, ones, out, ones);
    }
}

static rt_status call_until_deserted(const rt_context *context, void *desertion_)
{
    desertion *d = desertion_;
    struct witness *me = &d->witnesses[rt_rank(context)];
    for (; me->first == RT_OK; me->calls += me->first == RT_OK) {
        if (rt_rank(context) == d->rank && me->calls == d->after_calls)
            return RT_FAIL(d->status, "line 9 is ragged");
        me->first = call_collective(context, me->calls);
    }
    snprintf(me->message, sizeof me->message, "%s", rt_error_message());
    me->later = call_collective(context, me->calls + 1);
    return me->first;
}

static void assert_ends_the_others(rt_status returned, rt_status reported, const char *text)
{
    for_each_trial(300) {
        const size_t shards = 2 + random_below(MOST_SHARDS - 1);
        desertion d = {.rank = random_below(shards), .status = returned};
        d.after_calls = random_below(2 * OPERATIONS);
        assert_fails(rt_run_shards(random_context(), (int)shards, call_until_deserted, &d),
                     reported, text);
        for (size_t r = 0; r < shards; r++) {
            const struct witness *w = &d.witnesses[r];
            assert_that(w->calls == d.after_calls);
            if (r != d.rank)
                assert_that(w->first == RT_ERROR_ABORTED && w->later == RT_ERROR_ABORTED &&
                            strstr(w->message, text));
        }
    }
}

Test(shards, a_failure_ends_the_others_in_any_operation)
{
    assert_ends_the_others(RT_ERROR_DATA, RT_ERROR_DATA, "line 9 is ragged");
}

Test(shards, one_that_returns_early_leaves_none_waiting)
{
    assert_ends_the_others(RT_OK, RT_ERROR_ARGUMENT, "the same collective calls");
}

static rt_status fail_with_own_status(const rt_context *context, void *unused)
{
    (void)unused;
    return rt_rank(context) % 2 ? RT_FAIL(RT_ERROR_FILE, "file") : RT_FAIL(RT_ERROR_DATA, "data");
}

Test(shards, of_many_failures_one_is_reported_whole)
{
    for_each_trial(50) {
        const rt_status status =
            rt_run_shards(random_context(), MOST_SHARDS, fail_with_own_status, NULL);
        assert_that(status == RT_ERROR_FILE || status == RT_ERROR_DATA);
        cr_assert_str_eq(rt_error_message(), status == RT_ERROR_FILE ? "file" : "data");
    }
}
