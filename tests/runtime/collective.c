/* Every operation, in one process and over 1 to 7 shards. A shard's thread may not assert, so it
 * reports a wrong result as a failure. */
#include "runtime/collective.h"

#include "runtime/loops.h"
#include "support/numbers.h"

#include <string.h>

enum { MOST_SHARDS = 7, MOST_VALUES = 500 };

#define REQUIRE(condition)                                                                         \
    RT_TRY((condition) ? RT_OK : RT_FAIL(RT_ERROR_DATA, "line %d: %s", __LINE__, #condition))

typedef union buffer {
    int64_t integers[MOST_VALUES + 1];
    double doubles[MOST_VALUES + 1];
    float floats[MOST_VALUES + 1];
} buffer;

/* What every rank holds, so that each can work out its own result. */
typedef struct inputs {
    int64_t values[MOST_SHARDS][MOST_VALUES];
    const size_t *ends[MOST_SHARDS]; /* of the parts of each rank's values */
} inputs;

static const inputs *random_inputs(size_t ranks)
{
    inputs *in = ARRAY(inputs, 1);
    for (size_t r = 0; r < ranks; r++) {
        for (size_t i = 0; i < MOST_VALUES; i++)
            in->values[r][i] = (int64_t)random_bits() / 8;
        in->ends[r] = random_boundaries(random_length(MOST_VALUES), ranks);
    }
    return in;
}

static void assert_on_any_ranks(rt_status (*work)(const rt_context *, void *))
{
    for_each_trial(15) {
        assert_ok(work(random_context(), (void *)random_inputs(1)));
        for (int shards = 1; shards <= MOST_SHARDS; shards++) {
            const inputs *in = random_inputs((size_t)shards);
            assert_ok(rt_run_shards(random_context(), shards, work, (void *)in));
        }
    }
}

static void lengths_of(size_t *lengths, const size_t *ends, size_t parts)
{
    for (size_t p = 0; p < parts; p++)
        lengths[p] = ends[p + 1] - ends[p];
}

/* ---- Reductions ---- */

/* The reduction of some ranks' values. Floats are small integers, which add exactly. */
static buffer reduced(const inputs *in, rt_range ranks, size_t count, rt_reduction op)
{
    buffer b = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t r = ranks.first; r < ranks.first + ranks.count; r++) {
            const int64_t value = in->values[r][i];
            if (op == RT_SUM_FLOAT32)
                b.floats[i] += (float)(value % 1000);
            else if (op == RT_SUM_FLOAT64)
                b.doubles[i] += (double)(value % 1000000000000);
            else if (op == RT_SUM_INT64)
                b.integers[i] += value;
            else if (r == ranks.first || (value < b.integers[i]) == (op == RT_MIN_INT64))
                b.integers[i] = value;
        }
    }
    return b;
}

static rt_status check_all_reduce(const rt_context *context, void *inputs_)
{
    const inputs *in = inputs_;
    const size_t count = in->ends[0][rt_ranks(context)];
    for (rt_reduction op = 0; op <= RT_SUM_FLOAT32; op++) {
        buffer got = reduced(in, (rt_range){rt_rank(context), 1}, count, op);
        const buffer all = reduced(in, (rt_range){0, rt_ranks(context)}, count, op);
        RT_TRY(rt_all_reduce(context, &got, count, op));
        REQUIRE(memcmp(got.integers, all.integers, sizeof got.integers) == 0);
    }
    return RT_OK;
}

Test(collective, all_reduce)
{
    assert_on_any_ranks(check_all_reduce);
}

static rt_status check_reduce_scatter(const rt_context *context, void *inputs_)
{
    const inputs *in = inputs_;
    const size_t me = rt_rank(context), ranks = rt_ranks(context), *ends = in->ends[0];
    size_t counts[MOST_SHARDS] = {0};
    lengths_of(counts, ends, ranks);
    for (rt_reduction op = 0; op <= RT_SUM_FLOAT32; op++) {
        buffer got = reduced(in, (rt_range){me, 1}, ends[ranks], op);
        const buffer all = reduced(in, (rt_range){0, ranks}, ends[ranks], op);
        RT_TRY(context->collective.reduce_scatter(context->collective.self, &got, counts, op));
        const size_t width = op == RT_SUM_FLOAT32 ? sizeof(float) : sizeof(int64_t);
        REQUIRE(memcmp((const char *)&got + ends[me] * width, (const char *)&all + ends[me] * width,
                       counts[me] * width) == 0);
    }
    return RT_OK;
}

Test(collective, reduce_scatter)
{
    assert_on_any_ranks(check_reduce_scatter);
}

static rt_status check_objects_and_sizes(const rt_context *context, void *unused)
{
    (void)unused;
    const size_t me = rt_rank(context), ranks = rt_ranks(context);
    int64_t object[2] = {1, -2};
    size_t sum = me, least = me ? SIZE_MAX : 5, most = me;
    RT_TRY(rt_all_add(context, object, sizeof object));
    RT_TRY(rt_all_reduce_size(context, &sum, RT_SUM_INT64));
    RT_TRY(rt_all_reduce_size(context, &least, RT_MIN_INT64));
    RT_TRY(rt_all_reduce_size(context, &most, RT_MAX_INT64));
    REQUIRE(object[0] == (int64_t)ranks && object[1] == -2 * (int64_t)ranks);
    REQUIRE(sum == ranks * (ranks - 1) / 2 && least == 5 && most == ranks - 1);
    return RT_OK;
}

Test(collective, reduces_objects_and_sizes)
{
    assert_on_any_ranks(check_objects_and_sizes);
}

/* ---- Moving bytes ---- */

static rt_status check_all_gather(const rt_context *context, void *inputs_)
{
    const inputs *in = inputs_;
    const size_t me = rt_rank(context), ranks = rt_ranks(context), mine = in->ends[me][ranks];
    RT_SCOPED rt_arena arena = {0};
    void *all = NULL;
    size_t bytes = 0, checked = 0;
    RT_TRY(rt_all_gather(&all, &bytes, &arena, context, mine ? in->values[me] : NULL, mine));
    for (size_t r = 0; r < ranks; checked += in->ends[r++][ranks])
        REQUIRE(memcmp((char *)all + checked, in->values[r], in->ends[r][ranks]) == 0);
    REQUIRE(bytes == checked);
    return RT_OK;
}

Test(collective, all_gather)
{
    assert_on_any_ranks(check_all_gather);
}

static rt_status check_exchange(const rt_context *context, void *inputs_)
{
    const inputs *in = inputs_;
    const size_t me = rt_rank(context), ranks = rt_ranks(context);
    RT_SCOPED rt_arena arena = {0};
    void *got = NULL;
    size_t in_bytes[MOST_SHARDS], out_bytes[MOST_SHARDS] = {0};
    lengths_of(out_bytes, in->ends[me], ranks);
    RT_TRY(rt_exchange(&got, in_bytes, &arena, context, in->values[me], out_bytes));
    for (size_t r = 0, checked = 0; r < ranks; checked += in_bytes[r++]) {
        const char *sent = (const char *)in->values[r] + in->ends[r][me];
        REQUIRE(in_bytes[r] == in->ends[r][me + 1] - in->ends[r][me]);
        REQUIRE(memcmp((char *)got + checked, sent, in_bytes[r]) == 0);
    }
    return RT_OK;
}

Test(collective, exchange)
{
    assert_on_any_ranks(check_exchange);
}
