/* Work for ThreadSanitizer (scripts/check-threads). Tasks write plain memory that the caller then
 * reads, so any hand-over that the pool or the shards fail to order is reported. With an argument,
 * the tasks race on purpose. */
#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"

#include <reprotree/tree.h>
#include <unistd.h>

enum { MOST_ITEMS = 40, LOOPS = 3000, SHARD_ROWS = 1500 };

typedef struct loop {
    size_t addend, totals[MOST_ITEMS];
    bool races;
} loop;

static void add(void *loop_, size_t item, size_t thread)
{
    (void)thread;
    loop *l = loop_;
    l->totals[l->races ? 0 : item] += l->addend;
}

/* Some pauses are long enough for the helpers to fall asleep. */
static rt_status run_loops(const rt_context *context, void *races)
{
    loop l = {.races = races != NULL};
    size_t expected = 0;
    for (size_t turn = 0; turn < LOOPS; turn++) {
        const size_t items = turn * 7 % MOST_ITEMS;
        l.addend = turn;
        expected += items * turn;
        rt_parallel_for(context, items, add, &l);
        if (rt_total_of(l.totals, MOST_ITEMS) != expected)
            return RT_FAIL(RT_ERROR_ABORTED, "loop %zu lost an item", turn);
        if (turn % 200 == 0)
            usleep(3000);
    }
    return RT_OK;
}

static rt_status train_shard(const rt_context *context, void *settings)
{
    rt_table *table = NULL;
    rt_model *model = NULL;
    const rt_synthesis rows = {sizeof rows, .first_row = rt_rank(context) * SHARD_ROWS,
                               .rows = SHARD_ROWS, .mixed = true};
    RT_TRY(rt_table_generate(&table, context, &rows));
    const rt_status status = rt_train(&model, context, table, settings);
    rt_model_free(model);
    rt_table_free(table);
    return status;
}

static rt_status run(rt_schedule schedule, int threads, void *races)
{
    rt_context *context = NULL;
    rt_settings *settings = NULL;
    const rt_execution execution = {sizeof execution, threads, .schedule = schedule};
    RT_TRY(rt_context_create(&context, &execution));
    RT_TRY(run_loops(context, races));
    RT_TRY(rt_run_shards(context, 2, run_loops, races));
    RT_TRY(rt_settings_create(&settings, NULL));
    RT_TRY(rt_settings_set(settings, "rounds", "2"));
    RT_TRY(rt_run_shards(context, 2, train_shard, settings));
    rt_settings_free(settings);
    rt_context_free(context);
    return RT_OK;
}

int main(int argc, char **argv)
{
    for (rt_schedule schedule = RT_SCHEDULE_DYNAMIC; schedule < RT_SCHEDULE_OPENMP; schedule++)
        for (int threads = 2; threads <= 6; threads += 2)
            if (run(schedule, threads, argc > 1 ? argv : NULL) != RT_OK)
                return fprintf(stderr, "%s\n", rt_error_message()), 1;
    return 0;
}
