#include "support/collective_checks.h"

#include "runtime/collective/agree.h"
#include "runtime/loops.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_VALUES = 500 };

typedef union buffer {
    int64_t integers[MOST_VALUES + 1];
    double doubles[MOST_VALUES + 1];
    float floats[MOST_VALUES + 1];
} buffer;

/* What every rank holds, so that each can work out its own result. */
typedef struct inputs {
    int64_t values[MOST_SHARDS][MOST_VALUES];
    size_t ends[MOST_SHARDS][MOST_SHARDS + 1]; /* of the parts of each rank's values */
} inputs;

static uint64_t draw(uint64_t *state)
{
    return *state = XXH3_64bits(state, sizeof *state);
}

/* A third of the parts are empty, and now and then all of them. */
static void make_inputs(inputs *in, uint64_t state, size_t ranks)
{
    for (size_t r = 0; r < ranks; r++) {
        for (size_t i = 0; i < MOST_VALUES; i++)
            in->values[r][i] = (int64_t)draw(&state) / 8;
        const size_t longest = (MOST_VALUES / ranks) >> draw(&state) % 8;
        for (size_t p = 0; p < ranks; p++)
            in->ends[r][p + 1] =
                in->ends[r][p] + (draw(&state) % 3 ? draw(&state) % (longest + 1) : 0);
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

static rt_status check_all_reduce(const rt_context *context, const inputs *in)
{
    const size_t count = in->ends[0][rt_ranks(context)];
    for (rt_reduction op = 0; op <= RT_SUM_FLOAT32; op++) {
        buffer got = reduced(in, (rt_range){rt_rank(context), 1}, count, op);
        const buffer all = reduced(in, (rt_range){0, rt_ranks(context)}, count, op);
        RT_TRY(rt_all_reduce(context, &got, count, op));
        REQUIRE(memcmp(got.integers, all.integers, sizeof got.integers) == 0);
    }
    return RT_OK;
}

static rt_status check_reduce_scatter(const rt_context *context, const inputs *in)
{
    const size_t me = rt_rank(context), ranks = rt_ranks(context), *ends = in->ends[0];
    const size_t length = ends[ranks], arrays = rt_min(MOST_VALUES / rt_max(length, 1), 5);
    size_t counts[MOST_SHARDS] = {0};
    lengths_of(counts, ends, ranks);
    for (rt_reduction op = 0; op <= RT_SUM_FLOAT32; op++) {
        buffer got = reduced(in, (rt_range){me, 1}, arrays * length, op);
        const buffer all = reduced(in, (rt_range){0, ranks}, arrays * length, op);
        RT_TRY(rt_reduce_scatter(context, &got, arrays, counts, op));
        for (size_t a = 0, width = rt_value_bytes(op); a < arrays; a++) {
            const size_t first = (a * length + ends[me]) * width;
            REQUIRE(memcmp((const char *)&got + first, (const char *)&all + first,
                           counts[me] * width) == 0);
        }
    }
    return RT_OK;
}

static rt_status check_objects_and_sizes(const rt_context *context)
{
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

/* ---- Moving bytes ---- */

static rt_status check_all_gather(const rt_context *context, const inputs *in)
{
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

static rt_status check_exchange(const rt_context *context, const inputs *in)
{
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

static rt_status check_broadcast_and_agreement(const rt_context *context)
{
    const size_t me = rt_rank(context), last = rt_ranks(context) - 1;
    size_t told = me;
    RT_TRY(rt_broadcast(context, last, &told, sizeof told));
    REQUIRE(told == last);

    const rt_fact facts[] = {{"size", "2"}, {"colour", me < last ? "red" : NULL}};
    RT_TRY(rt_agree_on_facts(context, facts, 1));
    REQUIRE(!last || (rt_agree_on_facts(context, facts, 2) == RT_ERROR_ARGUMENT &&
                      strstr(rt_error_message(), "differ in colour (red against nothing)")));
    REQUIRE(!last || (rt_agree_on_facts(context, facts, me < last) == RT_ERROR_ARGUMENT &&
                      strstr(rt_error_message(), "differ in size (2 against nothing)")));
    return RT_OK;
}

rt_status check_collective(const rt_context *context, void *seed)
{
    inputs in = {0};
    make_inputs(&in, *(const uint64_t *)seed, rt_ranks(context));
    RT_TRY(check_all_reduce(context, &in));
    RT_TRY(check_reduce_scatter(context, &in));
    RT_TRY(check_objects_and_sizes(context));
    RT_TRY(check_all_gather(context, &in));
    RT_TRY(check_exchange(context, &in));
    return check_broadcast_and_agreement(context);
}
